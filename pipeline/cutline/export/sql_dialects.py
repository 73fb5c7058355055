"""The SQL dialects that a model can be exported to, and how each writes names, literals and queries."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from types import SimpleNamespace
from typing import Any

import sqlglot
from sqlglot import ErrorLevel, exp

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import normalize_name, quote_double, quote_literal
from cutline.common.templates import load_query_template

_MAX_DOUBLE = quote_double(math.inf)
# MySQL allows 63 nested selects, and the rest of the query needs some of them.
MAX_STEPS = 40
_OPTIONS: dict[str, Any] = {
    "pretty": True,
    "max_text_width": 120,
    "comments": False,
    "unsupported_level": ErrorLevel.RAISE,
}


@dataclass(frozen=True)
class Dialect:
    name: str  # as in sqlglot and in sql/queries/model_sql/dialects
    quote_text: Callable[[str], str]
    max_columns: float = math.inf  # of an intermediate result

    @property
    def is_duckdb(self) -> bool:
        return self.name == "duckdb"

    @cached_property
    def macros(self) -> SimpleNamespace:
        default = load_query_template("model_sql/dialects/default").module
        if self.is_duckdb:
            return SimpleNamespace(vars(default))
        overrides = load_query_template(f"model_sql/dialects/{self.name}").make_module({"default": default})
        return SimpleNamespace(vars(default) | vars(overrides))

    def quote_name(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def quote_number(self, value: float) -> str:
        """Outside DuckDB an infinity is the largest double, as MySQL has no infinity."""
        return f"cast('{value}' as double)" if self.is_duckdb and math.isinf(value) else quote_double(value)

    def check_size(self, input_count: int, steps: Sequence[Sized]) -> None:
        """`input_count` columns are read, and each of `steps` adds its own."""
        if len(steps) > MAX_STEPS:
            raise CutlineError(
                f"derive, gain, loss, where or a rule nests {len(steps)} operations, and the limit in {self.name} is "
                f"{MAX_STEPS}. Compute a part of it in the loan file."
            )
        if (column_count := input_count + sum(map(len, steps))) > self.max_columns:
            raise CutlineError(
                f"The query needs {column_count:,} intermediate columns, and the limit in {self.name} is "
                f"{self.max_columns:,}. Promote a model with fewer predictors, or decide with `cutline score`."
            )

    def translate_ctes(self, query: str, name: str, aliases: Mapping[str, str] = frozendict()) -> dict[str, str]:
        """Translate a DuckDB query to its CTEs and then its own select, as `name`. `aliases` rename columns."""
        tree = sqlglot.parse_one(query, into=exp.Select, dialect="duckdb")
        self._rewrite_leaves(tree, aliases)
        # No operand is NULL, and sqlglot's guard against one grows with the square of their number.
        for node in tree.find_all(exp.Greatest) if self.name in ("mysql", "sqlite") else ():
            node.set("ignore_nulls", False)
        selects = {cte.alias: cte.this for cte in tree.ctes} | {name: tree}
        tree.set("with_", None)
        return {alias: select.sql(self.name, copy=False, **_OPTIONS) for alias, select in selects.items()}

    def translate_expression(self, sql: str) -> str:
        """Translate an expression that has the same values in every dialect."""
        self._rewrite_leaves(tree := sqlglot.parse_one(sql, dialect="duckdb"), {})
        return tree.sql(self.name, **_OPTIONS)

    def _rewrite_leaves(self, tree: exp.Expr, aliases: Mapping[str, str]) -> None:
        for node in list(tree.find_all(exp.Identifier, exp.Literal)):
            if isinstance(node, exp.Identifier):
                node.set("this", aliases.get(node.name, node.name))
            elif node.is_string and (literal := self.quote_text(node.name)) != quote_literal(node.name):
                node.replace(exp.Var(this=literal))
            elif not node.is_string and node.name == _MAX_DOUBLE and not self.is_duckdb:
                # The largest double stands for infinity, so the bound of finite numbers is the one below it.
                node.set("this", quote_double(math.nextafter(sys.float_info.max, 0)))


def _is_plain(text: str) -> bool:
    """Whether `text` is visible, and is read the same with and without backslash escapes."""
    return text.isprintable() and "\\" not in text


def _quote_with_function(function: str) -> Callable[[str], str]:
    def quote_text(text: str) -> str:
        if text.isprintable():
            return quote_literal(text)
        parts = [
            quote_literal("".join(run)) if is_printable else " || ".join(f"{function}({ord(item)})" for item in run)
            for is_printable, run in groupby(text, str.isprintable)
        ]
        return f"({' || '.join(parts)})"

    return quote_text


def _escape_characters(text: str, reserved: str) -> str:
    def escape_character(character: str) -> str:
        return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"

    return "".join(item if _is_plain(item) and item not in reserved else escape_character(item) for item in text)


def _quote_postgres_text(text: str) -> str:
    return quote_literal(text) if _is_plain(text) else f"E'{_escape_characters(text, "'")}'"


def _quote_spark_text(text: str) -> str:
    """Spark substitutes ${name}, even in a literal."""
    return f"'{_escape_characters(text, "'$")}'"


def _quote_mysql_text(text: str) -> str:
    """The result depends neither on the connection's character set nor on `sql_mode`."""
    if _is_plain(text) and text.isascii():
        return quote_literal(text)
    literal = quote_literal(text) if _is_plain(text) else f"x'{text.encode().hex()}'"
    return f"(_utf8mb4 {literal} collate utf8mb4_bin)"


_DIALECTS = (
    Dialect("duckdb", _quote_with_function("chr")),
    Dialect("sqlite", _quote_with_function("char"), max_columns=1990),
    Dialect("postgres", _quote_postgres_text, max_columns=1600),
    Dialect("mysql", _quote_mysql_text, max_columns=1000),
    Dialect("spark", _quote_spark_text),
)
_ALIASES = {"postgresql": "postgres", "mariadb": "mysql"}


def find_dialect(name: str) -> Dialect:
    dialects = {dialect.name: dialect for dialect in _DIALECTS}
    dialects |= {alias: dialects[target] for alias, target in _ALIASES.items()}
    if dialect := dialects.get(normalize_name(name)):
        return dialect
    raise CutlineError(
        f'The model cannot be exported to dialect "{name}", where it is not verified to decide as `cutline score` '
        f"does. {suggest_choice(name, sorted(dialects))} For any other engine, decide with `cutline score --to FILE`."
    )

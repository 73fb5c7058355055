"""The parameters with which exported SQL reads the lender's columns as Cutline's parser would."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cutline.common.identifiers import get_code_column, get_unreadable_column, normalize_name
from cutline.common.templates import load_query_template, render_query
from cutline.decisions.promotion import Promotion
from cutline.export.sql_dialects import Dialect
from cutline.ingest.parser import MissingValueRules
from cutline.ingest.schema import ColumnSchema

# Unicode's spaces other than U+0020, which the parser turns into that one.
_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_FORMAT_CHARACTERS = "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
# Capitals that are not the upper case of their own lower case, such as the dotted I.
_IRREGULAR_CAPITALS = "\u0130\u03f4\u1e9e"
_REPLACEMENTS_PER_STEP = 24


@dataclass(frozen=True)
class InputColumn:
    """One of the `inputs` of sql/queries/model_sql/read.sql. A cell's key is its trimmed text in lower case."""

    column: ColumnSchema
    index: int
    rules: MissingValueRules
    has_integer_booleans: bool

    @property
    def whitespace(self) -> str:
        return " \t\n\f\r" + (_SPACES + _FORMAT_CHARACTERS if self.column.type == "text" else "\u00a0")

    @property
    def marker_alias(self) -> str:
        """An alias that includes the column's name could exceed an engine's limit on the length of a name."""
        return f"_cutline_marker_{self.index}"

    @property
    def code_alias(self) -> str:
        return f"_cutline_letter_{self.index}"

    @property
    def aliases(self) -> dict[str, str]:
        """The alias of each column that the parser adds for this one."""
        if self.column.type == "text":
            return {}
        codes = {get_code_column(self.column.name): self.code_alias} if self.column.letter_codes else {}
        return {get_unreadable_column(self.column.name): self.marker_alias} | codes

    @property
    def is_boolean(self) -> bool:
        return bool(self.column.levels) and set(self.column.levels) <= {"true", "false"}

    @property
    def missing(self) -> set[str]:
        if self.column.type != "text":
            return self.rules.get_date_spellings() if self.column.type == "date" else self.rules.get_number_spellings()
        if self.column.verbatim:
            return {""}
        return self.rules.get_text_spellings() - ({"na"} if self.column.keeps_na else set())

    @property
    def added_missing(self) -> set[str]:
        return set(map(normalize_name, self.rules.added))

    @property
    def missing_codes(self) -> list[float]:
        return [float(code) for code in self.rules.codes if self.column.type == "number"]

    @property
    def infinities(self) -> Mapping[float, Sequence[str]]:
        return {float(value): keys for value, keys in self.rules.infinities.items() if self.column.type == "number"}

    @cached_property
    def categories(self) -> dict[str, set[str]]:
        """The keys of each category, or of each letter code of a number."""
        if self.column.type != "text":
            keys = {code: _to_lower_case(code).lstrip(".") for code in self.column.letter_codes}
            return {code: {key, f".{key}"} for code, key in keys.items()}
        categories = {category: {_to_lower_case(category)} for category in self.column.levels}
        if self.is_boolean and self.has_integer_booleans:
            return {"true": {"true", "1"}, "false": {"false", "0"}}
        return categories

    @property
    def readable_texts(self) -> set[str]:
        return self.missing.union(*self.infinities.values(), *self.categories.values())

    @cached_property
    def text_replacements(self) -> list[tuple[str, str]]:
        """Normalize the spaces and compose the accents that can occur in a category."""
        characters = [*self._alphabet, *(capital for capital, _ in self._list_capitals())]
        pairs = {(unicodedata.normalize("NFD", item), item) for item in characters}
        accents = sorted(((old, new) for old, new in pairs if len(old) > 1), key=lambda pair: (-len(pair[0]), pair))
        return [*((space, " ") for space in _SPACES if " " in self._alphabet), *accents]

    @cached_property
    def key_replacements(self) -> list[tuple[str, str]]:
        """Engines agree on lower() only from A to Z, so every other capital that can occur is replaced."""
        return [*self.text_replacements, *(pair for pair in self._list_capitals() if not pair[0].isascii())]

    @cached_property
    def _alphabet(self) -> set[str]:
        return set("".join(self.added_missing.union(*self.categories.values())))

    def _list_capitals(self) -> list[tuple[str, str]]:
        candidates = {*_IRREGULAR_CAPITALS, *(form for item in self._alphabet for form in (item.upper(), item.title()))}
        pairs = ((capital, _to_lower_case(capital)) for capital in sorted(candidates) if len(capital) == 1)
        return [(capital, lower) for capital, lower in pairs if lower != capital and lower in self._alphabet]


def _to_lower_case(text: str) -> str:
    """Map each character to one character, without context, as DuckDB's lower() does."""
    return "".join(character.lower()[0] for character in text)


def list_decision_columns(promotion: Promotion) -> list[str]:
    population = promotion.population if promotion.is_strict else ()
    return [*promotion.required_columns, *(*condition.columns for condition in population)]


def list_inputs(promotion: Promotion, dialect: Dialect) -> list[InputColumn]:
    schema = promotion.input_schema
    names = set(schema.list_inputs(list_decision_columns(promotion)))
    columns, rules = (item for item in schema.columns if item.name in names), MissingValueRules.from_schema(schema)
    has_integer_booleans = dialect.macros.has_integer_booleans
    return [InputColumn(column, index, rules, has_integer_booleans) for index, column in enumerate(columns, 1)]


def render_read(inputs: Sequence[InputColumn], sources: Sequence[str], keys: Sequence[str], dialect: Dialect) -> str:
    """Return CTEs that end in `cutline_inputs`, in which the columns `keys` are _cutline_key_1 and so on."""
    replacement_count = max((len(item.key_replacements) for item in inputs), default=0)
    return render_query(
        "model_sql/read",
        dialect=dialect,
        sql=dialect.macros,
        dates=load_query_template("model_sql/dates").module,
        inputs=inputs,
        sources=sources,
        key_columns=keys,
        step_size=_REPLACEMENTS_PER_STEP,
        step_count=max(math.ceil(replacement_count / _REPLACEMENTS_PER_STEP), 1),
    )

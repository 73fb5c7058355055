"""The `derive` setting: columns that SQL computes from one parsed row, in the book and in every later batch."""

from dataclasses import replace

import numpy as np
import sqlglot
from sqlglot import exp

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import format_list
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.engines.protocol import Engine
from cutline.ingest.book import MAX_STORED_CATEGORIES
from cutline.ingest.queries import load_macros
from cutline.ingest.raw_table import RawColumn
from cutline.ingest.schema import ColumnSchema, DerivedColumn, InputSchema, LoadResult
from cutline.runner.expressions import bind_expression, check_category_literals, list_bound_columns
from cutline.settings.schema import Settings
from cutline.training.code_detection import HEAD_ROWS, detect_finite_codes
from cutline.training.predictors import to_floats

_CLOCK_NODES = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp)
# The functions of the clock that sqlglot does not know. DuckDB's `try` itself rejects the volatile ones.
_CLOCK_FUNCTIONS = (
    *("now", "today", "transaction_timestamp", "get_current_time", "get_current_timestamp"),
    *("current_localtime", "current_localtimestamp", "current_setting", "getvariable"),
)


def derive_columns(engine: Engine, table: str, settings: Settings, loaded: LoadResult) -> LoadResult:
    """Add each derived column to `table`, and to the schema."""
    schema, notices = loaded.schema, list(loaded.notices)
    for name, text in settings.derive.items():
        setting = f"derive.{name}"
        _check_name(name, settings, schema)
        notices += check_category_literals(text, setting, schema)
        try:
            column, derived = _add_column(engine, table, name, text, schema)
        except QueryError as error:
            raise CutlineError(f"{setting}: `{text}` fails. {_explain_error(error)}") from error
        schema = schema.model_copy(update={"columns": (*schema.columns, column), "derived": (*schema.derived, derived)})
    notices += _report_special_codes(engine, table, settings, schema, sum(loaded.row_counts))
    return replace(loaded, schema=schema, notices=notices)


def _report_special_codes(
    engine: Engine, table: str, settings: Settings, schema: InputSchema, row_count: int
) -> list[Notice]:
    """Warn of each code, such as -999, in a number that a derivation reads without naming that code."""
    ordinary, types = set(map(normalize_name, settings.numeric)), schema.types
    inputs = schema.list_inputs(derived.name for derived in schema.derived)
    if not (names := [name for name in inputs if types[name] == "number" and normalize_name(name) not in ordinary]):
        return []
    select = render_query("derive/sample", table=table, names=names, step=row_count // HEAD_ROWS + 1)
    sample, found = engine.fetch_table(select), {}
    for name in names:
        values = (values := to_floats(sample[name]))[np.isfinite(values)]
        codes = detect_finite_codes(values, values.min(), values.max()) if len(values) else []
        trees = [sqlglot.parse_one(d.sql, dialect="duckdb") for d in schema.derived if name in d.columns]
        literals = [{float(node.name) for node in tree.find_all(exp.Literal) if node.is_number} for tree in trees]
        if unnamed := [f"{code:.15g}" for code in codes if any(abs(code) not in numbers for numbers in literals)]:
            found[name] = f"{name} ({format_list(unnamed, 4)})"
    message = (
        f"`derive` computes with what look like special codes: {format_list(found.values(), 4)}. List them under "
        "`missing` or remove them with nullif. If they are ordinary values, list the column under `numeric`."
    )
    return [Notice("special_codes", message, "warning", columns=tuple(found))] if found else []


def _check_name(name: str, settings: Settings, schema: InputSchema) -> None:
    if (key := normalize_name(name)) in map(normalize_name, schema.types):
        raise CutlineError(f'derive: there is already a column "{name}". Give the derived one another name.')
    if name != name.strip() or not key or key.startswith("_cutline_"):
        raise CutlineError(f'derive: the name "{name}" is blank, has outer spaces or starts with _cutline_.')
    if key == normalize_name(settings.id or ""):
        raise CutlineError(f'id: "{name}" cannot be derived, as outcomes are matched by it. Build it in sql/prepare/.')


def _add_column(
    engine: Engine, table: str, name: str, text: str, schema: InputSchema
) -> tuple[ColumnSchema, DerivedColumn]:
    sql = _bind_derivation(text, f"derive.{name}", schema)
    (row,) = engine.run_query("derive/result_type", table=table, sql=sql)
    column = _describe_column(name, row["column_type"])
    derived = DerivedColumn(name=name, sql=sql, columns=tuple(dict.fromkeys(list_bound_columns(sql))))
    engine.run_query("derive/add_column", table=table, derived=derived, column=column, macros=load_macros())
    max_rows = MAX_STORED_CATEGORIES + 1 if column.type == "text" else 1
    if not (rows := engine.run_query("derive/distinct_values", table=table, name=name, max_rows=max_rows)):
        engine.run_query("derive/first_error", table=table, sql=sql)  # raises what `try` hid, if anything
        raise CutlineError(f"derive.{name}: `{text}` is missing in every row. Check its columns and divisors.")
    if column.type == "text" and len(rows) <= MAX_STORED_CATEGORIES:
        column = column.model_copy(update={"levels": tuple(sorted(row["value"] for row in rows))})
    return column, derived


def _bind_derivation(text: str, setting: str, schema: InputSchema) -> str:
    """Return SQL over `loan` in which a zero divisor gives NULL, where DuckDB would give an infinity or NaN."""
    tree = sqlglot.parse_one(bind_expression(text, setting, schema), dialect="duckdb")
    if any(map(_reads_clock, tree.walk())):
        raise CutlineError(
            f"{setting}: `{text}` reads today's date, so a loan's value would change from day to day. "
            "Use the column that dates the application."
        )
    for division in reversed(list(tree.find_all(exp.Div, exp.Mod))):
        divisor = division.right.unnest()
        is_guarded = isinstance(divisor, exp.Nullif) and divisor.expression.name == "0"
        if not (is_guarded or (divisor.is_number and divisor.to_py() != 0)):
            division.set("expression", exp.Nullif(this=divisor, expression=exp.Literal.number(0)))
    return tree.sql("duckdb")


def _reads_clock(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in _CLOCK_FUNCTIONS or (node.name.lower() == "age" and len(node.expressions) == 1)
    return isinstance(node, _CLOCK_NODES)


def _describe_column(name: str, sql_type: str) -> ColumnSchema:
    if (raw := RawColumn(name, sql_type)).is_number:
        return ColumnSchema(name=name, type="number")
    if raw.is_temporal and "ZONE" not in sql_type:
        return ColumnSchema(name=name, type="date")
    if sql_type in ("VARCHAR", "BOOLEAN"):
        return ColumnSchema(name=name, type="text")
    raise CutlineError(f"derive.{name}: it has type {sql_type}, and must be a number, text, a condition or a date.")


def _explain_error(error: QueryError) -> str:
    if any(word in error.first_line.lower() for word in ("aggregate", "volatile", "unnest", "subquer")):
        return "A row's value cannot depend on other rows or on chance. Aggregate in sql/prepare/."
    return error.first_line + " A column that is read as text needs try_cast." * ("VARCHAR" in error.first_line)

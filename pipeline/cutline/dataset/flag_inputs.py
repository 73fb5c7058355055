"""The `inputs` of sql/macros/decision.sql: what a model saw in training, as SQL."""

import json
import math
from collections.abc import Collection, Sequence
from typing import Any

from cutline.common.identifiers import get_code_column, get_unreadable_column, quote_double, quote_literal
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.runner.expressions import list_bound_columns, qualify_column
from cutline.training.predictors import Predictor
from cutline.warehouse.reader import WarehouseReader
from cutline.warehouse.state import RunState

# A number is out of range if it passes an end of the training range by more than this share of the range's width.
RANGE_MARGIN = 0.5
_INFINITE_OPERATORS = {math.inf: ">", -math.inf: "<"}


def describe_inputs(
    predictors: Sequence[Predictor], schema: InputSchema, marked: Collection[str], *, is_strict: bool = True
) -> dict[str, Any]:
    """`marked` columns have a marker of unreadable cells. Without `is_strict`, a number out of range only informs."""
    columns = {column.name: column for column in schema.columns}
    return {
        "predictors": [_describe_predictor(predictor, columns[predictor.name], is_strict) for predictor in predictors],
        "unreadable": {name: qualify_column(get_unreadable_column(name)) for name in marked},
        "failures": {},
        "refers_out_of_range": is_strict,
    }


def describe_book_inputs(reader: WarehouseReader, state: RunState) -> dict[str, dict[str, Any]]:
    """Return the `inputs` of each visible model, for the back-test."""
    money_columns = [*list_bound_columns(state.variables["gain"]), *list_bound_columns(state.variables["loss"])]
    inputs = {}
    for row in reader.fetch_relation("raw.models", "position", is_hidden=False):
        predictors = [Predictor(**fields) for fields in json.loads(row["definition"])["predictors"]]
        required = state.input_schema.list_inputs([*(predictor.name for predictor in predictors), *money_columns])
        marked = [name for name in required if name in state.unreadable_columns]
        inputs[row["model"]] = describe_inputs(predictors, state.input_schema, marked)
        inputs[row["model"]]["declined_kinds"] = state.variables.get("declined_kinds", {})
    return inputs


def quote_categories(predictor: Predictor, column_type: str) -> list[str]:
    """Return a literal for each category. A numeric column that is listed in `categorical` has numeric ones."""
    return [quote_double(float(text)) if column_type == "number" else quote_literal(text) for text in predictor.levels]


def mask_codes_sql(predictor: Predictor) -> str:
    """Return SQL for a numeric predictor, with NULL in place of each special code."""
    sql, conditions = qualify_column(predictor.name), _list_code_conditions(predictor)
    return f"case when not ({' or '.join(conditions)}) then {sql} end" if conditions else sql


def _list_code_conditions(predictor: Predictor) -> list[str]:
    # Not every engine has a literal for infinity, and `quote_double` gives the largest finite number for it.
    sql = qualify_column(predictor.name)
    return [f"{sql} {_INFINITE_OPERATORS.get(code, '=')} {quote_double(code)}" for code in predictor.special_codes]


def _describe_predictor(predictor: Predictor, column: ColumnSchema, is_strict: bool) -> dict[str, Any]:
    sql = qualify_column(predictor.name)
    code_column = qualify_column(get_code_column(predictor.name)) if column.letter_codes else None
    fields = {"name": predictor.name, "column": sql, "has_missing": predictor.has_missing, "code_column": code_column}
    if predictor.type == "category":
        return fields | {"categories": quote_categories(predictor, column.type)}
    margin = RANGE_MARGIN * (predictor.high - predictor.low)
    min_value = max(predictor.low - margin, 0) if is_strict and predictor.low >= 0 else predictor.low - margin
    return fields | {
        "categories": None,
        "min_value": quote_double(min_value),
        "max_value": quote_double(predictor.high + margin),
        "codes": _list_code_conditions(predictor),
        "unfilled": [f"{sql} >= {quote_double(a)} and {sql} < {quote_double(b)}" for a, b in predictor.unfilled_ranges],
        "letters": [quote_literal(letter) for letter in predictor.letter_codes],
    }

"""Typed SQL values, and the intermediate columns that keep an expression's SQL linear in its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cutline.common.identifiers import quote_double
from cutline.common.templates import load_query_template
from cutline.export.sql_dialects import Dialect

type ValueType = Literal["number", "text", "boolean", "date", "null"]
MAX_DECIMALS = 11  # of `round_number`


@dataclass(frozen=True)
class Value:
    sql: str  # over `loan`, in the target dialect
    type: ValueType
    depth: int = 0  # the number of steps that must precede it


def combine_values(template: str, value_type: ValueType, values: Sequence[Value]) -> Value:
    """Fill each {} of `template` with one of `values`."""
    return Value(template.format(*(item.sql for item in values)), value_type, max(item.depth for item in values))


class StepBuilder:
    """Collects the columns of successive CTEs. sql/queries/model_sql/arithmetic.sql defines the operations."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.macros: Any = load_query_template("model_sql/arithmetic").module
        self.date_macros: Any = load_query_template("model_sql/dates").module
        self.depths: dict[str, int] = {}  # of each derived column, by name
        self.steps: list[dict[str, str]] = []  # the SQL of each step's columns, by name
        self._columns: dict[Value, Value] = {}

    def add_column(self, value: Value) -> Value:
        """Return a reference to a column that holds `value`."""
        if value not in self._columns:
            name = f"_cutline_step_{len(self._columns) + 1}"
            self._add_step_column(name, value)
            self._columns[value] = Value(f"loan.{name}", value.type, value.depth + 1)
        return self._columns[value]

    def add_derived_column(self, name: str, value: Value) -> None:
        self._add_step_column(self.dialect.quote_name(name), value)
        self.depths[name] = value.depth + 1

    def _add_step_column(self, alias: str, value: Value) -> None:
        if value.depth == len(self.steps):
            self.steps.append({})
        self.steps[value.depth][alias] = self.cast_double(value.sql) if value.type == "number" else value.sql

    def apply_operation(self, name: str, *operands: Value) -> Value:
        sql = self.macros.apply(getattr(self.macros, name), [operand.sql for operand in operands])
        return self.add_column(Value(sql, "number", max(operand.depth for operand in operands)))

    def round_number(self, value: Value, decimals: int) -> Value:
        scale = self.quote_constant(10.0 ** abs(decimals))
        if decimals >= 0:
            return self.apply_operation("round_scaled", value, scale)
        return self.apply_operation(
            "multiply", self.round_number(self.apply_operation("divide", value, scale), 0), scale
        )

    def quote_constant(self, number: float | None) -> Value:
        if number is None:
            return Value(self.cast_double("null"), "number")
        infinity = float(self.macros.infinity)
        sql = self.macros.nan if math.isnan(number) else quote_double(min(max(number, -infinity), infinity))
        return Value(self.cast_double(sql), "number")

    def cast_double(self, sql: str) -> str:
        return f"cast({sql} as {self.dialect.macros.double_type})"

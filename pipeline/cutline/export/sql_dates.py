"""Date functions in exported SQL. Outside DuckDB a date is the number YYYYMMDD, so no engine's calendar is involved."""

from collections.abc import Callable
from datetime import date

from sqlglot import exp

from cutline.export.sql_steps import StepBuilder, Value, combine_values

_PARTS = {exp.Year: "year", exp.Quarter: "quarter", exp.Month: "month", exp.Day: "day"}
_UNITS = tuple(_PARTS.values())


def translate_date_function(
    node: exp.Expr, builder: StepBuilder, translate: Callable[[exp.Expr], Value]
) -> Value | None:
    """Return None if `node` is not one that is supported. `translate` gives an operand as a date."""

    def apply_macro(name: str, operand: exp.Expr) -> Value:
        return builder.add_column(
            combine_values(getattr(builder.date_macros, name)("{0}"), "number", [translate(operand)])
        )

    def count_units(unit: str, end: exp.Expr, start: exp.Expr) -> Value:
        counts = [apply_macro(f"count_{unit}s", operand) for operand in (end, start)]
        return builder.add_column(combine_values("{} - {}", "number", counts))

    match node:
        case exp.Year() | exp.Quarter() | exp.Month() | exp.Day():
            return apply_macro(f"get_{_PARTS[type(node)]}", node.this)
        case exp.Extract() if (unit := node.this.name.lower()) in _UNITS:
            return apply_macro(f"get_{unit}", node.expression)
        case exp.DateDiff() if (unit := node.text("unit").lower().removesuffix("s")) in _UNITS:
            return count_units(unit, node.this, node.expression)
        case exp.Sub():
            return count_units("day", node.left, node.right)
    return None


def quote_date(text: str, builder: StepBuilder) -> Value | None:
    """Return None unless `text` is a date such as 2026-03-31."""
    try:
        day = date.strptime(text, "%Y-%m-%d")
    except ValueError:
        return None
    return Value(builder.quote_constant(day.year * 10000 + day.month * 100 + day.day).sql, "date")

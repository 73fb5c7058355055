"""The `realised` setting, and the `gain` and `loss` that are fitted to it on train."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import format_list
from cutline.common.identifiers import normalize_name, quote_identifier, quote_literal
from cutline.common.templates import render_query
from cutline.dataset.columns import find_typed_column, list_money_columns
from cutline.dataset.segments import MAX_NUMERIC_SEGMENTS, compute_band_edges
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import bind_money, list_columns, qualify_column
from cutline.settings.schema import Settings

# A cell's rate is the mean of its own loans and of this many loans at the rate of the whole.
PRIOR_LOANS = 10
MIN_CELL_LOANS, MAX_CELLS = 10, 200
# A number with more distinct values is cut into bands.
MAX_NUMERIC_VALUES, BAND_COUNT = 12, 5

type CellKey = tuple[int, ...]  # for each column of `economics_by`, the index of its condition


@dataclass(frozen=True)
class CashFit:
    realised_sql: str
    cell_sql: str  # the label of a loan's cell
    formulas: dict[str, str]  # the fitted `gain` and `loss`, as a user would write them


def fit_cash(engine: Engine, settings: Settings, schema: InputSchema, amount: str | None, text: str) -> CashFit:
    """Bind `text`, the `realised` setting, and fit each of `gain` and `loss` that is not set."""
    names = [*list_columns(text, "realised"), *settings.economics_by]
    if not amount and "amount" in map(normalize_name, names):
        raise CutlineError("realised: `amount` means the `amount` setting, which is not set. Name its column there.")

    def bind(expression: str) -> str:
        return bind_money(expression, "realised", amount, schema)

    _check_cash(engine, text, realised := bind(text))
    dimensions = [_list_conditions(engine, name, amount, schema) for name in settings.economics_by]
    keys = [bind(_render_case({c: str(i) for i, c in enumerate(conditions)}, "-1")) for conditions in dimensions]
    rows = engine.run_query("dataset/cell_cash", keys=keys, amount=bind("amount"), realised=realised)
    for row in rows:
        row["key"] = tuple(row[f"key_{index}"] for index in range(len(keys)))

    conditions, labels = {}, {}
    for key in _select_cells(rows) if dimensions else ():
        parts = [list(dimension.items())[index] for dimension, index in zip(dimensions, key, strict=True)]
        conditions[key] = " and ".join(condition for condition, _ in parts)
        labels[conditions[key]] = quote_literal(", ".join(label for _, label in parts))
    formulas = {
        setting: _fit_formula(setting, [row for row in rows if row["is_bad"] is is_bad], conditions)
        for setting, is_bad in (("gain", False), ("loss", True))
        if setting not in settings.model_fields_set
    }
    return CashFit(realised, bind(_render_case(labels, "'(other)'" if dimensions else "'(all)'")), formulas)


def _check_cash(engine: Engine, text: str, sql: str) -> None:
    try:
        (row,) = engine.run_query("dataset/undefined_cash", realised=sql)
    except QueryError as error:
        raise CutlineError(f"realised: `{text}` is not a number. {error.first_line}") from error
    if row["undefined_count"]:
        raise CutlineError(
            f"realised: `{text}` has no value for {row['undefined_count']:,} loans with an outcome, first in data row "
            f"{row['undefined_row']:,}. Use coalesce(recoveries, 0) or the like, or leave those rows out with `where`."
        )


def _list_conditions(engine: Engine, name: str, amount: str | None, schema: InputSchema) -> dict[str, str]:
    """Return the label of each value or band of a column, by its condition."""
    name = amount if amount and normalize_name(name) == "amount" else name
    name = find_typed_column(name, schema, "economics_by", "number", "text")
    column, is_text = quote_identifier(name), schema.types[name] == "text"
    limit = MAX_NUMERIC_SEGMENTS if is_text else MAX_NUMERIC_VALUES
    rows = engine.run_query("dataset/segment_values", expression=qualify_column(name), is_sample=False, limit=limit + 1)
    values = sorted(row["value"] for row in rows)
    if is_text and len(values) > limit:
        raise CutlineError(f'economics_by: "{name}" has over {limit} values. Group them into fewer.')
    if is_text:
        labels = {f"{column} = {quote_literal(value)}": value for value in values}
    elif len(values) <= limit:
        labels = {f"{column} = {value!r}": f"{value:.15g}" for value in values if abs(value) < 1e300}
    else:
        edges = [f"{edge:.15g}" for edge in compute_band_edges(engine, qualify_column(name), BAND_COUNT)]
        labels = {f"{column} <= {edges[0]}": f"up to {edges[0]}"}
        labels |= {f"{column} > {a} and {column} <= {b}": f"over {a} to {b}" for a, b in pairwise(edges)}
        labels[f"{column} > {edges[-1]}"] = f"over {edges[-1]}"
    labels[f"{column} is null"] = "(missing)"
    return {condition: f"{name} {label}" for condition, label in labels.items()}


def _select_cells(rows: Sequence[Row]) -> list[CellKey]:
    """Return the cells that have enough train loans for a rate of their own."""
    loan_counts = Counter[CellKey]()
    for row in rows:
        loan_counts[row["key"]] += row["loan_count"]
    keys = sorted(key for key, count in loan_counts.items() if count >= MIN_CELL_LOANS and -1 not in key)
    if len(keys) > MAX_CELLS:
        raise CutlineError(f"economics_by: it makes {len(keys):,} cells, over the limit of {MAX_CELLS}. Shorten it.")
    return keys


def _fit_formula(setting: str, rows: Sequence[Row], conditions: dict[CellKey, str]) -> str:
    """`rows` are those of dataset/cell_cash for one outcome."""
    sign, outcome = (1, "goods") if setting == "gain" else (-1, "bads")
    totals = {name: sum(row[name] or 0 for row in rows) for name in ("weight", "squared_weight", "amount", "cash")}
    if totals["amount"] <= 0:
        raise CutlineError(f"realised: the {outcome} in train have no amount, so `{setting}` cannot be fitted. Set it.")
    if (rate := sign * totals["cash"] / totals["amount"]) <= 0:
        raise CutlineError(
            f"realised: the {outcome} in train {'lost' if sign > 0 else 'earned'} money, so `{setting}` cannot "
            "be fitted. Write what a loan made: the cash received less the amount lent, such as total_paid - amount."
        )
    # The amount of PRIOR_LOANS effective loans, which does not depend on the scale of the weights.
    prior = PRIOR_LOANS * totals["amount"] * totals["squared_weight"] / totals["weight"] ** 2
    rates = {
        conditions[row["key"]]: f"{(sign * row['cash'] + prior * rate) / (row['amount'] + prior):.9g}"
        for row in sorted(rows, key=lambda row: row["key"])
        if row["key"] in conditions and row["amount"]
    }
    return f"amount * {_render_case(rates, f'{rate:.9g}')}"


def _render_case(results: dict[str, str], default: str) -> str:
    return render_query("dataset/first_match", results=results, default=default)


def check_cash_predictors(settings: Settings, schema: InputSchema, predictors: Collection[str], fix: str) -> None:
    if used := [name for name in list_money_columns(settings, schema, "realised") if name in predictors]:
        raise CutlineError(
            f"`realised` reads {format_list(used)}, so no model or cluster may. {fix} "
            "If one is the amount lent, set it as `amount`."
        )

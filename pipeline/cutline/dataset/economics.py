"""The economics and data costs that the SQL models read. None of it needs training."""

from cutline.common.errors import CutlineError, QueryError
from cutline.common.identifiers import find_column
from cutline.common.notices import Notice
from cutline.dataset.columns import find_typed_column
from cutline.dataset.hindsight import check_known_at_application, check_money_ranking
from cutline.dataset.realised import fit_cash
from cutline.dataset.segments import bind_segments
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import bind_economics, check_category_literals
from cutline.settings.schema import EXPRESSION_SETTINGS, Settings
from cutline.warehouse.state import SqlVariables


def compile_economics(engine: Engine, settings: Settings, schema: InputSchema) -> SqlVariables:
    """Write `raw.predictor_costs`, and return the variables that follow from the settings."""
    cost = settings.predictor_cost
    if isinstance(cost, dict):
        costs = [(find_column(name, schema.types, "predictor_cost"), value) for name, value in cost.items()]
    else:
        costs = [(name, cost) for name in schema.types]
    rows = ({"predictor": name, "cost": value} for name, value in costs)
    engine.write_rows("raw.predictor_costs", rows)

    amount = settings.amount and find_typed_column(settings.amount, schema, "amount", "number")
    check_known_at_application(engine, settings, schema)
    cash = fit_cash(engine, settings, schema, amount, settings.realised) if settings.realised else None
    fitted = cash.formulas if cash else {}
    texts = {"gain": settings.gain, "loss": settings.loss} | fitted
    sql = bind_economics(amount, texts["gain"], texts["loss"], schema)
    for setting, text in texts.items():
        _check_money(engine, settings, setting, text, sql)
        check_money_ranking(engine, settings, schema, setting, sql)
    placeholders = [setting for setting in texts if setting not in {*settings.model_fields_set, *fitted}]
    return SqlVariables(
        amount=sql["amount"],
        gain=sql["gain"],
        loss=sql["loss"],
        realised=cash.realised_sql if cash else None,
        economics_cell=cash.cell_sql if cash else "'(all)'",
        fitted=fitted,
        outcome_months=settings.outcome_months,
        has_ledger=bool(settings.repayments),
        has_dates=bool(settings.date),
        has_own_economics=not placeholders,
        placeholders=placeholders,
        policy=settings.policy,
        segments=bind_segments(engine, settings, schema),
        alerts=settings.alerts.model_dump(),
    )


def check_expressions(settings: Settings, schema: InputSchema) -> list[Notice]:
    texts = {setting: text for setting in EXPRESSION_SETTINGS if (text := getattr(settings, setting))}
    return [notice for setting, text in texts.items() for notice in check_category_literals(text, setting, schema)]


def _check_money(engine: Engine, settings: Settings, setting: str, text: str, sql: dict[str, str]) -> None:
    try:
        parameters = {"expression": sql[setting], "amount": sql["amount"], "where": settings.where}
        (row,) = engine.run_query("dataset/money_statistics", **parameters)
    except QueryError as error:
        raise CutlineError(f"{setting}: `{text}` is not a number. {error.first_line}") from error
    if row["undefined_count"]:
        raise CutlineError(
            f"{setting}: `{text}` has no value for {row['undefined_count']:,} accounts, first in data row "
            f"{row['undefined_row']:,}. Use coalesce(amount, 0) or the like, or leave those rows out with `where`."
        )
    if row["min_value"] < 0 and row["max_value"] <= 0:
        raise CutlineError(f"{setting}: `{text}` is negative. Write both gain and loss as positive amounts.")
    if row["negative_amount_row"]:
        raise CutlineError(
            f'amount: "{settings.amount}" is negative, first in data row {row["negative_amount_row"]:,}, so a default '
            "would earn money. Correct those rows, or leave them out with `where`."
        )

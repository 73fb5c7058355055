"""The check that `gain`, `loss` and `economics_by` read only what is known at application."""

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column
from cutline.common.templates import render_query
from cutline.dataset.columns import list_money_columns
from cutline.dataset.guards import screen_columns
from cutline.dataset.inheritance import list_later_columns
from cutline.dataset.leak_detection import MIN_PAIR_CLASS_ROWS, ROWS_PER_CLASS, SUSPECT_PAIR_AUC, has_later_name
from cutline.dataset.screening import ExclusionCode, list_by_code
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.settings.schema import Settings
from cutline.training.logistic.selection import compute_auc
from cutline.training.predictors import to_floats

_FIX = "Put what each loan really made in `realised`, and remove `{}` to have it fitted to that."
_OVERRIDE = " If the column is known at application, set it as `amount` or list it in `economics_by`."


def check_known_at_application(engine: Engine, settings: Settings, schema: InputSchema) -> None:
    """Raise if a decision would read the target, a leak, a column of `realised`, or a later fact by its name."""
    declared = [find_column(name, schema.types, "economics_by") for name in settings.economics_by if name != "amount"]
    read = {setting: list_money_columns(settings, schema, setting) for setting in ("gain", "loss")}
    if not (names := {*declared, *read["gain"], *read["loss"]}):
        return
    # A name weighs only in a file that was cut after the outcome, which takes every column to establish.
    later_names = list_later_columns(schema) & names - {*declared, *(settings.predictors or [])}
    target = settings.target and find_column(settings.target, schema.types, "target")
    screened = schema.types if later_names else {*names, settings.amount}
    skipped = {name for name in schema.types if name not in screened or name == target}
    (train,) = (row for row in engine.run_query("dataset/split_statistics") if row["split"] == "train")
    findings = screen_columns(engine, settings, schema, train["bads"] / (train["bads"] + train["goods"]), skipped)
    leaks = list_by_code(findings, ExclusionCode.LEAK, ExclusionCode.RECODED_TARGET)

    causes = dict.fromkeys(later_names if leaks or settings.realised else (), "whose name suggests a later fact")
    cash_columns = list_money_columns(settings, schema, "realised")
    causes |= {name: "which `realised` reads" for name in cash_columns if name not in declared}
    certain = dict.fromkeys(filter(has_later_name, cash_columns), "a cash flow of `realised`")
    certain |= dict.fromkeys(leaks, "which gives the outcome away") | {target or "": "which is the target"}
    causes |= certain
    for setting, columns in (read | {"economics_by": declared}).items():
        for name in (name for name in columns if name in causes):
            fix = "Remove it." if setting == "economics_by" else _FIX.format(setting)
            raise CutlineError(
                f'{setting}: it reads "{name}", {causes[name]}, but a decision can use only what is known at '
                f"application. {fix}{'' if name in certain else _OVERRIDE}"
            )


def check_money_ranking(
    engine: Engine, settings: Settings, schema: InputSchema, setting: str, sql: dict[str, str]
) -> None:
    """Raise if `gain` or `loss`, over the amount, separates bads from goods better than any price could."""
    if setting not in settings.model_fields_set or not list_money_columns(settings, schema, setting):
        return
    select = render_query("dataset/money_sample", expression=sql[setting], amount=sql["amount"], size=ROWS_PER_CLASS)
    is_bad, weight, rate = map(to_floats, engine.fetch_table(select).columns)
    if min(is_bad.sum(), (1 - is_bad).sum()) < MIN_PAIR_CLASS_ROWS:
        return
    if (auc := 0.5 + abs(compute_auc(rate.round(9), is_bad, weight) - 0.5)) > SUSPECT_PAIR_AUC:
        raise CutlineError(
            f"{setting}: `{getattr(settings, setting)}` separates bads from goods (train AUC {auc:.3f}), so it is "
            f"known only after the outcome. {_FIX.format(setting)}"
        )

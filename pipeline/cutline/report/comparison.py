"""The sections that compare models and predictor counts."""

from functools import partial

from cutline.common.formatting import format_count, format_decimal, format_money, format_plural
from cutline.report.charts import build_axis, build_line_spec, build_series
from cutline.report.components import Block, Chart, Columns, Section, Spec, Table
from cutline.report.context import GREY, MAX_MODELS_LISTED, ReportContext
from cutline.report.text import format_label, format_truncation, join_text
from cutline.warehouse.reader import Row


def build_comparison_section(context: ReportContext) -> Section | None:
    if len(context.models) == 1:
        return None
    listed: list[Row] = [
        row | {"colour": context.get_colour(row["model"]), "is_highlighted": row["is_champion"]}
        for row in context.models[:MAX_MODELS_LISTED]
    ]
    gap_intervals = [_build_interval(row, -_get_profit_gap(row), row["gap_se"]) for row in listed]
    profit_chart = Chart(
        "Net profit per 1,000, against the best",
        "A line spans one paired standard error each way. A gap of under two standard errors could be chance.",
        {"kind": "intervals", "format": "money", "rows": gap_intervals, "reference": 0},
    )
    blocks: list[Block] = [profit_chart] if context.summary.has_own_economics else []
    if ranked := [row for row in listed if row["auc"] is not None]:
        highest, lowest = max(ranked, key=lambda row: row["auc"]), min(ranked, key=lambda row: row["auc"])
        caption = (
            f"AUC runs from {format_decimal(lowest['auc'])} ({lowest['model']}) to "
            f"{format_decimal(highest['auc'])} ({highest['model']}). A line spans one standard error each way."
        )
        rows = [_build_interval(row, row["auc"], row["auc_se"]) for row in ranked]
        spec = {"kind": "intervals", "format": "decimal", "rows": rows}
        blocks.append(Chart("AUC", caption, spec, is_half_width=bool(blocks)))
    columns: Columns = ["model", "kind", ("Predictors", "predictor_count", format_count), "auc", "ks"]
    columns += ["accept_rate", "bad_rate", ("Net profit per 1,000", "net_profit_per_1000", format_money)]
    note = join_text(
        "Net profit is profit less the cost of the model's predictors.",
        format_truncation(len(listed), len(context.models), "models", "model_comparison"),
    )
    title, introduction = f"The models under policy {context.policy}", _explain_champion(context)
    blocks.append(Table(title, columns, listed, note, wide_only=("kind", "ks", "accept_rate")))
    return Section("comparison", "Why this model", ["model_comparison"], context.comparison_split, introduction, blocks)


def _get_profit_gap(model: Row) -> float:
    # Models that decide alike differ by rounding noise, which the axis would magnify.
    return round(model["gap_to_best_per_1000"], 6)


def _build_interval(model: Row, value: float, error: float | None) -> Spec:
    bounds = {"lower": value - error, "upper": value + error} if error and round(error, 6) else {}
    return {"label": format_label(model["model"]), "colour": model["colour"], "value": value, **bounds}


def _explain_champion(context: ReportContext) -> str:
    champion, *others = context.models
    if "model" in context.summary.policy_settings:
        return (
            f"Policy {context.policy} names model {champion['model']}. The others are shown under the same rules, "
            "which read its score, and at the same pd or target rate."
        )
    basis = f"On {context.summary.selection_basis}"
    is_independent = champion["chosen_on"] != context.comparison_split
    caveat = f"The figures below are from {context.comparison_split}, which had no part in the choice." * is_independent
    if not context.summary.has_own_economics:
        rival = max(others, key=lambda row: row["selection_auc"] or 0)
        return join_text(
            f"{basis}, model {champion['model']} has the highest AUC, {format_decimal(champion['selection_auc'])}. "
            f"Next is {rival['model']}, at {format_decimal(rival['selection_auc'])}.",
            caveat,
            "Once gain and loss are set, profit decides.",
        )
    rival = min(others, key=lambda row: row["selection_gap_per_1000"] or 0)
    if gap := round(champion["selection_gap_per_1000"] or 0, 6):
        return join_text(
            f"{basis}, model {rival['model']} earns {format_money(gap)} more per 1,000, but that is within its "
            f"standard error of {format_money(champion['selection_gap_se'])}. Model {champion['model']} is "
            f"recommended as it needs {format_plural(champion['predictor_count'], 'predictor')}, "
            f"against {rival['predictor_count']}.",
            caveat,
        )
    return join_text(
        f"{basis}, model {champion['model']} earns most after data costs. Next is {rival['model']}, "
        f"{format_money(rival['selection_gap_per_1000'])} per 1,000 behind, with a standard error of "
        f"{format_money(rival['selection_gap_se'])}. Among models within one standard error of the best, the "
        "simplest is recommended.",
        caveat,
    )


def build_simplicity_section(context: ReportContext) -> Section | None:
    steps = context.reader.fetch_view("simplicity", "predictor_count")
    path_models = {row["model"] for row in steps}
    pair = context.summary.simplicity
    model = pair["model"] if pair else next((row["model"] for row in context.models if row["model"] in path_models), "")
    path = [row for row in steps if row["model"] == model]
    if len(path) < 2:
        return None
    models_by_predictors = {row["predictor_names"]: row["model"] for row in steps if row["is_chosen"]}
    build_path_series = partial(build_series, colour=GREY, rows=path, x="predictor_count")

    def build_spec(y_axis: Spec, column: str, *extra_series: Spec) -> Spec:
        marks = [
            {"x": row["predictor_count"], "y": row[column], "label": format_label(name), "colour": colour}
            for row in path
            if (colour := context.colours.get(name := models_by_predictors.get(row["predictor_names"], "")))
        ]
        line = build_path_series("Before data costs" if extra_series else "", y=column, has_dots=True)
        return build_line_spec(build_axis("Predictors", "count"), y_axis, [line, *extra_series], marks=marks)

    net_series = []
    if any(row["net_profit_per_1000"] != row["profit_per_1000"] for row in path):
        net_series = [build_path_series("After data costs", y="net_profit_per_1000", is_dashed=True)]
    first, last, best = path[0], path[-1], max(path, key=lambda row: row["net_profit_per_1000"])
    blocks = [
        Chart(
            "Profit against number of predictors",
            f"Net profit is highest with {format_plural(best['predictor_count'], 'predictor')}, at "
            f"{format_money(best['net_profit_per_1000'])} per 1,000.",
            build_spec(build_axis("Profit per 1,000 applicants", "money"), "profit_per_1000", *net_series),
        )
    ]
    if first["auc"] is not None:
        caption = (
            f"AUC goes from {format_decimal(first['auc'])} with {format_plural(first['predictor_count'], 'predictor')} "
            f"to {format_decimal(last['auc'])} with {last['predictor_count']}."
        )
        spec = build_spec(build_axis("AUC", "decimal"), "auc")
        blocks.append(Chart("AUC against number of predictors", caption, spec))
    introduction = join_text(
        context.summary.price_of_simplicity,
        "Selection removes the weakest predictor in turn, and each point is the logistic model that is left.",
    )
    title = "What each predictor adds"
    return Section("simplicity", title, ["simplicity"], context.comparison_split, introduction, blocks)

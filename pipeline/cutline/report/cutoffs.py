"""The sections on cut-offs: profit, the explorer, the strategy table and the confusion matrix."""

from cutline.common.formatting import UNDEFINED, format_money, format_percent
from cutline.common.templates import read_query
from cutline.report.charts import build_axis, build_curve_series, build_line_spec
from cutline.report.components import Chart, Columns, Explorer, Section, Spec, Table
from cutline.report.context import GREY, ReportContext
from cutline.report.text import format_label, format_truncation, join_text
from cutline.warehouse.reader import Row

MAX_POLICIES = 12
ACCEPT_RATE_AXIS = build_axis("Applicants accepted", "percent", domain=[0, 1])
PROFIT_AXIS = build_axis("Profit per 1,000 applicants", "money", zero=True)

_RULE_LABELS = {
    "accept_all": "Everyone",
    "break_even": "Loans expected to pay",
    "max_profit": "Most profit on train",
    "max_ks": "Widest KS gap on train",
    "second_decile": "Mean pd of decile 2",
    "cutoff": "Your fixed cut-off",
    "score": "Your fixed score",
    "accept_rate": "Accept {}",
    "max_bad_rate": "Bad rate up to {}",
}


def build_profit_section(context: ReportContext) -> Section:
    policies = context.reader.fetch_rows(read_query("report/policies"))
    shown = []
    for row in sorted(policies[:MAX_POLICIES], key=lambda row: row["accept_rate"]):
        policy = context.settings["policies"].get(row["policy"], {})
        label = _RULE_LABELS.get(row["rule"], "").format(format_percent(policy.get(row["rule"])))
        shown.append(row | {"rule": label + (", with rules" if policy.keys() & {"rules", "limit"} else "")})
    marks = [
        {"x": row["accept_rate"], "y": row["profit_per_1000"], "label": row["policy"]}
        | {"is_highlighted": row["is_highlighted"]}
        for row in shown
    ]
    series = _build_model_series(context, "profit_per_1000")
    chart = Chart(
        f"Profit against acceptance, with the policies of model {context.champion}",
        format_truncation(len(context.colours), len(context.models), "models", "curves"),
        build_line_spec(ACCEPT_RATE_AXIS, PROFIT_AXIS, series, marks=marks, aspect=0.36),
        is_half_width=False,
    )
    columns: Columns = [
        "policy",
        ("Rule", "rule", format_label),
        *_list_cutoff_columns(context),
        *("accept_rate", "bad_rate", "profit_per_1000"),
        ("Over accepting all", "uplift_per_1000", lambda uplift: format_money(uplift, "+" if uplift else "")),
    ]
    note = join_text(
        "Every policy is fixed on train. The bad rate is that of the accepted, and profit is before data costs.",
        "Break-even has no single cut-off here, since the ratio of gain to loss differs by loan."
        if any(row["cutoff"] is None for row in shown)
        else "",
        format_truncation(len(shown), len(policies), "policies", "profit"),
    )
    table = Table("The policies", columns, shown, note, wide_only=("rule", "cutoff_score", "uplift_per_1000"))
    views, introduction = ["curves", "profit", "cutoffs"], _describe_peak(context, policies)
    return Section("profit", "Where profit peaks", views, context.split, introduction, [chart, table])


def _describe_peak(context: ReportContext, policies: list[Row]) -> str:
    headline, curve = context.headline, context.curves[context.champion]
    peak_profit, rate = max(zip(curve["profit_per_1000"], curve["accept_rate"], strict=True))
    best = max(policies, key=lambda row: row["profit_per_1000"])
    qualifier = ", with no rules or limit" if context.summary.policy_settings.keys() & {"rules", "limit"} else ""
    comparison = (
        f"The best policy here is {best['policy']}, at {format_money(best['profit_per_1000'])}."
        if best["profit_per_1000"] > headline["profit_per_1000"]
        else "No other policy earns more."
    )
    return (
        f"Taking the safest applicants first{qualifier}, the curve peaks in hindsight at {format_percent(rate)} "
        f"accepted and {format_money(peak_profit)} per 1,000. Policy {context.policy} accepts "
        f"{format_percent(headline['accept_rate'])} and earns {format_money(headline['profit_per_1000'])}. "
        f"{comparison}"
    )


def build_explorer_section(context: ReportContext) -> Section:
    models = [
        {key: values for key, values in curve.items() if key not in ("tpr", "fpr")} | {"colour": context.colours[model]}
        for model, curve in context.curves.items()
    ]
    spec = {"models": models, "start": context.headline["accept_rate"], "x": ACCEPT_RATE_AXIS, "y": PROFIT_AXIS}
    introduction = (
        "Pick a model and drag the acceptance rate. The cut-off shown is the riskiest pd accepted. "
        "One picked by eye on these accounts will look a little better than it proves."
    )
    return Section("explorer", "Try another cut-off", ["curves"], context.split, introduction, [Explorer(spec)])


def build_strategy_section(context: ReportContext) -> Section | None:
    rows = context.fetch_champion_rows("strategy", "target_accept_rate")
    # Ties can bring several targets to one cut-off.
    rows = list({row["cutoff"]: row for row in rows}.values())
    if len(rows) < 2:
        return None
    best = max(rows, key=lambda row: row["profit_per_1000"])
    steps = [next(row for row in rows if row["target_accept_rate"] >= rate) for rate in (0.5, 0.8, 1)]
    *first, last = dict.fromkeys(
        f"{format_percent(row['bad_rate'])} at {format_percent(row['accept_rate'], 0)}" for row in steps
    )
    # Below 5% acceptance, a single bad loan would determine the y scale.
    series = _build_model_series(context, "bad_rate")
    series = [line | {"points": [point for point in line["points"] if point[0] >= 0.05]} for line in series]
    y_axis = build_axis("Bad rate of the accepted", "percent", zero=True)
    spec = build_line_spec(ACCEPT_RATE_AXIS, y_axis, series, aspect=1.1)
    chart = Chart("The strategy curve", "A lower curve takes fewer bad loans for the same volume.", spec)
    table = Table(
        f"The strategy table of model {context.champion}",
        [
            *("accept_rate", *_list_cutoff_columns(context), "bad_rate"),
            *(("Of those added", "marginal_bad_rate", format_percent), "profit_per_1000"),
        ],
        [row | {"is_highlighted": row is best} for row in rows],
        "The marked row is the best of these steps, in hindsight. The recommended cut-off is fixed beforehand.",
        is_half_width=True,
        wide_only=("marginal_bad_rate",),
    )
    introduction = (
        f"With model {context.champion}, the bad rate of the accepted is "
        f"{' acceptance, '.join(first)}{' and ' if first else ''}{last}."
    )
    views = ["curves", "strategy"]
    return Section("strategy", "What more volume costs", views, context.split, introduction, [chart, table])


def build_sensitivity_section(context: ReportContext) -> Section | None:
    if not (rows := context.summary.gain_sensitivity):
        return None
    columns: Columns = [
        ("Gain to loss", "gain_to_loss", "{:g}".format),
        ("Cut-off pd", "cutoff", lambda cutoff: format_percent(cutoff, 2)),
        *("accept_rate", "bad_rate", "profit_per_1000"),
        ("Over accepting all", "uplift_per_1000", lambda uplift: format_money(uplift, "+" if uplift else "")),
    ]
    table = Table(f"The break-even cut-off of model {context.champion}", columns, rows, wide_only=("profit_per_1000",))
    introduction = f"{context.summary.economics} That holds for all the money in this report."
    title = "How the answer moves with gain and loss"
    return Section("sensitivity", title, ["gain_sensitivity"], context.split, introduction, [table])


def build_confusion_section(context: ReportContext) -> Section:
    rows_by_category = {row["category"]: row for row in context.fetch_champion_rows("confusion", policy=context.policy)}
    rows = [rows_by_category[category] for category in ("VALID2", "ERROR1", "ERROR2", "VALID1")]
    rows = [row | {"label": row["label"].capitalize()} for row in rows]
    (rates,) = context.fetch_champion_rows("profit", policy=context.policy)
    bars = [
        {"label": row["label"], "value": row["share"]}
        | {"colour": GREY if row["category"].startswith("ERROR") else context.get_colour(context.champion)}
        for row in rows
    ]
    columns: Columns = [("Decision", "label", format_label), ("Code", "category", format_label), "accounts"]
    columns += [("Profit", "profit", format_money)]
    caption = f"{format_percent(rates['accuracy'])} of the decisions are right. The wrong ones are grey."
    chart = Chart("Share of all applicants", caption, {"kind": "bars", "format": "percent", "rows": bars})
    table = Table("The four categories", columns, rows, is_half_width=True)
    introduction = (
        f"Policy {context.policy} turns away {format_percent(rates['sensitivity'])} of the bads and keeps "
        f"{format_percent(rates['specificity'])} of the goods. The goods that it accepts earn "
        f"{format_money(rows_by_category['VALID2']['profit'])}, and the bads that slip through lose "
        f"{format_money(-rows_by_category['ERROR1']['profit'])}."
    )
    views = ["confusion", "profit"]
    return Section("confusion", "Right and wrong decisions", views, context.split, introduction, [chart, table])


def _build_model_series(context: ReportContext, column: str) -> list[Spec]:
    return [
        build_curve_series(name, context.get_colour(name), curve, "accept_rate", column)
        for name, curve in context.curves.items()
    ]


def _format_cutoff(pd: float | None) -> str:
    return "by loan" if pd is None else "no one" if pd < 0 else format_percent(pd, 2)


def _list_cutoff_columns(context: ReportContext) -> Columns:
    score: Columns = [("Score", "cutoff_score", _format_score)] if context.headline["has_own_scale"] else []
    return [("Cut-off pd", "cutoff", _format_cutoff), *score]


def _format_score(score: float | None) -> str:
    return UNDEFINED if score is None else f"{score:.8g}"

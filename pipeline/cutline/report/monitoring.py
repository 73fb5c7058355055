"""The section on the promoted model's batches, alerts and drift."""

from cutline.common.formatting import format_count, format_decimal, format_money, format_percent, format_plural
from cutline.common.templates import read_query
from cutline.report.charts import build_axis, build_line_spec, build_series
from cutline.report.components import Block, Chart, Columns, Section, Table
from cutline.report.context import GREY, ReportContext
from cutline.report.summary import describe_progress
from cutline.report.text import format_label, format_truncation, join_text
from cutline.warehouse.reader import Row

MAX_BATCHES = 24
MAX_CURVES = 12
MAX_ALERTS = 15
MAX_VARIABLES = 10
ALERT_COLOUR = "#8f1d2c"
BATCH_COLOUR = "#1c2530"


def describe_latest_batch(batch: Row) -> str:
    return (
        f"In the latest batch, {batch['batch']}, model {batch['model']} (promotion {batch['promotion_id']}) "
        f"accepted {format_percent(batch['accept_rate'])} of {format_plural(batch['applications'], 'application')} "
        f"and raised {format_plural(batch['alert_count'], 'alert') if batch['alert_count'] else 'no alert'}."
    )


def build_monitoring_section(context: ReportContext) -> Section | None:
    if not (promotions := context.reader.fetch_view("promotions", is_current=True)):
        return None
    (promotion,), batches = promotions, context.batches
    introduction = (
        f"Model {promotion['model']} from run {promotion['run_id']} has been in charge of decisions since "
        f"{promotion['promoted_at']:%Y-%m-%d}, under policy {promotion['policy']}."
    )
    if not batches:
        return Section("monitoring", "Since promotion", ["promotions"], "", f"{introduction} No batch is scored yet.")
    tables = [*_build_alert_tables(context), _build_batch_table(batches), *_build_ranking_tables(batches)]
    blocks = [*tables, *_build_batch_curves(context), *_build_drift_charts(context, batches[0]["batch"])]
    views = ["promotions", "batches", "batch_curves", "alerts", "drift", "drift_bins"]
    split = "each batch, against the held-out loans of its own promotion"
    is_unused = all(batch["promotion_id"] != promotion["promotion_id"] for batch in batches)
    unused = "It has decided no batch yet: these are from earlier promotions." if is_unused else ""
    introduction = join_text(introduction, unused, describe_latest_batch(batches[0]))
    return Section("monitoring", "Since promotion", views, split, introduction, blocks)


def _build_alert_tables(context: ReportContext) -> list[Table]:
    rows = context.reader.fetch_rows(read_query("report/recent_alerts"))
    columns: Columns = ["batch", ("What happened", "message", str)]
    shown = [row | {"colour": ALERT_COLOUR} for row in rows[:MAX_ALERTS]]
    note = format_truncation(MAX_ALERTS, len(rows), "alerts", "alerts")
    return [Table("Alerts", columns, shown, note)] if rows else []


def _build_batch_table(rows: list[Row]) -> Table:
    columns: Columns = [
        "batch",
        ("Applications", "applications", format_count),
        "accept_rate",
        ("Referred", "refer_rate", format_percent),
        ("Score PSI", "psi", format_decimal),
        ("Bads so far", "bads", format_count),
        ("Expected", "expected_bads_to_date", format_count),
        ("Outcomes known", "outcome_coverage", format_percent),
        "bad_rate",
        ("Expected", "expected_bad_rate", format_percent),
        "profit_per_1000",
        ("Expected", "expected_profit_per_1000", format_money),
    ]
    note = join_text(
        "Bads show early and goods late, so bad rate and profit appear once most accepted loans have an outcome.",
        format_truncation(MAX_BATCHES, len(rows), "batches", "batches"),
    )
    wide_only = ("applications", "refer_rate", "psi", "outcome_coverage", "expected_profit_per_1000", "profit_per_1000")
    return Table("The batches, latest first", columns, rows[:MAX_BATCHES], note, wide_only=wide_only)


def _build_batch_curves(context: ReportContext) -> list[Chart]:
    """Return a chart for each of the latest batches that have outcomes and are judged by their age."""
    batches = [batch for batch in context.batches if batch["is_judged_by_age"] and batch["outcomes_as_of"]]
    x_axis, y_axis = build_axis("Months on book", "count"), build_axis("Bad loans so far", "count", zero=True)
    charts: list[Chart] = []
    for batch in batches[:MAX_CURVES]:
        points = context.reader.fetch_view("batch_curves", "month_on_book", batch=batch["batch"])
        has_alert = context.reader.fetch_view("alerts", batch=batch["batch"], alert="bad_rate_ratio")
        series = [
            build_series(
                "Bads", ALERT_COLOUR if has_alert else BATCH_COLOUR, points, "month_on_book", "bads", has_dots=True
            ),
            build_series("Expected", GREY, points, "month_on_book", "expected_bads", is_dashed=True),
        ]
        truncation = format_truncation(MAX_CURVES, len(batches), "batches", "batch_curves")
        caption = join_text(describe_progress(batch), truncation if len(charts) == MAX_CURVES - 1 else "")
        charts.append(
            Chart(f"Bads in batch {format_label(batch['batch'])}", caption, build_line_spec(x_axis, y_axis, series))
        )
    return charts


def _build_ranking_tables(rows: list[Row]) -> list[Table]:
    columns: Columns = [
        "batch",
        ("AUC", "accepted_auc", format_decimal),
        ("At promotion", "accepted_auc_at_promotion", format_decimal),
        ("KS", "accepted_ks", format_decimal),
        ("At promotion", "accepted_ks_at_promotion", format_decimal),
    ]
    ranked = [row for row in rows[:MAX_BATCHES] if row["accepted_auc"] is not None]
    note = "Both sides count accepted loans alone, which are harder to rank than all applicants."
    return [Table("How well the score still ranks", columns, ranked, note)] if ranked else []


def _build_drift_charts(context: ReportContext, batch: str) -> list[Block]:
    variables = context.reader.fetch_view("drift", "psi desc, variable", batch=batch)
    bins = context.reader.fetch_rows(read_query("report/pd_drift_bins"), batch)
    if not variables or not bins:
        return []
    alerted = {row["variable"] for row in context.reader.fetch_view("alerts", batch=batch, alert="psi")}
    bars = [
        {"label": "The score" if row["variable"] == "pd" else format_label(row["variable"]), "value": row["psi"]}
        | {"colour": ALERT_COLOUR if row["variable"] in alerted else GREY}
        for row in variables[:MAX_VARIABLES]
    ]
    psi_caption = join_text(
        f"The largest PSI is {format_decimal(variables[0]['psi'])}. Under 0.1 is stable, and over 0.25 a large shift.",
        "Those in colour raised an alert." if alerted else "",
        format_truncation(MAX_VARIABLES, len(variables), "variables", "drift"),
    )
    series = [
        build_series(batch, BATCH_COLOUR, bins, "bin_number", "share", has_dots=True),
        build_series("At promotion", GREY, bins, "bin_number", "baseline_share", is_dashed=True),
    ]
    x_axis = build_axis("Band of pd, safest first", "count")
    y_axis = build_axis("Share of applications", "percent", zero=True)
    share_caption = (
        f"The riskiest band holds {format_percent(bins[-1]['share'])} of the batch, against "
        f"{format_percent(bins[-1]['baseline_share'])} at promotion."
    )
    return [
        Chart(f"Drift in batch {batch}", psi_caption, {"kind": "bars", "format": "decimal", "rows": bars}),
        Chart("Where the scores fell", share_caption, build_line_spec(x_axis, y_axis, series)),
    ]

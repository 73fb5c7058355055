"""The section on the ledger: vintage curves, and the matrix of roll rates."""

from itertools import groupby

from cutline.common.formatting import format_count, format_percent
from cutline.common.templates import read_query
from cutline.report.charts import build_axis, build_line_spec, build_series
from cutline.report.components import Block, Chart, Columns, Section, Table
from cutline.report.context import ReportContext
from cutline.report.text import format_label
from cutline.warehouse.reader import Row

STATES = ("current", "1-29", "30-59", "60-89", "90+")
# From the latest cohort to the earliest.
COHORT_COLOURS = ("#d55e00", "#08306b", "#08519c", "#2171b5", "#4292c6", "#6baed6", "#9ecae1", "#b8c4ce")


def build_repayments_section(context: ReportContext) -> Section | None:
    if not context.settings.get("repayments"):
        return None
    points = context.reader.fetch_rows(read_query("report/vintage_curves"), len(COHORT_COLOURS))
    rates, bad_when = context.reader.fetch_view("roll_rates"), context.settings["bad_when"]
    blocks: list[Block] = (
        [_build_vintage_chart(points, bad_when["days_past_due"] if bad_when else 90)] if points else []
    )
    blocks += [_build_roll_rate_table(rates)] if rates else []
    introduction = "A vintage is the loans of one opening month."
    if bad_when:
        introduction += (
            f" A loan is bad if it reaches {bad_when['days_past_due']} days past due within "
            f"{bad_when['within_months']} months. If the curves still rise after that, the models miss later bads."
        )
    return Section("repayments", "How the loans aged", ["vintages", "roll_rates"], "all", introduction, blocks)


def _build_vintage_chart(points: list[Row], days_past_due: int) -> Chart:
    cohorts = [list(rows) for _, rows in groupby(points, lambda row: row["cohort"])][::-1]
    series = [
        build_series(
            " to ".join(dict.fromkeys([rows[0]["first_vintage"], rows[0]["last_vintage"]])),
            colour,
            rows,
            "month_on_book",
            "bad_rate",
        )
        for rows, colour in zip(cohorts, COHORT_COLOURS, strict=False)
    ]
    x_axis, y_axis = build_axis("Months on book", "count"), build_axis("Bad so far", "percent", zero=True)
    caption = (
        f"The share that has reached {days_past_due} days past due. A curve above the others at the same age is a "
        "worse vintage."
    )
    return Chart("Vintage curves", caption, build_line_spec(x_axis, y_axis, series))


def _build_roll_rate_table(rates: list[Row]) -> Table:
    rows = [
        dict.fromkeys(STATES)
        | {rate["to_state"]: rate["share"] for rate in moves}
        | {"from_state": state, "accounts": sum(rate["accounts"] for rate in moves)}
        for state in STATES
        if (moves := [rate for rate in rates if rate["from_state"] == state])
    ]
    columns: Columns = [("Days late", "from_state", format_label), ("Loan-months", "accounts", format_count)]
    columns += [(state.capitalize(), state, _format_share) for state in STATES]
    note = "Each row shows where loans that were so many days past due stood a month later."
    return Table("Roll rates", columns, rows, note, is_half_width=True, wide_only=("accounts",))


def _format_share(share: float | None) -> str:
    return format_percent(share) if share else "\N{EN DASH}"

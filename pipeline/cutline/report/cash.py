"""The section on what `gain` and `loss` expected, against the cash that the loans made."""

from cutline.common.formatting import format_money, format_percent
from cutline.report.components import Block, Chart, Columns, Section, Table
from cutline.report.context import GREY, MODEL_COLOURS, ReportContext
from cutline.report.text import format_label, format_truncation, join_text
from cutline.warehouse.reader import Row

MAX_ROWS = 20


def build_cash_section(context: ReportContext) -> Section | None:
    if not (rows := context.reader.fetch_view("economics", "is_bad, accounts desc, cell", split=context.split)):
        return None
    bars = [
        {"label": f"{_format_outcome(is_bad)}, {key}", "colour": colour}
        | {"value": sum(row[key] for row in rows if row["is_bad"] is is_bad)}
        for is_bad in (False, True)
        for key, colour in (("expected", GREY), ("realised", MODEL_COLOURS[0]))
    ]
    expected, realised = (sum(row[key] for row in rows) for key in ("expected", "realised"))
    introduction = (
        f"By their gain and loss, the loans in {context.split} would have made {format_money(expected)}. They "
        f"really made {format_money(realised)}. Decisions rest on the first, and every profit here on the second."
    )
    chart = Chart(
        "Money from goods and bads",
        "Over all loans, whatever the decision.",
        {"kind": "bars", "format": "money", "rows": bars},
    )
    blocks: list[Block] = [chart, _build_cell_table(context, rows)]
    return Section("cash", "Expected against realised", ["economics"], context.split, introduction, blocks)


def _build_cell_table(context: ReportContext, rows: list[Row]) -> Table:
    format_rate = format_percent if context.settings["amount"] else format_money
    columns: Columns = [("Outcome", "outcome", format_label)]
    columns += [("Cell", "cell", format_label)] if context.settings["economics_by"] else []
    columns += ["accounts", ("Expected", "expected_rate", format_rate), ("Realised", "realised_rate", format_rate)]
    largest = sorted(rows, key=lambda row: -row["accounts"])[:MAX_ROWS]
    shown = [row | {"outcome": _format_outcome(row["is_bad"])} for row in rows if row in largest]
    note = join_text("A loss is negative.", format_truncation(MAX_ROWS, len(rows), "rows", "economics"))
    title = "Over the amount lent" if context.settings["amount"] else "Per loan"
    return Table(title, columns, shown, note, is_half_width=True)


def _format_outcome(is_bad: bool) -> str:
    return "Bads" if is_bad else "Goods"

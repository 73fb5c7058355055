"""The book's ledger: `raw.ledger` and `raw.ledger_loans`, and how well they cover the book."""

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.columns import find_typed_column
from cutline.dataset.ledger import STATE_THRESHOLDS, open_ledger
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.ingest.sources import Source
from cutline.runner.expressions import qualify_column
from cutline.settings.schema import Settings

# A first row may follow the first instalment. A later one means that the ledger starts after the loan.
MAX_FIRST_MONTH_ON_BOOK = 2


def load_repayments(
    connection: duckdb.DuckDBPyConnection, source: Source, settings: Settings, schema: InputSchema
) -> list[Notice]:
    assert settings.repayments and settings.id
    id_column = find_typed_column(settings.id, schema, "id", "text")
    date = qualify_column(find_typed_column(settings.date, schema, "date", "date")) if settings.date else "null"
    loans = render_query("ledger/book_loans", account_id=qualify_column(id_column), opened_on=date)
    days_past_due = settings.bad_when.days_past_due if settings.bad_when else STATE_THRESHOLDS[-1]
    with open_ledger(connection, source, settings.repayments, id_column, days_past_due) as ledger:
        ledger.match_loans(loans, "raw.ledger", "raw.ledger_loans")
        if not connection.execute("from raw.ledger limit 1").fetchall():
            (examples,) = ledger.engine.run_query("ledger/example_ids", loans=loans)
            raise CutlineError(
                f'No id of {ledger.file_name}, such as "{examples["ledger_id"]}", is in column "{id_column}" of the '
                f'loans, such as "{examples["loan_id"]}". Check `id` in `repayments`. Case and leading zeros count.'
            )
        return ledger.notices


def report_coverage(engine: Engine, settings: Settings) -> list[Notice]:
    """Say which of the book's loans the ledger leaves without an outcome, or labels on partial evidence."""
    months = settings.bad_when.within_months if settings.bad_when else 0
    (row,) = engine.run_query("ledger/book_statistics", within_months=months, max_first_month=MAX_FIRST_MONTH_ON_BOOK)
    notices = []
    if row["early_start_count"]:
        message = (
            f"{row['early_start_count']:,} loans have ledger rows before their date. Arrears in those are ignored."
        )
        notices.append(Notice("ledger_coverage", message))
    if not (bad_when := settings.bad_when):
        message = f"{row['absent_count']:,} loans have no row in the ledger, and are not in `vintages` or `roll_rates`."
        return notices + [Notice("ledger_coverage", message)] * bool(row["absent_count"])

    summary = (
        f"By the ledger, {row['bad_count']:,} loans reached {bad_when.days_past_due} days past due within {months} "
        f"months and are bad, and {row['good_count']:,} are good. {row['young_count']:,} are too young to tell, and "
        f"{row['absent_count']:,} have no rows."
    )
    if not (row["bad_count"] and row["good_count"]):
        raise CutlineError(
            f"bad_when: models need bads and goods. {summary} The oldest has reached month {row['max_age'] or 0} on "
            "book. Shorten `within_months`, or check `days_past_due`."
        )
    notices.append(
        Notice("ledger_labels", summary, "warning" if row["absent_count"] >= 0.2 * row["loan_count"] else "note")
    )
    if row["late_start_count"]:
        message = (
            f"{row['late_start_count']:,} loans count as good although the ledger lacks their first months, in which "
            "they may have been late. Leave out loans from before the ledger starts, with `where`."
        )
        notices.append(Notice("ledger_coverage", message, "warning"))
    if row["vintage_count"] == 1 and row["early_end_count"] and not settings.date:
        message = (
            f"Every loan starts in the same month, and {row['early_end_count']:,} count as good because their rows end "
            "early. If `month` holds months on book, some may only be young: set `date`."
        )
        notices.append(Notice("ledger_coverage", message, "warning"))
    return notices

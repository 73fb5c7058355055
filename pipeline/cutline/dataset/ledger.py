"""Reading of a ledger into each account's monthly history, for the book and for `cutline outcomes` alike."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import duckdb

from cutline.common.errors import CutlineError, QueryError
from cutline.common.identifiers import get_code_column, get_unreadable_column, normalize_name
from cutline.common.notices import Notice
from cutline.common.templates import load_query_template, render_query
from cutline.engines.duckdb import DuckDBEngine
from cutline.engines.tables import Row
from cutline.ingest.dictionary import DictionaryTable, open_dictionary_table
from cutline.ingest.schema import ColumnRoles, LoadResult
from cutline.ingest.sources import Source
from cutline.runner.expressions import bind_expression, list_columns
from cutline.settings.ledger import LedgerLayout

BLOCK_MONTHS = 60  # as `months_per_block` in sql/macros/ledger.sql
STATE_THRESHOLDS = (1, 30, 60, 90)
# Numbers count months if they span at most a century and fill a tenth of that span. Others are dates, such as 201901.
MAX_MONTH_SPAN, MIN_DIGIT_DATE = 1200, 190001
MIN_COMMON_START_SHARE = 0.9

# What the month column holds: dates, numbered calendar months, or each loan's own months on book.
type MonthScale = Literal["date", "number", "month_on_book"]


@dataclass(frozen=True)
class Ledger:
    """Describes the table cutline_read.histories."""

    engine: DuckDBEngine
    file_name: str
    has_dates: bool
    last_month: int  # a date is counted in months from year 0
    days_past_due: int  # the arrears that make a loan bad
    notices: list[Notice]

    def match_loans(self, loans: str, blocks_table: str, loans_table: str) -> MonthScale:
        """Create ledger/loan_blocks and ledger/loans for the query `loans`."""
        self.engine.create_relation(blocks_table, _render("loan_blocks", loans=loans))
        scale: MonthScale = "date"
        if not self.has_dates:
            share = _fetch_row(self.engine, "common_start", blocks=blocks_table)["share"] or 0
            scale = "month_on_book" if share >= MIN_COMMON_START_SHARE else "number"
        parameters = {"scale": scale, "days_past_due": self.days_past_due, "last_month": self.last_month}
        self.engine.create_relation(loans_table, _render("loans", blocks=blocks_table, **parameters))
        return scale


@contextmanager
def open_ledger(
    connection: duckdb.DuckDBPyConnection, source: Source, layout: LedgerLayout, id_column: str, days_past_due: int
) -> Iterator[Ledger]:
    """`id_column` applies unless `layout` names one."""
    engine, thresholds = DuckDBEngine(connection), sorted({*STATE_THRESHOLDS, days_past_due})
    inputs = [layout.month, *list_columns(layout.days_past_due, "repayments.days_past_due")]
    names = list({normalize_name(name): name for name in reversed(inputs)}.values())[::-1]
    with open_dictionary_table(connection, source, layout, layout.id or id_column, names) as table:
        loaded = _parse_cells(engine, table, layout, names)
        has_dates = _create_codes(engine, layout, loaded, thresholds)
        statistics = _check_codes(engine, table, layout, names)
        engine.create_relation("cutline_read.histories", _render("histories", table=table, thresholds=thresholds))
        _check_histories(engine, table, has_dates)
        yield Ledger(engine, table.file_name, has_dates, statistics["last_month"], days_past_due, table.notices)


def _parse_cells(engine: DuckDBEngine, table: DictionaryTable, layout: LedgerLayout, names: list[str]) -> LoadResult:
    """Parse the month column as numbers if they can count months, and otherwise as dates."""
    try:
        loaded = table.parse_cells(ColumnRoles(used=names))
        if (month_type := loaded.schema.types[layout.month]) == "date":
            return loaded
        if month_type == "number" and not (layout.date_epoch or layout.date_order):
            row = _fetch_row(engine, "month_range", column=layout.month)
            first, last = row["first_value"] or 0, row["last_value"] or 0
            if last < MIN_DIGIT_DATE and last - first <= min(MAX_MONTH_SPAN, 10 * row["value_count"] + 12):
                return loaded
        return table.parse_cells(ColumnRoles(dates=[layout.month], used=names))
    except CutlineError as error:
        raise CutlineError(f"{table.file_name}: {error} Its reading settings go inside `repayments`.") from error


def _create_codes(engine: DuckDBEngine, layout: LedgerLayout, loaded: LoadResult, thresholds: list[int]) -> bool:
    """Create cutline_read.codes, and return whether the months are dates."""
    schema, text = loaded.schema, layout.days_past_due
    parameters = {
        "column": layout.month,
        "has_dates": schema.types[layout.month] == "date",
        "days_past_due": bind_expression(text, "repayments.days_past_due", schema),
        "markers": [get_unreadable_column(name) for name in loaded.unreadable_columns],
        "code_columns": [get_code_column(column.name) for column in schema.columns if column.letter_codes],
    }
    try:
        engine.create_relation("cutline_read.codes", _render("codes", thresholds=thresholds, **parameters))
    except QueryError as error:
        raise CutlineError(
            f"repayments.days_past_due: `{text}` is not a number. {error.first_line}\n"
            "Give each status its days, as in: case status when 'Current' then 0 when 'Late' then 30 else 90 end"
        ) from error
    return bool(parameters["has_dates"])


def _check_codes(engine: DuckDBEngine, table: DictionaryTable, layout: LedgerLayout, names: list[str]) -> Row:
    statistics = _fetch_row(engine, "code_statistics")
    problems = {
        "month": (f'column "{layout.month}" is not a date or a whole number', "Correct or remove those rows."),
        "days_past_due": (
            f"`{layout.days_past_due}` is not a number",
            "Correct those rows or, where an empty cell means up to date, use coalesce(dpd, 0) or the like.",
        ),
    }
    for column, (problem, fix) in problems.items():
        if statistics[f"has_invalid_{column}"]:
            row = _fetch_row(engine, "invalid_rows", table=table, column=column)
            cells = ", ".join(f'{name} "{row[cell]}"' for name, cell in zip(names, table.cells, strict=True))
            raise CutlineError(
                f"{table.file_name}: {problem} in {row['row_count']:,} rows, such as that of account "
                f'"{row["account_id"]}" with {cells}. {fix}'
            )
    return statistics


def _check_histories(engine: DuckDBEngine, table: DictionaryTable, has_dates: bool) -> None:
    statistics = _fetch_row(engine, "history_statistics")
    if count := statistics["missing_id_count"]:
        raise CutlineError(f"{table.file_name}: the id is empty in {count:,} rows. Correct or remove them.")
    conflict = _render("conflict", table=table, has_dates=has_dates)
    for row in engine.fetch_rows(conflict) if statistics["repeated_count"] else ():
        month = row["calendar_month"]
        raise CutlineError(
            f'{table.file_name}: account "{row["account_id"]}" has rows with {row["min_days"]:g} and '
            f"{row['max_days']:g} days past due in month {f'{month:%Y-%m}' if isinstance(month, dt.date) else month}. "
            f"Keep one row per account and month. Months whose rows disagree: {row['conflict_count']:,}."
        )


def _render(name: str, /, **parameters: Any) -> str:
    macros = load_query_template("ledger/macros").module
    return render_query(f"ledger/{name}", macros=macros, block_months=BLOCK_MONTHS, **parameters)


def _fetch_row(engine: DuckDBEngine, name: str, /, **parameters: Any) -> Row:
    (row,) = engine.fetch_rows(_render(name, **parameters))
    return row

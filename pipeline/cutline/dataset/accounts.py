"""`raw.book`: the rows that `where` keeps, each with its id, outcome, weight, date and split."""

from collections.abc import Sequence
from dataclasses import dataclass

from cutline.common.errors import CutlineError, QueryError
from cutline.common.identifiers import ROW_COLUMN, find_column, normalize_name
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.borrowers import BorrowerKey, check_validation_copies, find_borrower_key, report_borrowers
from cutline.dataset.columns import find_typed_column
from cutline.dataset.labels import bind_declined, count_statuses, count_values, format_counts, label_book
from cutline.dataset.open_vintages import find_open_vintages
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import InputSchema, LoadResult
from cutline.runner.expressions import bind_expression, qualify_column
from cutline.settings.schema import Settings
lazy from cutline.dataset.repayments import report_coverage

MAX_SPLITS = 10
# By setting: what is wrong with a row that dataset/split_statistics counts as invalid, and the fix.
_INVALID_ROWS = {
    "id": ("is empty", "Give every loan an id, or remove `id`."),
    "weight": ("is empty or negative", "Give every loan a weight."),
    "split_column": ("is empty", "Label them, or leave them out with `where`."),
    "date": ("is empty", "`test_from` needs every date."),
}


@dataclass(frozen=True)
class Book:
    splits: dict[str, Row]  # the rows of dataset/split_statistics
    borrower: BorrowerKey | None
    notices: list[Notice]

    @property
    def train_bad_rate(self) -> float:
        train = self.splits["train"]
        return train["bads"] / (train["bads"] + train["goods"])

    @property
    def account_count(self) -> int:
        return sum(split["account_count"] for split in self.splits.values())

    @property
    def comparison_split(self) -> str:
        return "validation" if self.count_known("validation") else "train"

    @property
    def headline_split(self) -> str:
        return "test" if self.count_known("test") else self.comparison_split

    def count_known(self, split: str) -> int:
        """Count the accounts of `split` that have an outcome and a positive weight."""
        return self.splits[split]["known_count"] if split in self.splits else 0


def create_book(engine: Engine, settings: Settings, loaded: LoadResult, is_trained: bool) -> Book:
    """`is_trained` is false if every model is an imported score, which train cannot overfit."""
    schema = loaded.schema
    where, notices = _bind_filter(engine, settings.where, schema, sum(loaded.row_counts))
    where += f" and not {bind_declined(engine, settings, schema)}" if settings.declined else ""
    is_bad, may_be_open, label_notices = _bind_outcome(engine, settings, loaded, where)

    if settings.validation_data and is_trained:
        check_validation_copies(engine, settings, loaded)
    borrower = find_borrower_key(engine, settings, loaded, where)

    def bind_column(setting: str, default: str, *allowed_types: str) -> str:
        name = getattr(settings, setting)
        return qualify_column(find_typed_column(name, schema, setting, *allowed_types)) if name else default

    labels = {"is_bad": is_bad, "where": where, "weight": bind_column("weight", "1", "number")}
    labels["loan_date"] = bind_column("date", "null", "date")
    vintages = engine.run_query("dataset/vintage_outcomes", **labels) if settings.date and may_be_open else []
    open_vintages = find_open_vintages(vintages, settings)
    notices += [open_vintages.notice] if open_vintages else []
    select = render_query(
        "dataset/accounts",
        **labels,
        open_from=open_vintages and open_vintages.first_month,
        settings=settings,
        borrower=borrower,
        is_trained=is_trained,
        account_id=bind_column("id", ROW_COLUMN, "text"),
        split_label=_bind_split_label(engine, settings.split_column, schema, where),
        data_row_count=loaded.row_counts[0],
    )
    engine.create_relation("raw.book", select)
    statistics = engine.run_query("dataset/split_statistics")
    _check_rows(engine, settings, statistics, has_borrowers=bool(borrower))
    notices += report_borrowers(engine, borrower, is_detected=not settings.borrower) if borrower else []
    book = Book({row["split"]: row for row in statistics}, borrower, [*label_notices, *notices])
    book.notices.extend(report_coverage(engine, settings) if settings.repayments else [])
    book.notices.extend(_check_splits(book, settings))
    return book


def _bind_outcome(engine: Engine, settings: Settings, loaded: LoadResult, where: str) -> tuple[str, bool, list[Notice]]:
    """Return SQL for `is_bad`, whether a loan may lack an outcome because it has not ended, and notices."""
    if settings.bad_when:
        return render_query("ledger/outcome", table="ledger", within_months=settings.bad_when.within_months), False, []
    if not settings.target:
        raise CutlineError("Say which column holds the outcome, with --target. `cutline init FILE` lists likely ones.")
    target = find_typed_column(settings.target, loaded.schema, "target", "number", "text")
    statuses = count_statuses(engine, "raw.input", target, settings.good, where)
    mapping, notices = label_book(statuses, settings.bad, settings.good)
    return mapping.is_bad_sql, bool(mapping.unmapped) or sum(statuses.counts.values()) < sum(loaded.row_counts), notices


def _bind_filter(engine: Engine, where: str | None, schema: InputSchema, row_count: int) -> tuple[str, list[Notice]]:
    if not where:
        return "true", []
    sql = bind_expression(where, "where", schema)
    try:
        kept_count = sum(count_values(engine, "raw.input", "true", sql).values())
    except QueryError as error:
        raise CutlineError(f"where: `{where}` fails. {error.first_line}") from error
    if not kept_count:
        raise CutlineError(f"where: `{where}` keeps none of the {row_count:,} rows. Relax it.")
    notice = Notice("rows_filtered", f"`where` keeps {kept_count:,} of {row_count:,} rows.")
    return sql, [notice] if kept_count < row_count else []


def _bind_split_label(engine: Engine, split_column: str | None, schema: InputSchema, where: str) -> str:
    if not split_column:
        return "cast(null as varchar)"
    name = find_column(split_column, schema.types, "split_column")
    label = f"cast({qualify_column(name)} as varchar)"
    counts = count_values(engine, "raw.input", label, where)
    if "train" not in (normalize_name(str(value)) for value in counts) or len(counts) > MAX_SPLITS:
        raise CutlineError(
            f'split_column: "{name}" holds {format_counts(counts)}. '
            f"Label rows train and validation; up to {MAX_SPLITS} labels are allowed."
        )
    return label


def _check_rows(engine: Engine, settings: Settings, statistics: Sequence[Row], *, has_borrowers: bool) -> None:
    for setting, (problem, fix) in _INVALID_ROWS.items():
        invalid = [row for row in statistics if row[f"invalid_{setting}_count"]]
        if invalid and (column := getattr(settings, setting)) and (setting != "date" or settings.test_from):
            count = sum(row[f"invalid_{setting}_count"] for row in invalid)
            first_row = min(row[f"invalid_{setting}_row"] for row in invalid)
            raise CutlineError(f'Column "{column}" {problem} in {count:,} rows, first in data row {first_row:,}. {fix}')
    for row in engine.run_query("dataset/duplicate_id", has_borrowers=has_borrowers) if settings.id else ():
        raise CutlineError(
            f'id: column "{settings.id}" is not unique: "{row["account_id"]}" appears {row["row_count"]} times. '
            f"Keep one row per loan{' across both files' * bool(settings.validation_data)}, or remove `id`."
        )


def _check_splits(book: Book, settings: Settings) -> list[Notice]:
    if not book.count_known("train"):
        raise CutlineError("No loan with a known outcome is left for train. Check the split, `test_from` and `where`.")
    has_open_test = "test" in book.splits and any(notice.code == "open_vintages" for notice in book.notices)
    if settings.test_from and not book.count_known("test") and not has_open_test:
        raise CutlineError(f"test_from: no loan from {settings.test_from} on has a known outcome. Use an earlier date.")
    message = "No loan with an outcome is in validation, so models are compared on train, which overstates them."
    return (
        [Notice("no_validation", message, "warning")] if book.comparison_split == "train" and not settings.folds else []
    )

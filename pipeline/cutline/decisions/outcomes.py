"""Recording the outcomes of decided applications. A correction is a new revision, never an update."""

from collections.abc import Sequence
from dataclasses import dataclass

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.labels import count_values
from cutline.decisions.batches import find_batch, list_batches
from cutline.decisions.dates import check_not_stale, list_new_dates
from cutline.decisions.outcome_files import REPORTED_TABLE, OutcomeFile, OutcomeOptions, read_ledger, read_statuses
from cutline.decisions.promotion import get_current_promotion_id, load_promotion
from cutline.engines.duckdb import DuckDBEngine
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.sources import Source
from cutline.runner.expressions import qualify_column
from cutline.settings.project import Options
from cutline.warehouse.history import get_utc_now
from cutline.warehouse.reader import WarehouseReader


@dataclass(frozen=True)
class RecordedOutcomes:
    counts: dict[str, int]  # of ids: bad, good, corrected, unchanged, unknown and unmatched
    batches: list[str]  # those that have an id in the file
    notices: list[Notice]
    is_changed: bool  # whether an outcome or a batch's date was appended


def record_outcomes(
    reader: WarehouseReader, engine: Engine, source: Source, given: OutcomeOptions, options: Options
) -> RecordedOutcomes:
    batches = _list_candidate_batches(reader, given.batch)
    for name in ("matched", "reported", "statuses") if isinstance(engine, DuckDBEngine) else ():
        reader.connection.execute(f"drop table if exists cutline_work.{name}")  # of an earlier file
    file = _read_file(reader, engine, source, batches, given, options)
    # A ledger that lacks a loan's earlier months does not show the arrears that made it bad.
    matches = render_query("decisions/match_outcomes", batches=batches, keeps_bads=file.is_ledger and not given.force)
    engine.create_relation("cutline_work.matched", matches)
    counts = _count_matches(engine, batches)

    now, matched = get_utc_now(), engine.run_query("decisions/matched_batches", is_ledger=file.is_ledger)
    for batch in matched:
        as_of = min(filter(None, [given.as_of, batch["ledger_end"]]), default=None)
        batch |= {"as_of": as_of or now.date(), "is_dated": bool(as_of), "is_ledger": file.is_ledger}
    if not given.force:
        check_not_stale(matched)
    as_of = given.as_of or (None if file.is_ledger else now.date())
    select = render_query("decisions/new_outcomes", recorded_at=now, as_of=as_of, is_ledger=file.is_ledger)
    engine.append_query("history.outcomes", select)
    dates, number = list_new_dates(matched), reader.get_last_id("history.outcome_dates", "sequence_number") + 1
    engine.append_rows("history.outcome_dates", (batch | {"sequence_number": number} for batch in dates))

    notices = file.notices
    if file.has_cash and (count := sum(batch["no_cash_count"] for batch in matched)):
        message = f"{count:,} ended loans have no readable cash, so their profit rests on `gain` and `loss`."
        notices = [*notices, Notice("cash_missing", message)]
    is_changed = bool(dates) or any(batch["changed_count"] for batch in matched)
    return RecordedOutcomes(counts, [batch["batch"] for batch in matched], notices, is_changed)


def _read_file(
    reader: WarehouseReader, engine: Engine, source: Source, batches: list[Row], given: OutcomeOptions, options: Options
) -> OutcomeFile:
    promotion = load_promotion(reader, batches[0]["promotion_id"] if given.batch else get_current_promotion_id(reader))
    if given.target or not promotion.bad_when:
        return read_statuses(engine, source, promotion, batches[-1]["id_column"], given, options)
    if not isinstance(engine, DuckDBEngine):
        raise CutlineError("Spark does not read a ledger for `bad_when`. Give a file of statuses, with --target.")
    return read_ledger(reader.connection, source, promotion, batches, given, options)


def _list_candidate_batches(reader: WarehouseReader, name: str | None) -> list[Row]:
    batches = list_batches(reader).values()
    if not batches:
        raise CutlineError("No batch has been scored, so there is no application to match. Run `cutline score` first.")
    if name is not None:
        return [find_batch(reader, name)]
    if batches_with_ids := [batch for batch in batches if batch["id_column"]]:
        return batches_with_ids
    raise CutlineError("The applications have no ids, only row numbers, which recur in every batch. Pass --batch.")


def _count_matches(engine: Engine, batches: Sequence[Row]) -> dict[str, int]:
    """Return the ids by effect. Raise if none matches, or if an id's outcome or application is ambiguous."""
    (counts,) = engine.run_query("decisions/outcome_counts")
    if conflicting_id := counts.pop("conflicting_id"):
        raise CutlineError(
            f'Id "{conflicting_id}" has statuses that disagree, or cash that does. Keep one row per loan.'
        )
    if sum(counts.values()) == counts["unmatched"]:
        examples = list(count_values(engine, REPORTED_TABLE, qualify_column("account_id"), "true"))[:3]
        raise CutlineError(
            f"None of the file's ids ({format_list(examples) or 'it has none'}) is in a batch that was scored. "
            "Check the id column, and --batch if the applications had no ids."
        )
    for row in engine.run_query("decisions/ambiguous_outcome"):
        names = format_list(batch["batch"] for batch in batches if batch["batch_number"] in row["batch_numbers"])
        raise CutlineError(
            f'account_id "{row["account_id"]}" has decision "{row["decision"]}" in batches {names}; pass --batch.'
        )
    return counts

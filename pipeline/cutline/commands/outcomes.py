"""`cutline outcomes`: record the outcomes of decided applications."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cutline.commands.recording import open_recording
from cutline.common.formatting import format_list
from cutline.common.notices import format_notice
from cutline.decisions.outcome_files import OutcomeOptions
from cutline.decisions.outcomes import record_outcomes
from cutline.ingest.sources import Source
from cutline.settings.project import Options, validate_settings
from cutline.warehouse.reader import Row

# The other alerts were known when the batch was scored.
_OUTCOME_ALERTS = ("bad_rate_ratio", "auc_drop")
_POOLED = "(pooled)"


@dataclass(frozen=True)
class OutcomeResult:
    counts: dict[str, int]  # of ids: bad, good, corrected, unchanged, unknown and unmatched
    batches: list[Row]  # of the view `batches`, for those that have an id in the file
    alerts: list[Row]
    notices: list[str]
    new_alerts: list[Row]  # those of `alerts` that this file raised


def load_outcomes(directory: Path, source: Source, given: Options, read_options: Options) -> OutcomeResult:
    options = validate_settings(OutcomeOptions, given)
    with open_recording(directory) as recording:
        earlier_keys = set(map(_get_alert_key, recording.reader.fetch_relation("alerts")))
        recorded = record_outcomes(recording.reader, recording.engine, source, options, read_options)
        if recorded.is_changed:
            recording.publish_history()
        batches, alerts = (
            recording.fetch_batch_rows("batches", recorded.batches),
            recording.reader.fetch_relation("alerts"),
        )
    alerts = [row for row in alerts if row["alert"] in _OUTCOME_ALERTS]
    alerts = [row for row in alerts if row["batch"] in recorded.batches or row["variable"] == _POOLED]
    notices = [format_notice(notice.message, notice.formatted_values) for notice in recorded.notices]
    notices += _explain_lifetime_forecast(batches)
    new_alerts = [row for row in alerts if _get_alert_key(row) not in earlier_keys]
    return OutcomeResult(recorded.counts, batches, alerts, notices, new_alerts)


def _explain_lifetime_forecast(batches: list[Row]) -> Iterator[str]:
    """Say why young batches face their lifetime forecast, which hides trouble until late."""
    young = [row for row in batches if row["applied_on"] and row["bad_rate"] is None and not row["is_judged_by_age"]]
    if misdated := [row["batch"] for row in young if row["applied_on"] > row["outcomes_as_of"]]:
        yield (
            f"{format_list(misdated)} is dated after these outcomes, so its age is unknown. "
            "Date a batch that is scored late with `cutline score --date`."
        )
    elif young:
        yield "To judge a young batch by its age, set `outcome_months` or `repayments`."


def _get_alert_key(alert: Row) -> tuple[str | None, ...]:
    """The pooled alert moves to each new batch, and is still the same alert."""
    return None if alert["variable"] == _POOLED else alert["batch"], alert["alert"], alert["variable"]

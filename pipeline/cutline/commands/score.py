"""`cutline score`: decide a batch of applications, and record it."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

from cutline.commands.recording import Recording, open_recording
from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice, format_notice
from cutline.decisions.batches import check_unchanged, decide_batch, list_batches, record_batch, render_output_query
from cutline.decisions.dates import parse_date, parse_date_option
from cutline.decisions.promotion import get_current_promotion_id, load_promotion
from cutline.ingest.sources import Source, get_source_name
from cutline.settings.project import Options
from cutline.warehouse.history import get_utc_now
from cutline.warehouse.reader import Row
lazy from cutline.export.files import get_file_format, write_file


@dataclass(frozen=True)
class ScoreResult:
    is_new: bool  # false if the batch was already recorded
    batch: Row  # of the view `batches`
    alerts: list[Row]
    notices: list[str]


def score_batch(
    directory: Path,
    source: Source,
    name: str,
    id_column: str | None,
    to: Path | None,
    options: Options,
    date: str | dt.date | None = None,
) -> ScoreResult:
    with open_recording(directory, [source] if isinstance(source, Path) else []) as recording:
        if to:
            get_file_format(to)
            recording.outputs.check_target(to)
        name, is_new, notices = record_applications(
            recording, source, name, id_column, options, parse_date_option(date, "--date")
        )
        if to:
            select = recording.engine.localize_query(render_output_query(name))
            write_file(recording.reader.connection, select, to, recording.outputs)
        if is_new:
            recording.publish_history()
        (batch,), alerts = (recording.fetch_batch_rows(view, [name]) for view in ("batches", "alerts"))
    return ScoreResult(is_new, batch, alerts, [format_notice(n.message, n.formatted_values) for n in notices])


def record_applications(
    recording: Recording,
    source: Source,
    name: str,
    id_column: str | None,
    options: Options,
    date: dt.date | None = None,
) -> tuple[str, bool, list[Notice]]:
    """Return the batch's recorded name, whether it is new, and its notices.

    A batch that is already recorded is decided again by its own promotion, only to check that it is the same.
    """
    reader, engine = recording.reader, recording.engine
    if not name.strip():
        raise CutlineError("The batch needs a name, such as --batch 2026-01.")
    batches = list_batches(reader)
    recorded = batches.get(normalize_name(name))
    promotion_id = recorded["promotion_id"] if recorded else get_current_promotion_id(reader)
    promotion = load_promotion(reader, promotion_id)
    id_column = id_column or (recorded["id_column"] if recorded else promotion.id)
    decided = decide_batch(engine, promotion, source, id_column, options, requires_id=True)
    if recorded:
        check_unchanged(engine, recorded)
        return recorded["batch"], False, decided.notices
    row = {
        "batch_number": len(batches) + 1,
        "batch": name.strip(),
        "promotion_id": promotion_id,
        "scored_at": get_utc_now(),
        "file": get_source_name(source),
        "id_column": decided.id_column,
        "applied_on": date or parse_date(name) or get_utc_now().date(),
    }
    record_batch(engine, row, decided, promotion.emergence)
    return name.strip(), True, decided.notices

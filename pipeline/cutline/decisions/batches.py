"""Deciding a batch of applications, and recording it. A recorded decision is never rewritten."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list, suggest_choice
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.decisions.decider import DECIDED_SCHEMA, Decider
from cutline.decisions.promotion import Promotion
from cutline.engines.protocol import BatchRequest, Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.ingest.sources import Source
from cutline.runner.templates import load_decision_macros
from cutline.settings.project import Options, validate_settings
from cutline.settings.reading import ReadOptions
from cutline.warehouse.reader import WarehouseReader

DECIDED_TABLE = "cutline_work.decided"


@dataclass(frozen=True)
class DecidedBatch:
    """Describes the rows in DECIDED_TABLE."""

    id_column: str | None
    bin_counts: list[Row]
    notices: list[Notice]


@contextmanager
def attach_workspace(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Attach `cutline_work` in memory, so that no applicant's data reaches the warehouse file."""
    connection.execute("attach ':memory:' as cutline_work")
    yield
    connection.execute("detach cutline_work")


def build_request(
    promotion: Promotion, options: Options, required: list[str], optional: list[str], retyped: list[ColumnSchema]
) -> BatchRequest:
    """Request the book's schema, except for the `retyped` columns. `options` are the user's reading flags."""
    columns = {normalize_name(column.name): column for column in (*promotion.input_schema.columns, *retyped)}
    schema = promotion.input_schema.model_copy(update={"columns": tuple(columns.values())})
    return BatchRequest(schema, validate_settings(ReadOptions, options), required, optional, promotion.layout_hints)


def describe_ids(names: list[str]) -> list[ColumnSchema]:
    return [ColumnSchema(name=name, type="text", verbatim=True) for name in names]


def find_present_column(schema: InputSchema, names: Collection[str]) -> str | None:
    """Return the schema's spelling of the first of `names` that it has."""
    columns = {normalize_name(name): name for name in schema.types}
    return next((columns[key] for key in map(normalize_name, names) if key in columns), None)


def decide_batch(
    engine: Engine, promotion: Promotion, source: Source, id_column: str | None, options: Options, *, requires_id: bool
) -> DecidedBatch:
    """Parse and decide `source` into DECIDED_TABLE."""
    ids = [id_column] if id_column else []
    optional = [predictor.name for predictor in promotion.clusters.predictors] if promotion.clusters else []
    optional += [*condition.columns for condition in promotion.population]
    optional += [promotion.date] if promotion.date and requires_id else []
    optional = promotion.input_schema.list_inputs(optional)
    inputs = {normalize_name(name) for name in (*promotion.input_columns, *optional)}
    retyped = describe_ids([name for name in ids if normalize_name(name) not in inputs])
    required = [*(ids if requires_id else []), *promotion.input_columns]
    with engine.open_batch(source, build_request(promotion, options, required, [*ids, *optional], retyped)) as batch:
        id_column = find_present_column(batch.schema, ids)
        engine.write_blocks(DECIDED_TABLE, batch.rows, DECIDED_SCHEMA, Decider(promotion, id_column))
    if id_column and requires_id:
        _check_ids(engine, id_column)

    bins, outside = Counter[tuple[str, int]](), Counter[str]()
    for row in engine.run_query("decisions/block_counts"):
        counts = json.loads(row["block_counts"])
        bins.update({(bin_row["variable"], bin_row["bin_number"]): bin_row["weight"] for bin_row in counts["bins"]})
        outside.update(counts["outside"])
    message = "Every loan in training had {}, but {:,} of these applications do not, so the model may not suit them."
    notices = [Notice("outside_population", message.format(*item), "warning") for item in outside.items() if item[1]]
    if unchecked := [condition.text for condition in promotion.population if condition.text not in outside]:
        message = f"The batch lacks the columns to check {format_list(unchecked)}, which every loan in training met."
        notices.append(Notice("outside_population", message, "warning"))
    if not promotion.has_own_economics:
        notices.append(
            Notice("placeholder_economics", "Profit is an illustration, as `gain` or `loss` is a placeholder.")
        )
    bin_counts = [{"variable": name, "bin_number": number, "weight": weight} for (name, number), weight in bins.items()]
    return DecidedBatch(id_column, bin_counts, [*batch.notices, *notices])


def record_batch(engine: Engine, row: Row, decided: DecidedBatch, emergence: Sequence[float]) -> None:
    """Append `row` to history.batches, with the decisions in DECIDED_TABLE."""
    engine.append_rows("history.batches", [row])
    engine.append_rows("history.batch_bins", (bin_row | row for bin_row in decided.bin_counts))
    shares = ({"month_on_book": month, "share": share} for month, share in enumerate(emergence))
    engine.append_rows("history.batch_emergence", (share_row | row for share_row in shares))
    engine.append_query("history.decisions", render_query("decisions/new_decisions", **row, schema=DECIDED_SCHEMA))


def check_unchanged(engine: Engine, recorded: Row) -> None:
    (row,) = engine.run_query("decisions/batch_differences", **recorded)
    if counts := [f"{row[kind]:,} {kind}" for kind in ("new", "absent", "changed") if row[kind]]:
        raise CutlineError(
            f'Batch "{recorded["batch"]}" was decided on {recorded["scored_at"]:%Y-%m-%d}, and these applications '
            f'differ from it: {", ".join(counts)}, such as "{row["example_id"]}". A recorded decision is never '
            "rewritten. Score the new or corrected applications under another batch name."
        )


def render_output_query(batch: str | None) -> str:
    """Return the decisions of a recorded batch or, with None, those in DECIDED_TABLE."""
    return render_query("decisions/batch_output", batch=batch, macros=load_decision_macros())


def list_batches(reader: WarehouseReader) -> dict[str, Row]:
    """Return the rows of history.batches, by normalised name."""
    return {normalize_name(row["batch"]): row for row in reader.fetch_relation("history.batches", "batch_number")}


def find_batch(reader: WarehouseReader, name: str) -> Row:
    batches = list_batches(reader)
    if normalize_name(name) not in batches:
        raise CutlineError(
            f'There is no batch "{name}". {suggest_choice(name, (row["batch"] for row in batches.values()))}'
        )
    return batches[normalize_name(name)]


def _check_ids(engine: Engine, id_column: str) -> None:
    is_unique = engine.has_unique_values(DECIDED_TABLE, "account_id")
    for row in () if is_unique else engine.run_query("decisions/invalid_id"):
        problem = "is empty" if row["account_id"] is None else f'holds "{row["account_id"]}" {row["row_count"]:,} times'
        raise CutlineError(
            f'Column "{id_column}" {problem}, first in data row {row["first_row"]:,}. Give each application its own id.'
        )

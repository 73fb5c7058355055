"""The step of `cutline run` that reads and scores the declined applicants."""

import json
from functools import partial

import numpy as np
import pyarrow as pa

from cutline.common.arrays import from_numpy
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.declines import score_declines
from cutline.dataset.labels import bind_declined
from cutline.decisions.decider import derive_block
from cutline.engines.protocol import BatchRequest
from cutline.ingest.schema import InputSchema, LoadResult, build_arrow_schema
from cutline.ingest.sources import Source
from cutline.runner.expressions import list_bound_columns
from cutline.settings.reading import ReadOptions
from cutline.settings.schema import Settings
from cutline.training.loading import load_model
from cutline.warehouse.state import SqlVariables
from cutline.warehouse.transaction import Transaction


def load_declines(
    transaction: Transaction, settings: Settings, loaded: LoadResult, source: Source | None, variables: SqlVariables
) -> tuple[SqlVariables, list[Notice]]:
    """Write `raw.declines` and its scores, from `source`, or else from the input's rows with a `declined` status."""
    engine, schema = transaction.engine, loaded.schema
    rows = transaction.reader.fetch_relation("raw.models", "position", is_hidden=False)
    models = {row["position"]: load_model(json.loads(row["definition"])) for row in rows}
    if source is None:
        is_declined = bind_declined(engine, settings, schema)
        engine.create_relation("raw.declines", render_query("policy/declined_rows", is_declined=is_declined))
        return score_declines(engine, settings, schema, models, schema.types)

    required = [predictor.name for model in models.values() for predictor in model.predictors]
    required += [*list_bound_columns(sql) for sql in (variables["amount"], variables["gain"], variables["loss"])]
    request = BatchRequest(schema, ReadOptions(), schema.list_inputs(required), schema.list_inputs(schema.types), {})
    arrow_schema = build_arrow_schema(schema.columns, loaded.unreadable_columns)
    with engine.open_batch(source, request) as batch:
        engine.write_blocks("raw.declines", batch.rows, arrow_schema, partial(_align_block, schema, arrow_schema))
    present = [name for name in schema.types if batch.schema.types.keys() >= set(schema.list_inputs([name]))]
    decline_variables, notices = score_declines(engine, settings, schema, models, present)
    return decline_variables, [*batch.notices, *notices]


def _align_block(schema: InputSchema, arrow_schema: pa.Schema, block: pa.RecordBatch) -> pa.Table:
    """Return `block` with the columns of `raw.input`. An absent one is NULL, and an absent marker is false."""
    block = derive_block(schema, block)
    unmarked = from_numpy(np.zeros(len(block), dtype=bool))
    absent = {field.name: unmarked if field.type == pa.bool_() else pa.nulls(len(block)) for field in arrow_schema}
    columns = {name: block[name] if name in block.schema.names else filler for name, filler in absent.items()}
    return pa.table(columns).cast(arrow_schema)

"""The live path from parsed applications to decisions: `score`, `Warehouse.decide` and the replay all use it."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.common.arrays import from_numpy, from_strings, to_numpy
from cutline.common.identifiers import ROW_COLUMN, get_unreadable_column
from cutline.common.templates import render_query
from cutline.dataset.policy_rules import SCORE
from cutline.decisions.drift import PD_COLUMN, count_bins
from cutline.decisions.promotion import Promotion
from cutline.decisions.reasons import explain_decisions
from cutline.engines.tables import get_table_schemas
from cutline.ingest.queries import render_sql
from cutline.ingest.schema import InputSchema
from cutline.ingest.scratch import query_block
from cutline.runner.expressions import BoundExpression
from cutline.runner.templates import load_decision_macros
from cutline.training.predictors import Columns, encode_columns, to_labels

# The columns of history.decisions but its first, and on each block's first row, that block's counts as JSON.
DECIDED_SCHEMA = get_table_schemas()["history.decisions"].remove(0).append(pa.field("block_counts", pa.string()))


@dataclass(frozen=True)
class Decider:
    """Converts a block of parsed applications to DECIDED_SCHEMA. On Spark it runs on the executors."""

    promotion: Promotion
    id_column: str | None = None

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        promotion, clusters = self.promotion, self.promotion.clusters
        block = derive_block(promotion.input_schema, block)
        columns = encode_columns(promotion.model.predictors, block)
        decided = self.decide_block(block, columns)
        cluster = pa.nulls(len(block))
        with np.errstate(all="ignore"):
            reasons = explain_decisions(
                promotion.model, promotion.accepted_effects, promotion.wording, promotion.policy, columns, decided
            )
            if clusters and all(predictor.name in block.schema.names for predictor in clusters.predictors):
                cluster = from_numpy(clusters.assign_clusters(encode_columns(clusters.predictors, block))[0])
        outside = self._get_population(block.schema.names)
        counts = {
            "bins": count_bins(promotion.drift_variables, {**columns, PD_COLUMN: to_numpy(decided["pd"])}),
            "outside": {condition.text: int(to_numpy(decided[column]).sum()) for column, condition in outside.items()},
        }
        padding = pa.nulls(len(block) - 1, pa.string())
        values = dict.fromkeys(("decided_by", "grade", "amount_lent"), pa.nulls(len(block)))
        values |= dict(zip(decided.column_names, decided.columns, strict=True)) | {
            "row_id": block[ROW_COLUMN],
            "account_id": to_labels(block[self.id_column or ROW_COLUMN]),
            "reasons": reasons,
            "cluster": cluster,
            "applied_on": block[promotion.date] if promotion.date in block.schema.names else pa.nulls(len(block)),
            "block_counts": pa.concat_arrays([from_strings([json.dumps(counts)]), padding]),
        }
        return pa.table({name: values[name] for name in DECIDED_SCHEMA.names}).cast(DECIDED_SCHEMA)

    def decide_block(self, block: pa.RecordBatch, columns: Columns) -> pa.Table:
        """Return the pd, score, money, flags and decision of each row. `columns` are the encoded predictors."""
        with np.errstate(all="ignore"):
            pd, score = self.promotion.model.predict(columns)
        # An imported pd may be a percentage, and extreme inputs may overflow.
        pd = np.where((pd >= 0) & (pd <= 1), pd, np.nan)
        score = pd if score is None else score
        scores = from_numpy(score, ~np.isfinite(score))
        scored = block.append_column(PD_COLUMN, from_numpy(pd, np.isnan(pd))).append_column(SCORE, scores)
        decided = query_block(self._render_query(block.schema.names), "applications", scored)
        return decided.append_column("score", scores)

    def _render_query(self, names: Collection[str]) -> str:
        population = self._get_population(names)
        relation = render_query(
            "decisions/parsed_block", promotion=self.promotion, population=population, macros=load_decision_macros()
        )
        marked = [name for name in self.promotion.input_columns if get_unreadable_column(name) in names]
        failures = {condition.text: column for column, condition in population.items()}
        gain, loss = "_cutline_finite_gain", "_cutline_finite_loss"
        return self.promotion.render_decision(f"({relation})", [ROW_COLUMN, *population], marked, gain, loss, failures)

    def _get_population(self, names: Collection[str]) -> dict[str, BoundExpression]:
        """Return the conditions whose columns are all in `names`, by the name of their result column."""
        conditions = (condition for condition in self.promotion.population if set(names).issuperset(condition.columns))
        return {f"_cutline_outside_{index}": condition for index, condition in enumerate(conditions)}


def derive_block(schema: InputSchema, block: pa.RecordBatch) -> pa.RecordBatch:
    """Add each derived column of `schema` whose inputs the parsed `block` has."""
    columns, names = {column.name: column for column in schema.columns}, set(block.schema.names)
    steps = [(d, columns[d.name]) for d in schema.derived if names.issuperset(schema.list_inputs([d.name]))]
    if not steps:
        return block
    derived = query_block(render_sql("derive_block", steps=steps), "parsed", block)
    for name, values in zip(derived.column_names, derived.columns, strict=True):
        block = block.append_column(name, values.combine_chunks())
    return block

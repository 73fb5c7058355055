"""The scores on which the champion is chosen. They are train's, out of fold, so that validation only reports."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cutline.common.arrays import from_numpy, to_numpy
from cutline.common.templates import render_query
from cutline.dataset.features import Features
from cutline.engines.protocol import Engine
from cutline.engines.tables import get_table_schemas
from cutline.settings.project import Project
from cutline.training.cross_validation import can_overfit, cross_validate
from cutline.training.folds import FOLD_COUNT
from cutline.training.predictors import Array, FloatArray
from cutline.training.trainer import TrainingResult
from cutline.warehouse.state import SqlVariables

MAX_SELECTION_ROWS = 300_000


@dataclass(frozen=True)
class FoldScorer:
    """Converts a block of row ids to rows of `raw.fold_scores`."""

    row_ids: Array  # sorted
    pds: dict[int, FloatArray]  # by model position, in the order of `row_ids`
    schema: pa.Schema

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        _, index, _ = np.intersect1d(self.row_ids, to_numpy(block["row_id"]), assume_unique=True, return_indices=True)
        positions, row_ids = np.repeat(list(self.pds), len(index)), np.tile(self.row_ids[index], len(self.pds))
        pds = np.concatenate([values[index] for values in self.pds.values()])
        return pa.Table.from_arrays([*map(from_numpy, (positions, row_ids, pds))], schema=self.schema)


def replace_train_scores(
    project: Project, features: Features, training: TrainingResult, fold_count: int
) -> TrainingResult:
    """Return `training` with out-of-fold scores for every model, and without the selection paths, which have none."""
    scores = cross_validate(features.sample, project.recipes, features.by_model, training.fitted, fold_count)
    refitted = {n: replace(training.fitted[n], train_pd=pd, train_score=score) for n, (pd, score) in scores.items()}
    return TrainingResult(training.fitted | refitted)


def write_selection_scores(
    engine: Engine, project: Project, features: Features, training: TrainingResult
) -> SqlVariables:
    """Write `raw.fold_scores` if some model needs them, and return the variables of int_selection."""
    settings, sample = project.settings, features.sample
    # Where the user made the split, an imported score may have been fitted on train, and cannot be refitted.
    has_imported = any(recipe.kind == "imported" for recipe in project.recipes)
    may_have_seen_train = has_imported and (settings.split_column or settings.validation_data)
    if len(project.recipes) == 1 or settings.folds or may_have_seen_train:
        return {}
    scores = {}
    if can_overfit(sample):
        scores = cross_validate(sample, project.recipes, features.by_model, training.fitted, FOLD_COUNT)
    max_draw = float(sample.draw[:MAX_SELECTION_ROWS][-1])
    if scores:
        order, schema = np.argsort(features.row_ids), get_table_schemas()["raw.fold_scores"]
        pds = {training.positions[name]: pd[order] for name, (pd, _) in scores.items()}
        scorer = FoldScorer(features.row_ids[order].astype(np.int64), pds, schema)
        # Unlike `write_table`, this keeps the accounts in the lake on Spark.
        engine.write_blocks(
            "raw.fold_scores", render_query("dataset/selection_rows", max_draw=max_draw), schema, scorer
        )
    return {"selection_max_draw": max_draw, "has_fold_scores": bool(scores)}

"""Scoring and clustering of the whole book, block by block."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.common.arrays import from_numpy, to_numpy
from cutline.common.errors import CutlineError
from cutline.common.identifiers import ROW_COLUMN
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.accounts import Book
from cutline.dataset.features import Features
from cutline.dataset.flag_inputs import mask_codes_sql
from cutline.engines.protocol import Engine
from cutline.engines.tables import get_table_schemas
from cutline.training.clustering.model import ClusterModel
from cutline.training.imported import ImportedModel
from cutline.training.model import PD_DECIMALS, Model
from cutline.training.predictors import Array, FloatArray, Predictor, encode_columns
from cutline.training.trainer import TrainingResult
from cutline.warehouse.state import SqlVariables

# Up to this many accounts, each segment's curve is exact.
LARGE_BOOK_ROWS = 200_000
# With more scores than this, hidden models keep fewer decimals, and choose their cut-offs on a sample of train.
MAX_EXACT_HIDDEN_SCORES = 1_000_000
HIDDEN_DECIMALS, HIDDEN_TRAIN_ROWS = 4, 30_000


@dataclass(frozen=True)
class BookScorer:
    """Converts a block of accounts to rows of `raw.scores`."""

    visible: dict[str, Model]
    # By model: sorted row ids, their pds, and their scores if the model has a scale.
    out_of_fold: dict[str, tuple[Array, FloatArray, FloatArray | None]]
    positions: dict[str, int]
    schema: pa.Schema

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        predictors = _list_predictors(self.visible.values())
        columns, row_ids, tables = encode_columns(predictors, block), to_numpy(block[ROW_COLUMN]), []
        levels = {predictor.name: predictor.levels for predictor in predictors}
        for name, model in self.visible.items():
            # A loaded card has its own categories.
            recoded = encode_columns((p for p in model.predictors if p.levels != levels[p.name]), block)
            pd, score = model.predict({**columns, **recoded})
            if name in self.out_of_fold:
                train_ids, train_pd, train_score = self.out_of_fold[name]
                index = np.searchsorted(train_ids, row_ids).clip(max=len(train_ids) - 1)
                pd = np.where(is_train := train_ids[index] == row_ids, train_pd[index], pd)
                if score is not None and train_score is not None:
                    score = np.where(is_train, train_score[index], score)
            tables.append(self._build_rows(name, row_ids, pd, score))
        return pa.concat_tables(tables)

    def _build_rows(self, model: str, row_ids: Array, pd: FloatArray, score: FloatArray | None) -> pa.Table:
        scores = pa.nulls(len(pd), pa.float64()) if score is None else from_numpy(score, np.isnan(score))
        positions = np.full(len(pd), self.positions[model])
        return pa.Table.from_arrays([*map(from_numpy, (positions, row_ids, pd)), scores], schema=self.schema)


@dataclass(frozen=True)
class PathScorer:
    """Converts a block of accounts to rows of `raw.path_scores`: each hidden model's pd, in units of 1 / `scale`."""

    models: dict[int, Model]  # by position
    scale: int

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({"row_id": pa.int64()} | {f"units_{position}": pa.int32() for position in self.models})

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        columns = encode_columns(_list_predictors(self.models.values()), block)
        units = (np.rint(model.predict(columns)[0] * self.scale).astype(np.int32) for model in self.models.values())
        return pa.Table.from_arrays([block[ROW_COLUMN], *map(from_numpy, units)], schema=self.schema)


@dataclass(frozen=True)
class ClusterAssigner:
    """Converts a block of accounts to rows of `raw.account_clusters`."""

    model: ClusterModel
    schema: pa.Schema

    def __call__(self, block: pa.RecordBatch) -> pa.Table:
        results = self.model.assign_clusters(encode_columns(self.model.predictors, block))
        columns = [pa.nulls(len(block)) if values is None else from_numpy(values) for values in results]
        return pa.Table.from_arrays([block[ROW_COLUMN], *columns], names=self.schema.names).cast(self.schema)


def write_scores(engine: Engine, training: TrainingResult, features: Features) -> None:
    out_of_fold = {}
    for name, result in training.fitted.items():
        if result.train_pd is not None:
            row_ids = features.row_ids[: len(result.train_pd)].astype(np.int64)
            order = np.argsort(row_ids)
            score = None if result.train_score is None else result.train_score[order]
            out_of_fold[name] = (row_ids[order], result.train_pd[order], score)
    schema = get_table_schemas()["raw.scores"]
    visible = {name: result.model for name, result in training.fitted.items()}
    scorer = BookScorer(visible, out_of_fold, training.positions, schema)
    engine.write_blocks("raw.scores", _select_accounts(_list_predictors(visible.values())), schema, scorer)


def write_path_scores(engine: Engine, training: TrainingResult, features: Features, book: Book) -> SqlVariables:
    """Score the hidden models, and return the SQL variables that describe `raw.path_scores`."""
    models = {training.positions[name]: model for name, model in training.hidden.items()}
    is_large = book.account_count * len(models) > MAX_EXACT_HIDDEN_SCORES
    scorer = PathScorer(models, 10 ** (HIDDEN_DECIMALS if is_large else PD_DECIMALS))
    if models:
        is_sampled = is_large and len(features.sample) > HIDDEN_TRAIN_ROWS
        max_draw = features.sample.draw[HIDDEN_TRAIN_ROWS - 1] if is_sampled else 1.0
        select = _select_accounts(_list_predictors(models.values()), split=book.comparison_split, max_draw=max_draw)
        engine.write_blocks("raw.path_scores", select, scorer.schema, scorer)
    return {"path_positions": list(models), "path_scale": scorer.scale}


def write_clusters(engine: Engine, model: ClusterModel | None) -> None:
    relation = "raw.account_clusters"
    if model is None:
        return engine.write_rows(relation, [])
    schema = get_table_schemas()[relation]
    engine.write_blocks(relation, _select_accounts(model.predictors), schema, ClusterAssigner(model, schema))


def check_imported_scores(engine: Engine, training: TrainingResult) -> list[Notice]:
    """Check the range of each imported score over the whole book, and count the accounts that lack it."""
    notices = []
    for name, result in training.fitted.items():
        if not isinstance(model := result.model, ImportedModel):
            continue
        column = model.predictors[0].name
        (row,) = engine.run_query("dataset/column_range", column=column, ordinary=mask_codes_sql(model.predictors[0]))
        if model.slope is None and not 0 <= row["min_value"] <= row["max_value"] <= 1:
            raise CutlineError(
                f'Model {name}: "{column}" runs from {row["min_value"]:g} to {row["max_value"]:g}, but a pd runs from '
                "0 to 1. Divide a percentage by 100, or set scale: higher_is_riskier."
            )
        if row["null_count"]:
            message = (
                f'{row["null_count"]:,} accounts have no "{column}". Model {name} gives them their train bad rate, '
                f"{model.missing_pd:.1%}."
            )
            notices.append(Notice("imported_score_missing", message, model=name, columns=(column,)))
    return notices


def _list_predictors(models: Iterable[Model]) -> list[Predictor]:
    return list({predictor.name: predictor for model in models for predictor in model.predictors}.values())


def _select_accounts(predictors: Iterable[Predictor], split: str | None = None, max_draw: float = 1.0) -> str:
    columns = [*predictor.input_columns for predictor in predictors]
    return render_query("dataset/scoring_input", columns=columns, split=split, max_draw=max_draw)

"""`kind: boosting`: a sum of trees, stored as plain arrays."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from cutline.training.challenger.preprocessing import Encoder, get_column_slices, iterate_blocks
from cutline.training.challenger.trees import Tree, TreeEnsemble
from cutline.training.model import PD_DECIMALS, Model, sigmoid
from cutline.training.predictors import Array, Columns, FloatArray

# Node values are whole numbers of these units per log-odds, so that their sum is exact in any order, in SQL too.
UNITS_PER_LOG_ODDS = 100_000


class BoostingModel(Model):
    """A split node's value is the mean of its leaves over train, and the trees' output is the log-odds of bad."""

    kind: Literal["boosting"] = "boosting"
    encoders: dict[str, Encoder]
    ensemble: TreeEnsemble

    def predict(self, columns: Columns) -> tuple[FloatArray, None]:
        blocks = (self.ensemble.compute_output(inputs) for _, inputs in iterate_blocks(self.encoders, columns))
        return sigmoid(np.concatenate([[], *blocks])).round(PD_DECIMALS), None

    def compute_effects(self, columns: Columns) -> dict[str, FloatArray]:
        """Credit each change of value on a row's paths to the split's predictor. The effects sum to the log-odds."""
        effects = np.zeros((len(next(iter(columns.values()))), len(self.encoders)))
        for block, inputs in iterate_blocks(self.encoders, columns):
            for table, leaves in zip(self._path_effects, self.ensemble.find_leaves(inputs), strict=True):
                effects[block] += table.take(leaves, axis=0)
        return dict(zip(self.encoders, effects.T / self.ensemble.divisor, strict=True))

    def list_thresholds(self, name: str) -> list[float]:
        """Return the distinct numbers at which trees split a numeric predictor, those of the first trees first."""
        feature = get_column_slices(self.encoders, self._empty_columns)[name].start
        splits = ((tree, (tree.features == feature) & tree.is_split) for tree in self.ensemble.trees)
        return list(dict.fromkeys([*tree.thresholds[is_split].tolist() for tree, is_split in splits]))

    @property
    def _empty_columns(self) -> Columns:
        return {p.name: np.zeros(0, dtype=float if p.type == "number" else np.int32) for p in self.predictors}

    @property
    def split_features(self) -> list[int]:
        splits = (tree.features[tree.is_split].tolist() for tree in self.ensemble.trees)
        return sorted({*features for features in splits})

    @cached_property
    def _path_effects(self) -> list[FloatArray]:
        """By tree: a row for each leaf from left to right, and a column for each predictor."""
        slices = get_column_slices(self.encoders, self._empty_columns).values()
        predictor_of_feature = np.repeat(np.arange(len(slices)), [item.stop - item.start for item in slices])
        return [
            np.array([*_walk_paths(tree, predictor_of_feature[tree.features], 0, np.zeros(len(slices)))])
            for tree in self.ensemble.trees
        ]


def _walk_paths(tree: Tree, predictor_of_node: Array, node: int, effects: Array) -> Iterator[Array]:
    if tree.children[node, 0] == node:
        yield effects
        return
    for child in tree.children[node].tolist():
        child_effects = effects.copy()
        child_effects[predictor_of_node[node]] += tree.values[child] - tree.values[node]
        yield from _walk_paths(tree, predictor_of_node, child, child_effects)

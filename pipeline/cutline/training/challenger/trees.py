"""Decision tree ensembles as plain arrays, evaluated with NumPy."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from cutline.training.challenger.serialization import StoredArray
from cutline.training.predictors import Array, FloatArray, StoredModel

MAX_BITMASK_LEAVES = 64
MAX_BITMASK_TABLE_SIZE = 4_000_000
# The bitmasks of one block of rows stay in the CPU cache.
BITMASK_BLOCK_SIZE = 80_000
MAX_LINEAR_SEARCH_EDGES = 32
TRAVERSAL_BLOCK_SIZE = 32_768
STEPS_PER_COMPACTION = 4


class Tree(StoredModel):
    """Arrays are indexed by node, and the root is node 0. A row goes left if its feature is at most the threshold."""

    features: StoredArray
    thresholds: StoredArray
    missing_goes_left: StoredArray
    children: StoredArray  # left and right; both children of a leaf are the leaf itself
    values: StoredArray

    @property
    def is_split(self) -> Array:
        return self.children[:, 0] != self.children[:, 1]


class TreeEnsemble(StoredModel):
    """The output is (`baseline` + the sum of the leaf values) / `divisor`."""

    type: Literal["trees"] = "trees"
    trees: tuple[Tree, ...]
    input_dtype: Literal["float32", "float64"]  # inputs are rounded to this before they are compared
    is_probability: bool
    baseline: float = 0.0
    divisor: float = 1.0

    def compute_output(self, inputs: Array) -> FloatArray:
        total = np.full(len(inputs), self.baseline)
        # Trees are added one at a time, so that rounding does not depend on the number of rows.
        for values in self._evaluator.find_leaf_values(inputs.T.astype(self.input_dtype, order="C", copy=False)):
            total += values
        return total / self.divisor

    def find_leaves(self, inputs: Array) -> Array:
        """Return, by tree and row, the leaf's number from left to right."""
        return self._bitmasks.find_leaves(inputs.T.astype(self.input_dtype, order="C", copy=False))

    @cached_property
    def _bitmasks(self) -> _BitmaskEvaluator:
        return _BitmaskEvaluator(self.trees, max(len(tree.values) // 2 + 1 for tree in self.trees))

    @cached_property
    def _evaluator(self) -> _BitmaskEvaluator | _TraversalEvaluator:
        leaf_counts = [len(tree.values) // 2 + 1 for tree in self.trees]
        if max(leaf_counts) <= MAX_BITMASK_LEAVES and sum(leaf_counts) * len(self.trees) <= MAX_BITMASK_TABLE_SIZE:
            return self._bitmasks
        return _TraversalEvaluator(self.trees)


class _BitmaskEvaluator:
    """QuickScorer: a split that sends a row right clears the bits of its left leaves. The lowest bit left is the exit.

    Each feature has a table of bitmasks, with a column per tree, a row per interval between thresholds and one for NaN.
    """

    def __init__(self, trees: tuple[Tree, ...], max_leaf_count: int) -> None:
        self._dtype = np.min_scalar_type(2**max_leaf_count - 1)
        leaf_values = np.zeros((len(trees), max_leaf_count))
        splits = defaultdict(list)

        def add_subtree(tree_index: int, node: int, first_leaf: int) -> int:
            """Number the leaves from left to right, and return the next unused number."""
            tree = trees[tree_index]
            left, right = tree.children[node].tolist()
            if left == node:
                leaf_values[tree_index, first_leaf] = tree.values[node]
                return first_leaf + 1
            next_leaf = add_subtree(tree_index, left, first_leaf)
            split = (tree.thresholds[node], tree.missing_goes_left[node], tree_index, 2**next_leaf - 2**first_leaf)
            splits[int(tree.features[node])].append(split)
            return add_subtree(tree_index, right, next_leaf)

        for tree_index in range(len(trees)):
            add_subtree(tree_index, 0, 0)
        self._leaf_values, self._tables = leaf_values, []
        for feature, feature_splits in splits.items():
            thresholds, missing_goes_left, tree_indices, left_leaves = zip(*feature_splits, strict=True)
            edges, ranks = np.unique([*thresholds, np.inf], return_inverse=True)
            masks, indices = ~np.array(left_leaves, self._dtype), np.array(tree_indices)
            table = ~np.zeros((len(edges) + 1, len(trees)), self._dtype)
            np.bitwise_and.at(table, (ranks[:-1] + 1, indices), masks)
            table = np.bitwise_and.accumulate(table)
            table[-1], goes_right = table[0], ~np.array(missing_goes_left)
            np.bitwise_and.at(table[-1], indices[goes_right], masks[goes_right])
            self._tables.append((feature, edges, table))

    def find_leaf_values(self, columns: Array) -> Iterator[FloatArray]:
        return map(np.ndarray.take, self._leaf_values, self.find_leaves(columns), strict=True)

    def find_leaves(self, columns: Array) -> Array:
        tree_count, row_count = len(self._leaf_values), columns.shape[1]
        lookups = [(table, _find_intervals(edges, columns[feature])) for feature, edges, table in self._tables]
        leaves, block_rows = np.empty((tree_count, row_count), np.uint8), BITMASK_BLOCK_SIZE // tree_count
        for start in range(0, row_count, block_rows):
            block = slice(start, start + block_rows)
            masks = ~np.zeros(leaves[:, block].T.shape, self._dtype)
            for table, intervals in lookups:
                masks &= table.take(intervals[block], axis=0)
            leaves[:, block] = np.bitwise_count(~masks & (masks - 1)).T
        return leaves


def _find_intervals(edges: FloatArray, values: Array) -> Array:
    if len(edges) > MAX_LINEAR_SEARCH_EDGES:
        return edges.searchsorted(values)
    return len(edges) - (values <= edges[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)


class _TraversalEvaluator:
    """Moves many pairs of a tree and a row down one level per step, for trees too large for bitmasks."""

    def __init__(self, trees: tuple[Tree, ...]) -> None:
        # Node n has the index 2n. `_children` holds its right child there, and its left child at the next index.
        self._roots = 2 * np.cumsum([0, *(len(tree.values) for tree in trees[:-1])])
        children = np.vstack([2 * tree.children + root for tree, root in zip(trees, self._roots, strict=True)])
        self._children, self._is_split = children[:, ::-1].ravel(), (children[:, 0] != children[:, 1]).repeat(2)
        features = [2 * tree.features + tree.missing_goes_left for tree in trees]
        self._features = np.concatenate(features, dtype=np.intp).repeat(2)
        self._thresholds = np.concatenate([tree.thresholds for tree in trees]).repeat(2)
        self._values = np.concatenate([tree.values for tree in trees]).repeat(2)

    def find_leaf_values(self, columns: Array) -> Iterator[FloatArray]:
        # Each feature appears twice: with NaN, which goes right, and with -inf in its place, which goes left.
        inputs = np.stack([columns, np.fmax(columns, -np.inf)], axis=1, dtype=float).ravel()
        row_count = columns.shape[1]
        tree_step, feature_offsets = max(TRAVERSAL_BLOCK_SIZE // max(row_count, 1), 1), self._features * row_count
        for start in range(0, len(self._roots), tree_step):
            roots = self._roots[start : start + tree_step]
            nodes, rows = roots.repeat(row_count), np.tile(np.arange(row_count), len(roots))
            leaves, pending = nodes.copy(), np.arange(len(nodes))
            while len(pending):
                for _ in range(STEPS_PER_COMPACTION):
                    offsets = feature_offsets.take(nodes, mode="wrap")
                    offsets += rows
                    nodes += inputs.take(offsets, mode="wrap") <= self._thresholds.take(nodes, mode="wrap")
                    nodes = self._children.take(nodes, mode="wrap")
                leaves[pending] = nodes
                remaining = np.flatnonzero(self._is_split.take(nodes))
                nodes, rows, pending = nodes.take(remaining), rows.take(remaining), pending.take(remaining)
            yield from self._values.take(leaves).reshape(len(roots), -1)

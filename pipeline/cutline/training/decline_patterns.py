"""The kinds of applicant that were almost always declined, as short conditions. No outcome is inferred for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from sklearn.tree import DecisionTreeClassifier

from cutline.training.predictors import Array, FloatArray

MIN_DECLINED_SHARE, MIN_DECLINED_ROWS = 0.95, 30
MAX_PATTERNS, MAX_CONDITIONS = 8, 3


@dataclass(frozen=True)
class Feature:
    """A number, or with `category`, whether a text column has that value."""

    column: str
    category: str | None = None


@dataclass(frozen=True)
class Condition:
    feature: Feature
    threshold: float
    is_above: bool

    def evaluate(self, features: Mapping[Feature, FloatArray]) -> Array:
        """A missing value meets no condition."""
        values = features[self.feature]
        return values > self.threshold if self.is_above else values <= self.threshold


type Pattern = Sequence[Condition]


def find_decline_patterns(
    features: Mapping[Feature, FloatArray], is_declined: Array, weight: FloatArray
) -> list[Pattern]:
    """Take the pattern that covers the most declines from a shallow tree, remove its rows, and repeat."""
    patterns: list[Pattern] = []
    is_left = np.ones(len(weight), dtype=bool)

    def select_rows(pattern: Pattern) -> Array:
        return np.all([is_left, *(condition.evaluate(features) for condition in pattern)], axis=0)

    def count_declines(pattern: Pattern) -> int:
        """Return 0 unless the pattern's applicants were almost always declined."""
        declined = (rows := select_rows(pattern)) & is_declined
        is_typical = weight[declined].sum() >= MIN_DECLINED_SHARE * weight[rows].sum()
        return int(declined.sum()) if is_typical else 0

    while features and len(patterns) < MAX_PATTERNS and is_declined[is_left].any():
        candidates = _list_candidates(
            {key: x[is_left] for key, x in features.items()}, is_declined[is_left], weight[is_left]
        )
        best = max(sorted(candidates, key=len), key=count_declines, default=None)
        if best is None or count_declines(best) < MIN_DECLINED_ROWS:
            break
        patterns.append(best)
        is_left &= ~select_rows(best)
    return patterns


def _list_candidates(
    features: Mapping[Feature, FloatArray], is_declined: Array, weight: FloatArray
) -> Iterator[Pattern]:
    """Yield each path of a tree, and each of its endings."""
    keys, matrix = list(features), np.column_stack(list(features.values())).clip(-1e30, 1e30)
    tree = DecisionTreeClassifier(max_depth=MAX_CONDITIONS, min_samples_leaf=MIN_DECLINED_ROWS, random_state=0)
    nodes = tree.fit(matrix, is_declined, sample_weight=weight).tree_

    def walk_paths(node: int, path: Pattern) -> Iterator[Pattern]:
        yield from (path[start:] for start in range(len(path)))
        if nodes.children_left[node] >= 0 and np.isfinite(nodes.threshold[node]):
            feature, threshold = keys[nodes.feature[node]], float(f"{nodes.threshold[node]:.5g}")
            for child, is_above in ((nodes.children_left[node], False), (nodes.children_right[node], True)):
                yield from walk_paths(child, [*path, Condition(feature, threshold, is_above)])

    return walk_paths(0, [])

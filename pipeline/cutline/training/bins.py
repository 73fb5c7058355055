"""Assignment and labelling of a predictor's bins."""

from itertools import pairwise

import numpy as np

from cutline.training.labels import format_category, format_number
from cutline.training.predictors import Array, ExtendedFloat, FloatArray, Predictor, StoredModel

# A block of this many values stays in the CPU cache.
BLOCK_ROWS = 65_536


class Bins(StoredModel):
    """Numeric bins are the ranges, each including its lower bound, then the special codes, then missing.

    Categorical bins are the groups, then unseen, then missing. With `missing_bin`, missing has no bin of its own.
    """

    cuts: tuple[float, ...] = ()
    special_codes: tuple[ExtendedFloat, ...] = ()  # encoded values; any other infinity counts as missing
    group_of_level: tuple[int, ...] = ()  # in the order of the predictor's `levels`
    missing_bin: int | None = None  # the range or group that missing values share
    level_order: tuple[int, ...] = ()  # of ordered categories, for their labels

    def count_bins(self, predictor: Predictor) -> int:
        is_number = predictor.type == "number"
        count = len(self.cuts) + len(self.special_codes) if is_number else len(set(self.group_of_level))
        return count + 1 + (self.missing_bin is None)

    def assign_bins(self, values: Array) -> Array:
        """Return the zero-based bin index of each encoded value."""
        if values.dtype.kind == "i":
            group_count = max(self.group_of_level, default=-1) + 1
            missing_bin = group_count + 1 if self.missing_bin is None else self.missing_bin
            return np.array([*self.group_of_level, group_count, missing_bin]).take(values)
        last_bin = len(self.cuts) + len(self.special_codes) + 1
        index = np.zeros(len(values), dtype=np.min_scalar_type(last_bin))
        # With a scorecard's few cuts, comparing with each is several times faster than a binary search.
        for start in range(0, len(values), BLOCK_ROWS):
            block_index, block_values = index[start : start + BLOCK_ROWS], values[start : start + BLOCK_ROWS]
            for cut in self.cuts:
                block_index += (block_values >= cut).view(np.uint8)
        index[~np.isfinite(values)] = last_bin if self.missing_bin is None else self.missing_bin
        for bin_index, code in enumerate(self.special_codes, len(self.cuts) + 1):
            index[values == code] = bin_index
        return index

    def format_labels(self, predictor: Predictor) -> list[str]:
        labels = self._format_groups(predictor) if predictor.type == "category" else self._format_ranges(predictor)
        if self.missing_bin is None:
            return [*labels, "missing"]
        labels[self.missing_bin] += ", missing"
        return labels

    def _format_groups(self, predictor: Predictor) -> list[str]:
        groups: list[list[str]] = [[] for _ in set(self.group_of_level)]
        alphabetical = sorted(range(len(predictor.levels)), key=predictor.levels.__getitem__)
        for code in dict.fromkeys([*self.level_order, *alphabetical]):
            groups[self.group_of_level[code]].append(format_category(predictor.levels[code]))
        return [*map(", ".join, groups), "unseen"]

    def _format_ranges(self, predictor: Predictor) -> list[str]:
        ranges = ["any number"]
        if cuts := [format_number(cut) for cut in self.cuts]:
            ranges = [f"< {cuts[0]}", *(f"{low} to < {high}" for low, high in pairwise(cuts)), f">= {cuts[-1]}"]
        labels = predictor.code_labels
        return [*ranges, *(f"special {labels.get(code) or format_number(code)}" for code in self.special_codes)]


def sum_by_index(index: Array, amounts: FloatArray, size: int = 0) -> FloatArray:
    return np.asarray(np.bincount(index, amounts, size), dtype=float)

"""Candidate cut points of a numeric predictor, at round numbers."""

import math
from decimal import Decimal
from itertools import pairwise

import numpy as np

from cutline.training.predictors import FloatArray, compute_quantiles

CELL_COUNT = 32
# The first and last cell are halved this many times, while a cell keeps MIN_TAIL_ACCOUNTS.
TAIL_HALVINGS, MIN_TAIL_ACCOUNTS = 3, 5
# A cut may move by this share of a cell to reach a rounder number.
CUT_TOLERANCE = 0.3
MAX_ROUND_DIGITS = 2


def list_candidate_cuts(values: FloatArray, accounts: FloatArray) -> tuple[float, ...]:
    """Return a round number near each quantile, and one on each side of every frequent value."""
    tolerance = np.array([-CUT_TOLERANCE, CUT_TOLERANCE])
    tails = (1 + tolerance) / CELL_COUNT / 2.0 ** np.arange(1, TAIL_HALVINGS + 1)[:, None]
    tails = tails[tails[:, 0] * accounts.sum() >= MIN_TAIL_ACCOUNTS]
    probabilities = np.vstack([(np.arange(1, CELL_COUNT)[:, None] + tolerance) / CELL_COUNT, tails, 1 - tails[:, ::-1]])
    quantiles = compute_quantiles(values, accounts, probabilities.flat)
    windows = {(low, high) for low, high in quantiles.reshape(-1, 2).tolist()}
    cuts = {find_roundest_number(low, high) for low, high in windows if low < high}
    if frequent_values := [low for low, high in windows if low == high]:
        distinct = np.unique(values)
        landmarks = np.unique([distinct[0], *quantiles, distinct[-1]])
        for value in frequent_values:
            for exact, wide in zip(_list_windows(distinct, value), _list_windows(landmarks, value), strict=True):
                cut = find_roundest_number(*exact)
                cuts.add(cut if _count_digits(cut) <= MAX_ROUND_DIGITS else find_roundest_number(*wide))
    return tuple(sorted(cuts))


def find_roundest_number(low: float, high: float) -> float:
    """Return the number with the fewest digits in the interval (`low`, `high`]."""
    coarsest = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    for digits in range(max(coarsest, -307), coarsest + 17):
        for candidate in (low / 2 + high / 2, high):
            if low < (cut := round(candidate, digits)) <= high:
                return cut + 0.0
    return high


def _list_windows(sorted_values: FloatArray, value: float) -> list[tuple[float, float]]:
    """Return the intervals between `value` and its neighbours in `sorted_values`."""
    index = int(np.searchsorted(sorted_values, value))
    neighbours = sorted_values[max(index - 1, 0) : index + 2].tolist()
    return list(pairwise(neighbours))


def _count_digits(number: float) -> int:
    return len(Decimal(repr(number)).normalize().as_tuple().digits)

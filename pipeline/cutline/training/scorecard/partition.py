"""Optimal partition of ordered cells into bins under a shape constraint, by dynamic programming."""

import numpy as np

from cutline.training.predictors import FloatArray


def compute_span_totals(cells: FloatArray) -> FloatArray:
    """Return the matrix whose [i, j] is the total of cells i to j - 1, or zero unless i < j."""
    cumulative = np.append(0.0, np.cumsum(cells))
    return np.triu(cumulative - cumulative[:, None])


def find_best_partition(
    value: FloatArray, rates: FloatArray, direction: int, turn_cost: float
) -> tuple[float, list[int]]:
    """Return the maximum total value and its bin edges, from 0 to the number of cells.

    `value[i, j]` is the value of a bin of cells i to j - 1, or -inf to forbid it. From bin to bin, each of
    `rates[:, i, j]` moves by over 1 in `direction`, and may reverse once at `turn_cost`.
    """
    size = len(value)
    # By phase (before or after the turn) and last bin: the best total, and the phase and start of the previous bin.
    best = np.full((2, size, size), -np.inf)
    backpointers = np.zeros(best.shape, dtype=int)
    best[0, 0] = value[0]
    for edge in range(1, size - 1):
        end_edges = slice(edge + 1, None)
        change = direction * (rates[:, edge, None, end_edges] - rates[:, :edge, edge, None])
        for phase, is_feasible in enumerate([change.min(axis=0) > 1, change.max(axis=0) < -1]):
            totals = np.where(is_feasible, best[: phase + 1, :edge, edge, None], -np.inf)
            totals = totals.reshape(-1, size - edge - 1)
            backpointers[phase, edge, end_edges] = totals.argmax(axis=0)
            # Rounding breaks ties in favour of the first partition, regardless of floating-point error.
            best[phase, edge, end_edges] = (totals.max(axis=0) + value[edge, end_edges]).round(7)
    final_totals = best[:, :, -1] - [[0], [turn_cost]]
    phase, start = divmod(int(final_totals.argmax()), size)
    edges = [start, size - 1]
    while edges[0]:
        phase, start = divmod(int(backpointers[phase, edges[0], edges[1]]), edges[0])
        edges.insert(0, start)
    return float(final_totals.max()), edges

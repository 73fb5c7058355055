"""Weighted K-means by Lloyd's algorithm. `points` has a column per account, and `centres` a row per cluster.

Importing scikit-learn's takes longer than all the training on a small book.
"""

import numpy as np

from cutline.training.predictors import FloatArray

MAX_ITERATIONS = 300


def choose_initial_centres(
    points: FloatArray, weight: FloatArray, cluster_count: int, rng: np.random.Generator
) -> FloatArray:
    """Greedy k-means++: each centre is the best of a few points drawn in proportion to their squared distance."""
    indices, distances = [], np.full(len(weight), np.inf)
    probabilities, candidate_count = weight, 1
    for _ in range(cluster_count):
        candidates = rng.choice(len(weight), candidate_count, p=probabilities / probabilities.sum())
        options = np.minimum(distances, ((points[:, None] - points[:, candidates, None]) ** 2).sum(axis=0))
        best = (options * weight).sum(axis=1).argmin()
        indices.append(candidates[best])
        distances = options[best]
        probabilities, candidate_count = weight * distances, 2 + int(np.log(cluster_count))
    return points[:, indices].T


def refine_centres(
    points: FloatArray, weight: FloatArray, centres: FloatArray, tolerance: float
) -> tuple[float, FloatArray]:
    """Return the within-cluster sum of squares and the centres, once their squared shift is within `tolerance`.

    `tolerance` is relative to the mean variance of the coordinates.
    """
    weighted, max_shift = np.vstack([weight, points * weight]), tolerance * points.var(axis=1).mean()
    for _ in range(MAX_ITERATIONS):
        # Each is a squared distance less the point's squared norm, which is the same for every centre.
        distances = -2 * centres @ points
        distances += (centres**2).sum(axis=1)[:, None]
        # Of equally near centres, a point joins the first.
        lowest, is_unassigned = distances.min(axis=0), np.ones(len(weight), bool)
        for row in distances:
            row[:] = is_member = (row == lowest) & is_unassigned
            is_unassigned ^= is_member
        sums = distances @ weighted.T
        previous, centres = centres, np.divide(sums[:, 1:], sums[:, :1], out=centres.copy(), where=sums[:, :1] > 0)
        if ((centres - previous) ** 2).sum() <= max_shift:
            break
    return float((weighted[1:] * points).sum() - sums[:, 0] @ (centres**2).sum(axis=1)), centres

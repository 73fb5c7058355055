"""K-means clustering of the train accounts. `points` is laid out as by `scale_points`."""

import numpy as np
from threadpoolctl import threadpool_limits

from cutline.common.notices import Notice
from cutline.training.clustering.canonical import compute_canonical_axes, compute_scatter
from cutline.training.clustering.kmeans import choose_initial_centres, refine_centres
from cutline.training.clustering.model import Bounds, ClusterModel, ClusterResult, find_nearest_centres, scale_points
from cutline.training.clustering.results import build_notices, build_tables
from cutline.training.predictors import Array, FloatArray, Sample, compute_quantiles
from cutline.training.rounding import round_outwards

# Many starts on a small sample find the clusters, and one run on a larger sample refines their centres.
START_COUNT, SEARCH_ROWS, REFINEMENT_ROWS = 20, 3_000, 60_000
BOUND_DIGITS = 3


def fit_clusters(sample: Sample, cluster_count: int, clip: float, seed: int) -> ClusterResult:
    """Cluster on every predictor of `sample`, winsorising the share `clip` of each tail."""
    if not cluster_count:
        return ClusterResult(None)
    if not sample.weight.all():
        sample = sample.select_rows(sample.weight > 0)
    bounds = {
        name: _compute_bounds(p.mask_codes(sample.columns[name]), sample.weight, clip)
        for name, p in sample.predictors.items()
    }
    ranges = {name: (low, high) for name, (low, high) in bounds.items() if low < high}
    if not ranges:
        message = "There are no clusters: no numeric predictor to cluster on varies. Name some in cluster_on."
        return ClusterResult(None, notices=[Notice("no_clusters", message, columns=tuple(bounds))])

    predictors = tuple(sample.predictors[name] for name in ranges)
    points = scale_points(predictors, list(ranges.values()), sample.columns)
    centres = find_centres(points, sample.weight, cluster_count, seed)
    centres, numbers, cluster = _number_by_bad_rate(points, centres, sample)
    if len(centres) < 2:
        message = "There are no clusters: all train accounts fall into one. Set clusters to 2 or more."
        return ClusterResult(None, notices=[Notice("no_clusters", message)])

    scatter = compute_scatter(points, cluster, sample.weight)
    axes = compute_canonical_axes(scatter)
    model = ClusterModel(
        predictors=predictors,
        bounds=tuple(ranges.values()),
        centres=centres.tolist(),
        numbers=numbers.tolist(),
        book_mean=scatter.book_mean.tolist(),
        axes=tuple(axis.coefficients.tolist() for axis in axes[:2]),
    )
    constant_names = [name for name in bounds if name not in ranges]
    notices = list(build_notices(model, cluster_count, constant_names, axes))
    return ClusterResult(model, build_tables(model, scatter, axes), notices)


def find_centres(points: FloatArray, weight: FloatArray, cluster_count: int, seed: int) -> FloatArray:
    """Return a row per centre. If there are at most `cluster_count` distinct points, they are the centres."""
    distinct = _find_distinct_points(points, cluster_count + 1)
    if len(distinct) <= cluster_count:
        return points[:, distinct].T

    def select_rows(row_count: int) -> tuple[FloatArray, FloatArray]:
        # The first rows alone may hold fewer distinct points than there are clusters.
        rows = np.append(np.arange(min(row_count, len(weight))), distinct[distinct >= row_count])
        return points.take(rows, axis=1), weight[rows]

    search, rng = select_rows(SEARCH_ROWS), np.random.default_rng(seed % 2**32)
    # Threads would make the order of the sums, and so the centres, depend on the machine.
    with threadpool_limits(1):
        starts = (choose_initial_centres(*search, cluster_count, rng) for _ in range(START_COUNT))
        _, best = min((refine_centres(*search, start, 1e-4) for start in starts), key=lambda result: result[0])
        return refine_centres(*select_rows(REFINEMENT_ROWS), best, 1e-6)[1]


def _compute_bounds(values: FloatArray, weight: FloatArray, clip: float) -> Bounds:
    is_finite = np.isfinite(values)
    if not is_finite.all():
        values, weight = values[is_finite], weight[is_finite]
    if not len(values):
        return 0.0, 0.0
    low, high = compute_quantiles(values, weight, [clip, 1 - clip])
    if low == high and (is_rare := values != low).any():
        # Nearly every account has one value, such as no charge-off. Clip the tails of the others instead.
        rare_low, rare_high = compute_quantiles(values[is_rare], weight[is_rare], [clip, 1 - clip])
        low, high = min(low, rare_low), max(high, rare_high)
    return round_outwards(low, high, BOUND_DIGITS)


def _find_distinct_points(points: FloatArray, max_count: int) -> Array:
    """Return the indices of the first `max_count` distinct points."""
    indices: list[int] = []
    is_new = np.ones(points.shape[1], bool)
    while len(indices) < max_count and is_new.any():
        indices.append(int(is_new.argmax()))
        is_new &= (points != points[:, indices[-1], None]).any(axis=0)
    return np.array(indices)


def _number_by_bad_rate(points: FloatArray, centres: FloatArray, sample: Sample) -> tuple[FloatArray, Array, Array]:
    """Return the non-empty centres, their one-based numbers, and each account's zero-based cluster."""
    # Sorted, so that equal bad rates and equal distances are ordered independently of the seed.
    centres = np.unique(centres, axis=0)
    nearest = find_nearest_centres(points, centres)
    sizes, bads = np.bincount(nearest, sample.weight), np.bincount(nearest, sample.weight * sample.is_bad)
    non_empty = np.flatnonzero(sizes)
    rank = np.zeros(len(centres), np.intp)
    bad_rates = (bads[non_empty] / sizes[non_empty]).round(12)
    rank[non_empty[np.argsort(bad_rates, kind="stable")]] = np.arange(len(non_empty))
    return centres[non_empty], rank[non_empty] + 1, rank[nearest]

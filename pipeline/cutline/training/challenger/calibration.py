"""An increasing, piecewise linear map from a classifier's score to the log-odds of bad."""

import numpy as np
lazy from scipy.optimize import minimize

from cutline.training.model import PD_DECIMALS, sigmoid
from cutline.training.predictors import FloatArray, StoredModel, compute_quantiles

# The function has one segment per this many accounts of the minority class.
ACCOUNTS_PER_SEGMENT = 150
MAX_SEGMENTS = 6
# In log-odds per standard deviation: an uninformative score gets a nearly flat, never negative, slope.
MIN_SLOPE = 0.01


class Calibration(StoredModel):
    intercept: float
    knots: tuple[float, ...]
    slopes: tuple[float, ...]  # before, between and after the knots

    def compute_log_odds(self, score: FloatArray) -> FloatArray:
        segments = zip(self.slopes, _split_segments(score, self.knots), strict=True)
        return np.asarray(self.intercept + sum(slope * segment for slope, segment in segments))

    def compute_pd(self, score: FloatArray) -> FloatArray:
        return sigmoid(self.compute_log_odds(score)).round(PD_DECIMALS)


def fit_calibration(
    score: FloatArray, is_bad: FloatArray, weight: FloatArray, max_segments: int = MAX_SEGMENTS
) -> Calibration:
    """`score` must be out of sample."""
    bads, goods = is_bad.sum(), (1 - is_bad).sum()
    balanced_weight = weight / np.where(is_bad, weight @ is_bad, weight @ (1 - is_bad))
    # Platt's targets exclude 0 and 1, so that a separable small sample gives finite log-odds.
    target = np.where(is_bad, (bads + 1) / (bads + 2), 1 / (goods + 2))
    linear = _fit_segments(score, target, weight, (), MIN_SLOPE / (score.std() or 1.0))
    segment_count = min(int(min(bads, goods)) // ACCOUNTS_PER_SEGMENT, max_segments)
    if segment_count < 2:
        return linear
    knots = np.unique(compute_quantiles(score, balanced_weight, np.arange(1, segment_count) / segment_count))
    knots = knots[(knots > score.min()) & (knots < score.max())]
    return _fit_segments(score, target, weight, tuple(knots), linear.slopes[0] / 4)


def _fit_segments(
    score: FloatArray, target: FloatArray, weight: FloatArray, knots: tuple[float, ...], min_slope: float
) -> Calibration:
    segments = np.array(_split_segments(score, knots))
    centre, scale = segments.mean(axis=1), np.maximum(segments.std(axis=1), 1e-9)
    terms = np.vstack([np.ones(len(score)), (segments - centre[:, None]) / scale[:, None]])
    share = weight / weight.sum()

    def compute_loss(beta: FloatArray) -> tuple[float, FloatArray]:
        logits = beta @ terms
        return share @ (np.logaddexp(0, logits) - target * logits), terms @ (share * (sigmoid(logits) - target))

    lower_bounds = min_slope * scale
    bounds = [(None, None), *((lower_bound, None) for lower_bound in lower_bounds)]
    beta = minimize(compute_loss, np.append(0.0, lower_bounds), jac=True, bounds=bounds, tol=1e-10).x
    slopes = beta[1:] / scale
    return Calibration(intercept=beta[0] - slopes @ centre, knots=knots, slopes=tuple(slopes))


def _split_segments(score: FloatArray, knots: tuple[float, ...]) -> list[FloatArray]:
    return [score.clip(low, high) for low, high in zip((-np.inf, *knots), (*knots, np.inf), strict=True)]

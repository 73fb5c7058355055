"""Bayesian estimates of the log-odds of a predictor's cells.

Each is a posterior mean under a normal approximation, averaged over priors by their marginal likelihood. The data
therefore decide how smooth a curve is, and how far categories are shrunk.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from cutline.training.predictors import FloatArray
from cutline.training.scorecard.cells import Cells

# Candidate variances of the true log-odds, and the log prior of each.
CURVE_VARIANCES = np.geomspace(0.003, 8, 10)
CURVE_LOG_PRIOR = np.log(CURVE_VARIANCES) / 4
CATEGORY_VARIANCES = np.geomspace(0.001, 8, 24)
# Flat in the variance, so that a predictor with few categories is barely shrunk.
CATEGORY_LOG_PRIOR = np.log(CATEGORY_VARIANCES)
SPECIAL_VARIANCES = np.geomspace(0.03, 16, 10)


class Smoothed(NamedTuple):
    effects: FloatArray  # by cell, relative to the ordinary cells' mean
    df: float  # of a chi-square test of these effects


class Smoother:
    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        self._kernels = _build_kernels(cells.accounts[cells.ordinary] if cells.is_ordered else np.zeros(0))

    def smooth_effects(self, observed: FloatArray, precision: FloatArray) -> Smoothed:
        """`observed` has each cell's noisy log-odds, and `precision` the inverse of their variances."""
        ordinary, special, effects = self._cells.ordinary, self._cells.special, np.zeros(len(observed))
        reference = ordinary if len(ordinary) else special
        deviations = observed - np.average(observed[reference], weights=precision[reference])
        credibility = np.zeros(0)
        if len(ordinary) > 1:
            smooth = self._smooth_curve if self._cells.is_ordered else _shrink_categories
            effects[ordinary], credibility = smooth(deviations[ordinary], precision[ordinary])
        if len(special):
            contrast_precision = 1 / (1 / precision[special] + 1 / precision[reference].sum())
            z_scores = deviations[special] * np.sqrt(contrast_precision)
            shrinkage, log_evidence = _compute_shrinkage(np.outer(SPECIAL_VARIANCES, contrast_precision), z_scores)
            special_credibility = (_normalise_evidence(log_evidence, axis=0) * shrinkage).sum(axis=0)
            effects[special] = special_credibility * deviations[special]
            credibility = np.append(credibility, special_credibility)
        # Satterthwaite's approximation.
        return Smoothed(effects, credibility.sum() ** 2 / max(credibility @ credibility, 1e-300))

    def _smooth_curve(self, deviations: FloatArray, precision: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the posterior mean of a Gaussian process, and the shrinkage factor of each component."""
        root = np.sqrt(precision)
        # This projection removes the mean, which is not shrunk.
        projection = (np.eye(len(root)) - np.outer(root, root) / precision.sum()) * root
        eigenvalues, eigenvectors = np.linalg.eigh(projection @ self._kernels @ projection.T)
        z_scores = (deviations * root) @ eigenvectors
        shrinkage, log_evidence = _compute_shrinkage(CURVE_VARIANCES[:, None, None] * eigenvalues.clip(0), z_scores)
        posterior = _normalise_evidence(log_evidence.sum(axis=-1) + CURVE_LOG_PRIOR[:, None])
        credibility = np.einsum("vk,vkc->kc", posterior, shrinkage)
        return np.einsum("kic,kc->i", eigenvectors, credibility * z_scores) / root, credibility.sum(axis=0)


def _shrink_categories(deviations: FloatArray, precision: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the shrunk deviations, and the shrinkage factors of all but the largest category."""
    signal_to_noise = np.outer(CATEGORY_VARIANCES, precision)
    unshared = 1 - precision / precision.sum()
    _, log_evidence = _compute_shrinkage(signal_to_noise * unshared, deviations * np.sqrt(precision))
    posterior = _normalise_evidence(log_evidence.sum(axis=1) + CATEGORY_LOG_PRIOR)
    credibility = posterior @ (signal_to_noise / (1 + signal_to_noise))
    effects = credibility * deviations
    return effects - np.average(effects, weights=precision), np.sort(credibility)[:-1]


def _build_kernels(accounts: FloatArray) -> FloatArray:
    """Return a nearly linear, a smooth and a rough covariance of ordered cells.

    A cell's position is the normal score of its rank, so that the tails can differ more than the middle.
    """
    ranks = ((np.cumsum(accounts) - accounts / 2) / max(accounts.sum(), 1e-300)).clip(0.001, 0.999)
    positions = np.array([NormalDist().inv_cdf(rank) for rank in ranks]) / np.sqrt(12)
    distance = np.abs(positions - positions[:, None])
    rough = np.exp(-2 * distance)
    near_linear = 6 * np.outer(positions, positions) + 0.5 * (1 + 2 * distance) * rough
    return np.array([near_linear, (1 + 4 * distance) * rough**2, rough])


def _compute_shrinkage(signal_to_noise: FloatArray, z_scores: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the shrinkage factor and the log marginal likelihood of each z-score."""
    variance = 1 + signal_to_noise
    return signal_to_noise / variance, -0.5 * (np.log1p(signal_to_noise) + z_scores**2 / variance)


def _normalise_evidence(log_evidence: FloatArray, axis: int | None = None) -> FloatArray:
    evidence = np.exp(log_evidence - log_evidence.max(axis=axis, keepdims=True))
    return evidence / evidence.sum(axis=axis, keepdims=True)

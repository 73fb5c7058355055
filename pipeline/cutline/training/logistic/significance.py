"""Tests of the predictors of a fit. Arrays are indexed like the predictors of the design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.training.logistic.chi_square import compute_log_p_value
from cutline.training.logistic.design import Design
from cutline.training.logistic.estimates import Fit, sweep_terms
from cutline.training.predictors import Array, FloatArray


@dataclass(frozen=True)
class PredictorTests:
    df: Array
    chi2: FloatArray
    wrong_sign: Array

    @cached_property
    def log_p(self) -> FloatArray:
        return np.array(list(map(compute_log_p_value, self.chi2.tolist(), self.df.tolist(), strict=True)))


def run_wald_tests(design: Design, fit: Fit) -> PredictorTests:
    """Test each predictor's active terms jointly. Predictors of equal df are solved as one batch."""
    df = np.bincount(design.predictor_of_term[fit.active][1:], minlength=len(design.terms))
    starts, beta, chi2 = 1 + np.cumsum(df) - df, fit.beta[fit.active], np.zeros(len(df))
    for size in np.unique(df[df > 0]):
        terms = starts[df == size, None] + np.arange(size)
        solved = np.linalg.solve(fit.covariance[terms[:, :, None], terms[:, None]], beta[terms, None])
        chi2[df == size] = (beta[terms] * solved[..., 0]).sum(axis=1)
    return PredictorTests(df, chi2.clip(0), np.zeros(len(df), dtype=bool))


def compute_likelihood_ratio(design: Design, fit: Fit, predictor: int) -> float:
    """Return the rise in deviance when a predictor is swept out, divided by the design effect of the weights."""
    restricted = sweep_terms(fit, (), design.predictor_of_term != predictor)
    sign = 1 - 2 * design.is_bad
    before, after = (np.logaddexp(0, sign * design.compute_log_odds(item.beta)) for item in (fit, restricted))
    rises = 2 * design.weight * (after - before)
    return float(rises.sum() / np.average(design.weight, weights=rises**2 + 1e-300))

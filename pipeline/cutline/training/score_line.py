"""The intercept and slope that turn a score into log-odds of bad."""

import numpy as np

from cutline.training.logistic.design import Design
from cutline.training.logistic.newton import NewtonSolver
from cutline.training.model import sigmoid
from cutline.training.predictors import FloatArray, Sample


def fit_line(values: FloatArray, sample: Sample) -> tuple[float, float]:
    """Return the intercept and slope of a logistic regression of the outcomes on `values`."""
    design = Design({"values": [values]}, sample.is_bad, sample.weight)
    intercept, slope = design.unscale_coefficients(NewtonSolver(design).fit_predictors(["values"]).beta)
    return intercept, slope


def solve_intercept(log_odds: FloatArray, is_bad: FloatArray, weight: FloatArray) -> float:
    """Return the shift of `log_odds` at which the mean pd equals the bad rate."""
    rate = np.clip(weight @ is_bad / weight.sum(), 1e-9, 1 - 1e-9)
    shift = float(np.log(rate / (1 - rate)) - weight @ log_odds / weight.sum())
    for _ in range(50):
        pd = sigmoid(log_odds + shift)
        step = float(np.clip(weight @ (is_bad - pd) / max(weight @ (pd * (1 - pd)), 1e-300), -1, 1))
        shift += step
        if abs(step) < 1e-4:
            break
    return shift

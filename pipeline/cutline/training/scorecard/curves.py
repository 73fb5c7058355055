"""One predictor's curve: the log-odds of its cells, given what the other predictors already explain."""

from dataclasses import dataclass

import numpy as np

from cutline.training.model import sigmoid
from cutline.training.predictors import FloatArray
from cutline.training.scorecard.cells import Cells
from cutline.training.scorecard.smoothing import Smoother

# The overlap between predictors is estimated with noise, so on a small book a curve leans towards the predictor's own
# bad rates. Their share is this number over itself plus the book's information, which is about its number of bads.
MARGINAL_PRECISION, MAX_MARGINAL_SHARE = 60, 0.4
# Newton steps, in log-odds. A step below TOLERANCE leaves an error of about its square.
MAX_STEPS, MAX_STEP_SIZE, TOLERANCE = 12, 1.5, 0.15
MIN_PRECISION = 1e-9


@dataclass(frozen=True)
class Curve:
    effects: FloatArray  # log-odds of bad by cell. Their mean, weighted by `precision`, is 0, as is an empty cell's
    intercept: float
    precision: FloatArray
    df: float


class CurveFitter:
    def __init__(self, cells: Cells) -> None:
        self._cells, self._smoother = cells, Smoother(cells)

    def fit_alone(self) -> Curve:
        accounts, bads = self._cells.accounts, self._cells.bads
        rate = bads.sum() / accounts.sum()
        return self.fit_curve(np.zeros(len(bads)), accounts, bads, accounts * rate, accounts * rate * (1 - rate))

    def fit_curve(
        self, effects: FloatArray, accounts: FloatArray, bads: FloatArray, expected: FloatArray, variance: FloatArray
    ) -> Curve:
        """`expected` and `variance` are the sums of pd and of pd (1 - pd) in each cell, under the current `effects`."""
        is_filled = accounts > 0
        mean_pd = (expected / np.where(is_filled, accounts, 1)).clip(1e-12, 1 - 1e-12)
        log_odds = np.log(mean_pd / (1 - mean_pd))
        # The more the pds in a cell differ, the less their mean responds to a shift of its log-odds.
        response = (variance / np.maximum(accounts * mean_pd * (1 - mean_pd), 1e-300)).clip(0.01, 1)
        marginal_share = min(MARGINAL_PRECISION / (MARGINAL_PRECISION + variance.sum()), MAX_MARGINAL_SHARE)
        shift = np.zeros(len(effects))
        for _ in range(MAX_STEPS):
            rate = sigmoid(log_odds + response * shift)
            precision = np.maximum(response * accounts * rate * (1 - rate), MIN_PRECISION)
            residual = (bads - accounts * rate) / precision
            conditional, marginal = effects + shift + residual, log_odds + response * (shift + residual)
            observed = conditional + marginal_share * (marginal - conditional)
            smoothed = self._smoother.smooth_effects(observed, precision)
            centred = (smoothed.effects - np.average(smoothed.effects, weights=precision)) * (self._cells.accounts > 0)
            intercept = float(np.average(conditional, weights=precision))
            step = (centred + intercept - effects - shift) * is_filled
            shift += step.clip(-MAX_STEP_SIZE, MAX_STEP_SIZE)
            if np.abs(step).max() < TOLERANCE:
                break
        return Curve(centred.round(10), intercept, precision, smoothed.df)

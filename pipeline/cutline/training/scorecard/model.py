"""`kind: scorecard`: a fitted points table."""

from typing import Literal

import numpy as np

from cutline.training.bins import Bins
from cutline.training.model import PD_DECIMALS, Model, sigmoid
from cutline.training.predictors import Columns, FloatArray, StoredModel


class Characteristic(StoredModel):
    """One predictor's bins and points."""

    bins: Bins
    points: tuple[int | float, ...]  # by bin; only a loaded card can have fractions
    neutral: int | float  # the points of an average account


class ScorecardModel(Model):
    """The score is the sum of the points, and the log-odds of good are (score - offset) / factor."""

    kind: Literal["scorecard"] = "scorecard"
    characteristics: dict[str, Characteristic]
    offset: float
    factor: float

    def predict(self, columns: Columns) -> tuple[FloatArray, FloatArray]:
        points = (
            np.array(item.points, dtype=float).take(item.bins.assign_bins(columns[name]))
            for name, item in self.characteristics.items()
        )
        score = np.asarray(sum(points))
        return self.compute_pd(score), score

    def compute_pd(self, score: FloatArray) -> FloatArray:
        return sigmoid((self.offset - score) / self.factor).round(PD_DECIMALS)

    def compute_effects(self, columns: Columns) -> dict[str, FloatArray]:
        return {
            name: self.get_bin_effects(name).take(item.bins.assign_bins(columns[name]))
            for name, item in self.characteristics.items()
        }

    def get_bin_effects(self, name: str) -> FloatArray:
        """Return the log-odds of bad that each bin adds to those of an average account."""
        item = self.characteristics[name]
        return (item.neutral - np.array(item.points)) / self.factor

"""A predictor's bins, with their train counts and weights of evidence (WoE)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.training.bins import Bins
from cutline.training.predictors import Array, FloatArray


@dataclass(frozen=True)
class BinnedPredictor:
    """`accounts` and `bads` are indexed by bin."""

    bins: Bins
    index: Array  # by row of the sample
    accounts: FloatArray
    bads: FloatArray

    @cached_property
    def woe(self) -> FloatArray:
        rate = self.bads.sum() / self.accounts.sum()
        # Each bin gains 1 / (1 - rate) bads and 1 / rate goods, which have the book's odds and keep WoE finite.
        odds = (self.accounts - self.bads + 1 / rate) / (self.bads + 1 / (1 - rate))
        return np.log(odds * rate / (1 - rate)).round(12) + 0.0

    def is_contradicted_by(self, effects: FloatArray) -> bool:
        """Return whether log-odds of bad, by bin, have a negative covariance with the outcomes."""
        excess_bads = self.bads - self.accounts * self.bads.sum() / self.accounts.sum()
        return bool(excess_bads @ effects < -1e-6)

"""Backward selection on one term per predictor, whose values were themselves fitted to the outcomes."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from cutline.training.logistic.design import Design
from cutline.training.logistic.estimates import Fit
from cutline.training.logistic.selection import BackwardSelection
from cutline.training.logistic.significance import PredictorTests


class CardSelection(BackwardSelection):
    """A predictor is tested with the `df` spent on its curve. One with a wrong sign is removed first."""

    def __init__(self, design: Design, keep: Collection[str], df: Mapping[str, float]) -> None:
        self._df = np.array([max(round(df[name]), 1) for name in design.terms])
        super().__init__(design, keep)

    def _prepare_tests(self, fit: Fit, *, is_exact: bool) -> Callable[[PredictorTests], PredictorTests]:
        return lambda tests: PredictorTests(tests.df * self._df, tests.chi2, fit.beta[1:] < 0)

"""`fit: joint`: the log-odds of all predictors' cells, fitted together by backfitting."""

from collections.abc import Collection, Mapping

import numpy as np

from cutline.settings.recipes import ScorecardRecipe
from cutline.training.bins import BLOCK_ROWS
from cutline.training.predictors import Array, FloatArray, Sample
from cutline.training.score_line import fit_line, solve_intercept
from cutline.training.scorecard.cells import Cells
from cutline.training.scorecard.curves import Curve, CurveFitter
from cutline.training.scorecard.merging import Merged, is_flat, merge_cells
from cutline.training.weights import count_accounts

WARM_UP_CYCLES = 3
# On a larger book, the warm-up takes only this many rows. The cycles that merge bins take all.
WARM_UP_ROWS = 100_000
MIN_CALIBRATION_SLOPE = 0.97


class JointFit:
    """Each step refits one predictor's curve, with the log-odds of the others as an offset."""

    def __init__(
        self, recipe: ScorecardRecipe, sample: Sample, cells: Mapping[str, Cells], keep: Collection[str]
    ) -> None:
        self._recipe, self._sample, self._cells, self._keep = recipe, sample, dict(cells), keep
        self._accounts = count_accounts(sample.is_bad, sample.weight)
        self._fitters = {name: CurveFitter(item) for name, item in cells.items()}
        self._effects = {name: np.zeros(len(item.accounts)) for name, item in cells.items()}
        self.curves: dict[str, Curve] = {}
        self.merged: dict[str, Merged] = {}
        for _ in range(WARM_UP_CYCLES):
            self._run_cycle(slice(WARM_UP_ROWS), should_merge=False)
        self._run_cycle(slice(None), should_merge=True)

    def refit_predictors(self, names: Collection[str]) -> None:
        """Drop the other predictors, and refit those named from their current effects."""
        self._effects, self.merged = {name: self._effects[name] for name in names}, {}
        if len(self._sample) <= WARM_UP_ROWS:
            self._run_cycle(slice(None), should_merge=False)
        self._run_cycle(slice(None), should_merge=True)
        self._limit_confidence()

    def list_contradicted(self) -> list[str]:
        """Return the predictors whose points run against their bad rates, or that merging flattened for that cause."""
        return [
            name
            for name, merged in self.merged.items()
            if self._cells[name].is_contradicted_by(
                self.curves[name].effects if is_flat(self._recipe, merged.effects) else merged.effects
            )
        ]

    def _limit_confidence(self) -> None:
        """Scale the curves down if the pds are too extreme even for train, as when many predictors say the same."""
        log_odds = self._sum_effects(slice(WARM_UP_ROWS))
        slope = fit_line(log_odds, self._sample.select_rows(slice(WARM_UP_ROWS)))[1] if np.ptp(log_odds) else 1.0
        if 0 < slope < MIN_CALIBRATION_SLOPE:
            self._effects = {name: self._merge_curve(name, slope).effects for name in self._effects}

    def _sum_effects(self, rows: slice) -> FloatArray:
        return np.asarray(sum(effects.take(self._cells[name].index[rows]) for name, effects in self._effects.items()))

    def _run_cycle(self, rows: slice, *, should_merge: bool) -> None:
        accounts, is_bad = self._accounts[rows], self._sample.is_bad[rows]
        log_odds = self._sum_effects(rows)
        odds = np.exp((log_odds + solve_intercept(log_odds, is_bad, accounts)).clip(-200, 200))
        for name, effects in self._effects.items():
            cells = self._cells[name]
            index, size = cells.index[rows], len(effects)
            counts = cells.accounts, cells.bads
            if len(index) < len(cells.index):
                counts = np.bincount(index, accounts, size), np.bincount(index, accounts * is_bad, size)
            expected, precision = _sum_predictions(odds, accounts, index, size)
            self.curves[name] = curve = self._fitters[name].fit_curve(effects, *counts, expected, precision)
            self._effects[name] = self._merge_curve(name).effects if should_merge else curve.effects
            odds *= np.exp(self._effects[name] + curve.intercept - effects).take(index)

    def _merge_curve(self, name: str, scale: float = 1.0) -> Merged:
        cells, curve = self._cells[name], self.curves[name]
        follows_rates = not (name in self._keep and cells.is_contradicted_by(curve.effects))
        self.merged[name] = merge_cells(
            self._recipe, cells, scale * curve.effects, curve.precision, follows_rates=follows_rates
        )
        return self.merged[name]


def _sum_predictions(odds: FloatArray, accounts: FloatArray, index: Array, size: int) -> FloatArray:
    """Return the sums of pd and of pd (1 - pd) in each cell."""
    sums = np.zeros((2, size))
    for start in range(0, len(odds), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        block_index, survival = index[rows].astype(np.intp), 1 / (1 + odds[rows])
        expected = accounts[rows] * odds[rows] * survival
        sums += np.bincount(block_index, expected, size), np.bincount(block_index, expected * survival, size)
    return sums

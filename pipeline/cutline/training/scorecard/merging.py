"""Merging of a predictor's cells into the bins that best fit their smoothed log-odds."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cutline.settings.recipes import ScorecardRecipe
from cutline.training.bins import Bins, sum_by_index
from cutline.training.options import FALLING, RISING
from cutline.training.predictors import Array, FloatArray
from cutline.training.scorecard.cells import Cells
from cutline.training.scorecard.cuts import CELL_COUNT
from cutline.training.scorecard.partition import compute_span_totals, find_best_partition
from cutline.training.scorecard.tails import find_distinct_tails

MIN_BIN_SHARE, MIN_BIN_ACCOUNTS = 0.02, 30
# The log-likelihood penalties of a bin and of a change of direction.
BIN_COST, TURN_COST = 0.01, 0.1
# On a large book every split is significant, so a bin must also add this share of the predictor's total gain.
BIN_COST_SHARE = 0.0003
MIN_RATE_STEP = 1e-9
# Two bad rates plainly differ beyond this many standard errors.
SPECIAL_Z = 2


@dataclass(frozen=True)
class Merged:
    bins: Bins
    bin_of_cell: Array
    effects: FloatArray  # by cell

    @property
    def bin_effects(self) -> FloatArray:
        effects = np.zeros(self.bin_of_cell.max() + 1)
        effects[self.bin_of_cell] = self.effects
        return effects


def compute_min_accounts(recipe: ScorecardRecipe, cells: Cells) -> float:
    return max((recipe.min_bin_share or MIN_BIN_SHARE) * cells.accounts.sum(), MIN_BIN_ACCOUNTS) * (1 - 1e-9)


def is_flat(recipe: ScorecardRecipe, effects: FloatArray) -> bool:
    """Return whether every bin gets the same points, so that the predictor cannot affect a decision."""
    return not np.ptp(np.rint(effects * recipe.points_to_double / np.log(2)))


def merge_cells(
    recipe: ScorecardRecipe, cells: Cells, effects: FloatArray, precision: FloatArray, *, follows_rates: bool = True
) -> Merged:
    """Neighbouring bins differ by over one point and, with `follows_rates`, in the direction of their bad rates.

    Manual bins are never merged, but share their mean effect where they would break these rules.
    """
    ordinary, effects = cells.ordinary, effects.copy()
    block = np.zeros(cells.ordinary_count, dtype=int)
    if len(ordinary) > 1:
        position = np.arange(len(ordinary))
        if not cells.is_ordered:
            position = _rank_categories(effects[ordinary], cells.accounts[ordinary])
        amounts = cells.accounts, cells.bads, precision, precision * effects
        accounts, bads, weight, weighted = (compute_span_totals(sum_by_index(position, a[ordinary])) for a in amounts)
        means = weighted / np.maximum(weight, 1e-300)
        steps = [means * recipe.points_to_double / np.log(2)]
        if follows_rates:
            steps.append(bads / np.maximum(accounts, 1e-300) / MIN_RATE_STEP)
        edges = _find_edges(recipe, cells, weighted * means / 2, np.array(steps), accounts, bads)
        block[ordinary] = np.searchsorted(edges[1:], position, side="right")
        effects[ordinary] = np.array([means[span] for span in pairwise(edges)])[block[ordinary]]
    if follows_rates and len(ordinary):
        effects[cells.special] = _limit_special_effects(cells, effects, block[ordinary])
    if cells.is_manual:
        return Merged(cells.bins, np.arange(len(effects)), effects)
    if cells.is_ordered and len(ordinary):
        # An empty cell joins the bin above it.
        nearest = ordinary[np.searchsorted(ordinary, np.arange(len(block))).clip(max=len(ordinary) - 1)]
        block, effects[: len(block)] = block[nearest], effects[nearest]
    bin_of_cell = np.append(block, block.max(initial=-1) + 1 + np.arange(len(effects) - len(block)))
    cuts = tuple(np.array(cells.bins.cuts)[np.flatnonzero(np.diff(block))].tolist()) if cells.bins.cuts else ()
    groups = tuple(bin_of_cell[list(cells.bins.group_of_level)].tolist())
    return Merged(cells.bins.model_copy(update={"cuts": cuts, "group_of_level": groups}), bin_of_cell, effects)


def _limit_special_effects(cells: Cells, effects: FloatArray, block: Array) -> FloatArray:
    """Return the special cells' effects, each limited by the bins that are plainly riskier and plainly safer."""
    ordinary, special = cells.ordinary, cells.special
    accounts, bads = (sum_by_index(block, amounts[ordinary]) for amounts in (cells.accounts, cells.bads))
    bin_effects, special_accounts = np.zeros(len(accounts)), cells.accounts[special, None]
    bin_effects[block] = effects[ordinary]
    pooled = (bads + cells.bads[special, None]) / (accounts + special_accounts)
    margin = SPECIAL_Z * np.sqrt(pooled * (1 - pooled) * (1 / accounts + 1 / special_accounts))
    gaps = bads / accounts - cells.bads[special, None] / special_accounts
    lowest = np.where(gaps < -margin, bin_effects, -np.inf).max(axis=1)
    return np.minimum(np.maximum(effects[special], lowest), np.where(gaps > margin, bin_effects, np.inf).min(axis=1))


def _rank_categories(effects: FloatArray, accounts: FloatArray) -> Array:
    """Return each category's position by increasing effect. Many categories share CELL_COUNT positions."""
    order = np.argsort(effects.round(9), kind="stable")
    position = np.argsort(order)
    if len(order) <= CELL_COUNT:
        return position
    midpoints = (np.cumsum(accounts[order]) - accounts[order] / 2) / accounts.sum()
    return np.unique(np.floor(midpoints * CELL_COUNT + 1e-9), return_inverse=True)[1][position]


def _find_edges(
    recipe: ScorecardRecipe, cells: Cells, value: FloatArray, steps: FloatArray, accounts: FloatArray, bads: FloatArray
) -> list[int]:
    """The arrays are indexed by span, and `value` is the log-likelihood that a span gains as one bin."""
    cost = max(BIN_COST, BIN_COST_SHARE * (np.trace(value, offset=1) - value[0, -1]))
    is_too_small = accounts <= 0
    if not cells.is_manual:
        is_too_small = accounts < min(compute_min_accounts(recipe, cells), accounts[0, -1] * (1 - 1e-9))
        if recipe.min_bin_share is None:
            for span in list(find_distinct_tails(accounts, bads, is_too_small)):
                is_too_small[span] = False
    value = np.where(is_too_small, -np.inf, value)
    can_turn = cells.is_ordered and not cells.trend and recipe.shape == "one_turn"
    directions = [cells.trend] if cells.trend else [RISING, FALLING] if cells.is_ordered else [RISING]
    turn_cost = TURN_COST if can_turn else np.inf
    while True:
        _, edges = max(find_best_partition(value - cost, steps, direction, turn_cost) for direction in directions)
        if cells.is_manual or len(edges) - 1 <= recipe.max_bins:
            return edges
        cost *= 2

"""Cells: the finest bins of a predictor. A card's bins are unions of cells."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.common.arrays import THREAD_COUNT
from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.bins import Bins, sum_by_index
from cutline.training.options import resolve_columns, resolve_trends
from cutline.training.predictors import Array, FloatArray, Predictor, Sample, mask_codes
from cutline.training.scorecard.binned import BinnedPredictor
from cutline.training.scorecard.cuts import list_candidate_cuts
from cutline.training.scorecard.manual import find_categories, parse_manual_cuts, parse_manual_groups, parse_number
from cutline.training.scorecard.ordering import infer_order
from cutline.training.weights import count_accounts


@dataclass(frozen=True)
class Cells(BinnedPredictor):
    """The first `ordinary_count` may be merged; the others are special or missing."""

    ordinary_count: int
    is_ordered: bool
    is_manual: bool
    trend: int  # of the bad rate: 1 if it must rise, -1 if it must fall, or 0

    @cached_property
    def ordinary(self) -> Array:
        """The ordinary cells that have accounts."""
        return np.flatnonzero(self.accounts[: self.ordinary_count])

    @cached_property
    def special(self) -> Array:
        """The other cells that have accounts."""
        return self.ordinary_count + np.flatnonzero(self.accounts[self.ordinary_count :])


def build_cells(recipe: ScorecardRecipe, sample: Sample) -> dict[str, Cells]:
    accounts = count_accounts(sample.is_bad, sample.weight)
    bads = accounts * sample.is_bad
    manual_bins, orders = resolve_columns(recipe.bins, sample, "bins"), resolve_columns(recipe.order, sample, "order")
    special_codes, trends = resolve_special_codes(recipe, sample), resolve_trends(recipe.trend, sample)

    def build_predictor_cells(predictor: Predictor) -> Cells:
        name, values = predictor.name, sample.columns[predictor.name]
        manual, codes = manual_bins.get(name), special_codes.get(name, ())
        if predictor.type == "category":
            order = infer_order(predictor)
            if name in orders:
                order = find_categories(predictor.levels, name, orders[name], "order")
            bins, count, is_ordered = _split_categories(predictor, codes, manual, order)
            is_ordered |= manual is not None and name in trends
        elif name in orders:
            raise CutlineError(f'order: "{name}" is numeric, so it has an order already.')
        else:
            bins = _split_numbers(predictor, values, accounts, codes, manual)
            count, is_ordered = len(bins.cuts) + 1, True
        if name in trends and not is_ordered:
            raise CutlineError(f'trend: the categories of "{name}" have no order. List them in `order`.')
        cell_count = bins.count_bins(predictor)
        index = bins.assign_bins(values).astype(np.min_scalar_type(cell_count), copy=False)
        cell_accounts, cell_bads = (sum_by_index(index, amounts, cell_count) for amounts in (accounts, bads))
        return Cells(bins, index, cell_accounts, cell_bads, count, is_ordered, manual is not None, trends.get(name, 0))

    with ThreadPoolExecutor(THREAD_COUNT) as executor:
        cells = executor.map(build_predictor_cells, sample.predictors.values())
        return dict(zip(sample.predictors, cells, strict=True))


def resolve_special_codes(recipe: ScorecardRecipe, sample: Sample) -> Mapping[str, Sequence[str]]:
    if not isinstance(recipe.special_codes, dict):
        return dict.fromkeys(sample.predictors, recipe.special_codes)
    special_codes = resolve_columns(recipe.special_codes, sample, "special_codes")
    for name, codes in special_codes.items():
        predictor = sample.predictors[name]
        undetected = set(codes).difference(predictor.code_labels.values())
        if predictor.type == "number" and None in map(parse_number, undetected):
            raise CutlineError(f'special_codes: "{name}" is numeric, so its codes must be numbers too.')
    return special_codes


def _split_numbers(
    predictor: Predictor,
    values: FloatArray,
    accounts: FloatArray,
    special_codes: Sequence[str],
    manual_bins: Sequence[Sequence[str]] | None,
) -> Bins:
    declared = {code for code in map(parse_number, special_codes) if code is not None}
    all_codes = tuple(sorted(declared.union(predictor.special_codes)))
    codes = tuple(predictor.model_copy(update={"special_codes": all_codes}).code_labels)
    if manual_bins is not None:
        return parse_manual_cuts(predictor.name, manual_bins).model_copy(update={"special_codes": codes})
    is_ordinary = ~np.isnan(mask_codes(values, codes))
    if not is_ordinary.all():
        values, accounts = values[is_ordinary], accounts[is_ordinary]
    return Bins(cuts=list_candidate_cuts(values, accounts) if len(values) else (), special_codes=codes)


def _split_categories(
    predictor: Predictor, special_codes: Sequence[str], manual_bins: Sequence[Sequence[str]] | None, order: list[int]
) -> tuple[Bins, int, bool]:
    """Return the cells, how many of them are ordinary, and whether those are ordered."""
    special_keys, missing_group = set(map(normalize_name, special_codes)), None
    is_special = np.array([normalize_name(category) in special_keys for category in predictor.levels], dtype=bool)
    group = np.arange(len(predictor.levels))
    if manual_bins is not None:
        group, missing_group = parse_manual_groups(predictor, manual_bins)
    elif order:
        is_special |= ~np.isin(group, order)
        group[order] = np.arange(len(order))
    ordinary_groups = np.unique(group[~is_special])
    group[~is_special] = np.searchsorted(ordinary_groups, group[~is_special])
    group[is_special] = len(ordinary_groups) + np.arange(is_special.sum())
    missing_bin = ordinary_groups.tolist().index(missing_group) if missing_group in ordinary_groups.tolist() else None
    bins = Bins(group_of_level=tuple(group.tolist()), missing_bin=missing_bin, level_order=tuple(order))
    return bins, len(ordinary_groups), bool(order) and manual_bins is None

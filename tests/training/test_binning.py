from itertools import combinations, pairwise

import numpy as np
import pytest

from cutline.training.bins import Bins
from cutline.training.model import sigmoid
from cutline.training.options import RISING
from cutline.training.predictors import MISSING, UNSEEN, Predictor
from cutline.training.scorecard.cells import Cells
from cutline.training.scorecard.curves import CurveFitter
from cutline.training.scorecard.cuts import find_roundest_number, list_candidate_cuts
from cutline.training.scorecard.ordering import infer_order
from cutline.training.scorecard.partition import compute_span_totals, find_best_partition


def test_range_includes_its_lower_bound_and_excludes_special_codes():
    bins = Bins(cuts=(0, 2.5), special_codes=(-9,))
    values = np.array([-np.inf, -1, 0, 2.4, 2.5, np.inf, -9, np.nan])
    assert bins.assign_bins(values).tolist() == [4, 0, 1, 1, 2, 4, 3, 4]
    labels = bins.format_labels(Predictor(name="x", type="number", has_missing=False))
    assert labels == ["< 0", "0 to < 2.5", ">= 2.5", "special -9", "missing"]


def test_unseen_and_missing_categories_have_their_own_bins():
    bins = Bins(group_of_level=(1, 0, 1))
    assert bins.assign_bins(np.array([0, 1, 2, UNSEEN, MISSING], dtype=np.int32)).tolist() == [1, 0, 1, 2, 3]
    predictor = Predictor(name="x", type="category", has_missing=False, levels=("c", "b", "a"))
    assert bins.format_labels(predictor) == ["b", "a, c", "unseen", "missing"]


def test_hundreds_of_cuts_do_not_overflow_the_index():
    assert Bins(cuts=tuple(range(300))).assign_bins(np.array([299.0, np.nan])).tolist() == [300, 301]


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(1, 2, 2), (-1, 0, 0), (34.81, 35.2, 35), (0.1231, 0.1244, 0.124), (9100, 10400, 10000)],
)
def test_cut_is_the_roundest_number_between_two_values(low, high, cut):
    assert find_roundest_number(low, high) == cut


def test_frequent_value_has_a_candidate_cut_on_each_side():
    values = np.r_[-0.001, np.zeros(500), np.linspace(0.001, 1000, 499)]
    cuts = np.array(list_candidate_cuts(values, np.ones(1000)))
    assert len(set(np.searchsorted(cuts, [-0.001, 0, 0.001], side="right"))) == 3


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("turn_cost", [0.3, np.inf])
def test_partition_matches_exhaustive_search(seed, turn_cost):
    rng, cell_count = np.random.default_rng(seed), 7
    value = rng.normal(size=(cell_count + 1, cell_count + 1))
    rate = compute_span_totals(rng.random(cell_count)) / np.maximum(compute_span_totals(np.ones(cell_count)), 1)

    def compute_objective(edges):
        signs = "".join("+" if step > 0 else "-" for step in np.diff([rate[span] for span in pairwise(edges)]))
        cost = np.inf if "-+" in signs else turn_cost if "-" in signs else 0
        return sum(value[span] for span in pairwise(edges)) - cost

    partitions = [
        [0, *inner, cell_count] for size in range(cell_count) for inner in combinations(range(1, cell_count), size)
    ]
    total, edges = find_best_partition(value, 1e9 * rate[None], RISING, turn_cost)
    assert edges == max(partitions, key=compute_objective)
    assert total == pytest.approx(compute_objective(edges), abs=1e-6)


def smooth_rates(accounts, bads, *, is_ordered):
    cells = Cells(Bins(), np.zeros(0), accounts, bads, len(bads), is_ordered, is_manual=False, trend=0)
    curve = CurveFitter(cells).fit_alone()
    return sigmoid(np.log(bads.sum() / (accounts - bads).sum()) + curve.intercept + curve.effects)


def test_smoothing_reduces_the_error_of_observed_rates():
    accounts, true_rates = np.full(50, 40.0), np.linspace(0.1, 0.4, 50)
    bads = np.random.default_rng(1).binomial(40, true_rates).astype(float)
    error = np.abs(smooth_rates(accounts, bads, is_ordered=True) - true_rates).mean()
    assert error < np.abs(bads / accounts - true_rates).mean() / 3


def test_categories_are_shrunk_by_as_much_as_they_are_noise():
    rng, accounts = np.random.default_rng(1), np.full(300, 30.0)
    noise, signal = (rng.binomial(30, rates, 300).astype(float) for rates in (0.2, rng.uniform(0, 0.6, 300)))
    assert smooth_rates(accounts, noise, is_ordered=False).std() < 0.15 * (noise / accounts).std()
    assert smooth_rates(accounts, signal, is_ordered=False).std() > 0.75 * (signal / accounts).std()


def test_cut_beside_a_frequent_value_is_round():
    values = np.r_[np.full(500, 30_000), np.arange(20_002, 40_000, 20)].astype(float)
    cuts = np.array(list_candidate_cuts(values, np.ones(len(values))))
    assert 30_000 in cuts
    assert not (cuts % 10).any()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("job", ["< 1 year", "1 year", "2 years", "10+ years"]),
        ("job", ["6 months", "1 yr", "18 months"]),
        ("income", ["under 20k", "20-40k", "40k to 100k", "over 100k"]),
        ("income", ["$500-$999", "$1,000-$4,999", "$5,000-$9,999"]),
        ("sub_grade", ["A1", "A2", "B1"]),
    ],
)
def test_order_is_inferred_from_bands_and_grades(name, expected):
    levels = (*expected[1:], expected[0])
    order = infer_order(Predictor(name=name, type="category", has_missing=False, levels=levels))
    assert [levels[code] for code in order] == expected


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("branch", ("1", "2", "3")),
        ("purpose", ("A40", "A41", "A42")),
        ("product", ("A", "B", "C")),
        ("rating", ("AA", "A", "B", "C")),
        ("postal", ("100-0001", "150-0002", "530-0001")),
    ],
)
def test_codes_have_no_order(name, levels):
    assert infer_order(Predictor(name=name, type="category", has_missing=False, levels=levels)) == []

"""The policy views against pandas, SciPy, statsmodels and fairlearn, on a weighted book."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from decisions.policy_oracle import GRADES, decide_rows, generate_policy_book, list_scored_rows
from decisions.projects import train_models
from helpers import fetch_rows

RULES = [
    {"name": "judged", "when": "judgments > 1", "then": "reject"},
    {"name": "idle", "when": "amount < 0", "then": "reject"},
    {"name": "grey", "when": "pd between 0.2 and 0.25", "then": "refer"},
    {"name": "staff", "when": "channel = 'staff'", "then": "accept"},
]
CONDITIONS = [
    lambda rows: rows.judgments > 1,
    lambda rows: rows.amount < 0,
    lambda rows: rows.pd.between(0.2, 0.25),
    lambda rows: rows.channel == "staff",
]
POLICIES = {
    "own": ({"rules": RULES, "limit": "9000"}, (CONDITIONS, lambda rows: pd.Series(9000, rows.index)), np.nan),
    "plain": ({"rules": [], "cutoff": 0.1234}, ([], None), 0.1234),
}
KEYS = {"model": "card", "split": "validation"}


@pytest.fixture(scope="module")
def book():
    """`debt` stands in for `gender`. `age` and `religion` are independent of everything."""
    book, rng = generate_policy_book(3000, 2), np.random.default_rng(5)
    book["gender"] = np.where(book.debt + rng.normal(0, 0.1, len(book)) > 0.35, "f", "m")
    book["age"] = rng.integers(18, 80, len(book))
    book["religion"] = rng.choice(["a", "b", "c"], len(book))
    book.loc[:3, "religion"] = "rare"
    return book


@pytest.fixture(scope="module")
def warehouse(book, tmp_path_factory):
    settings = {"good": "good", "split_column": "part", "weight": "weight", "grades": GRADES, "policy": "own"}
    policies = {name: policy for name, (policy, *_) in POLICIES.items()}
    return train_models(tmp_path_factory.mktemp("views"), book, ["card"], policies=policies, **settings)


@pytest.fixture(scope="module", params=POLICIES)
def policy(request):
    return request.param


@pytest.fixture(scope="module")
def rows(book, warehouse, policy):
    rows = decide_rows(list_scored_rows(warehouse, book, "card"), *POLICIES[policy])
    return rows.query("part == 'validation' and status != 'current'").assign(is_bad=lambda rows: rows.status == "bad")


def sum_weighted(rows, values):
    return (rows.weight * values).sum()


def test_waterfall(warehouse, rows, policy):
    actual = fetch_rows(warehouse, "waterfall", **KEYS, policy=policy).set_index(["decided_by", "decision"])
    groups = rows.groupby(["decided_by", "decision"])
    assert set(actual.index[actual.accounts > 0]) == set(groups.groups)
    for key, group in groups:
        expected = {
            "accounts": group.weight.sum(),
            "share": group.weight.sum() / rows.weight.sum(),
            "bad_rate": np.average(group.is_bad, weights=group.weight),
            "profit_if_accepted": sum_weighted(group, group.share * group.cash),
            "profit": sum_weighted(group, group.profit),
            "profit_change": sum_weighted(group, group.profit - group.is_safe * group.cash),
        }
        assert actual.loc[key, list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)
    names = [rule["name"] for rule in POLICIES[policy][0]["rules"]]
    assert list(actual.sort_values("step").index.unique(0)) == [*names, "flags", "cutoff"]


def test_grades_and_their_jeffreys_test(warehouse, rows):
    actual = fetch_rows(warehouse, "grades", **KEYS).set_index("grade")
    assert list(actual.index) == list(GRADES)
    bad_unit, good_unit = (np.average(g.weight, weights=g.weight) for g in (rows[rows.is_bad], rows[~rows.is_bad]))
    for grade, group in rows.groupby("grade"):
        mean_pd, bad_rate = (np.average(values, weights=group.weight) for values in (group.pd, group.is_bad))
        size = group.weight.sum() / (bad_unit * (1 - mean_pd) + good_unit * mean_pd)
        expected = {
            "accounts": group.weight.sum(),
            "bads": sum_weighted(group, group.is_bad),
            "mean_pd": mean_pd,
            "bad_rate": bad_rate,
            "jeffreys_p_value": stats.beta.cdf(mean_pd, size * bad_rate + 0.5, size * (1 - bad_rate) + 0.5),
        }
        assert actual.loc[grade, list(expected)].to_dict() == pytest.approx(expected, rel=1e-6)


def test_strategy_amounts_and_decile_scores(warehouse, rows):
    strategy = fetch_rows(warehouse, "strategy", **KEYS)
    for step in strategy.itertuples():
        accepted = rows[rows.pd <= step.cutoff]
        added = accepted[accepted.pd > max(strategy.cutoff[strategy.cutoff < step.cutoff], default=-1)]
        amount = sum_weighted(accepted, accepted.amount)
        expected = amount, sum_weighted(accepted, accepted.amount * accepted.is_bad) / amount
        assert (step.amount_lent, step.loss_rate) == pytest.approx(expected)
        assert step.marginal_bad_rate == pytest.approx(np.average(added.is_bad, weights=added.weight))
    for decile in fetch_rows(warehouse, "deciles", **KEYS).itertuples():
        scores = rows.card_score[rows.pd.between(decile.min_pd, decile.max_pd)]
        assert (decile.min_score, decile.max_score) == (scores.min(), scores.max())


def test_stress_reweights_the_same_loans(warehouse, rows, policy):
    actual, lent = fetch_rows(warehouse, "stress", **KEYS, policy=policy), rows[rows.is_lent]

    def stress_loans(multiple):
        weight = lent.weight * np.where(lent.is_bad, multiple, 1)
        weight *= lent.weight.sum() / weight.sum()
        return np.average(lent.is_bad, weights=weight), 1000 * (weight * lent.profit).sum() / rows.weight.sum()

    assert dict(zip(actual.scenario, actual.odds_multiple, strict=True)) == {"mild": 1.5, "severe": 2.5}
    for scenario in actual.itertuples():
        assert (scenario.bad_rate, scenario.profit_per_1000) == pytest.approx(stress_loans(scenario.odds_multiple))
        assert stress_loans(scenario.break_even_multiple)[1] == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_fairness_against_fairlearn_and_statsmodels(warehouse, rows, policy):
    from fairlearn.metrics import MetricFrame, demographic_parity_ratio, selection_rate
    from statsmodels.stats.proportion import proportions_ztest

    fairness = fetch_rows(warehouse, "fairness", **KEYS, policy=policy)
    bands = fairness.group_name[fairness.attribute == "age"].tolist()
    edges = [0, *(float(band.split()[-1]) for band in bands[:-1]), 200]
    assert len(bands) == 5
    for attribute, labels in (("gender", rows.gender), ("age", pd.cut(rows.age, edges, labels=bands).astype(str))):
        actual = fairness[fairness.attribute == attribute].set_index("group_name")
        arguments = {"y_true": ~rows.is_bad * 1, "y_pred": rows.is_lent * 1, "sensitive_features": labels}
        rates = MetricFrame(metrics=selection_rate, sample_params={"sample_weight": rows.weight}, **arguments).by_group
        assert actual.accept_rate.to_dict() == pytest.approx(rates.to_dict())
        assert actual.impact_ratio.to_dict() == pytest.approx((rates / rates.max()).to_dict())
        ratio = demographic_parity_ratio(**arguments, sample_weight=rows.weight)
        assert actual.impact_ratio.min() == pytest.approx(ratio)
        sizes = rows.weight.groupby(labels).agg(lambda weight: weight.sum() ** 2 / (weight**2).sum())
        for name, group in rows.groupby(labels):
            pair, lent = [name, rates.idxmax()], group[group.is_lent]
            expected = {
                "p_value": proportions_ztest((rates * sizes)[pair].to_numpy(), sizes[pair].to_numpy())[1],
                "bad_rate": np.average(lent.is_bad, weights=lent.weight),
                "mean_pd": np.average(group.pd, weights=group.weight),
            }
            assert actual.loc[name, list(expected)].to_dict() == pytest.approx(expected, abs=1e-7)


def test_only_a_real_disparity_warns_and_names_its_proxy(warehouse, book):
    (message,) = fetch_rows(warehouse, "notices", code="adverse_impact", severity="warning").message
    assert "group of gender" in message
    assert "stands in for it is debt" in message
    assert "rare" not in set(warehouse["fairness"].group_name)
    proxies = warehouse["fairness_proxies"].set_index(["attribute", "predictor"]).association
    tenths = pd.qcut(book.debt, 10)
    table = pd.crosstab(book.gender, tenths, book.weight, aggfunc="sum").fillna(0).mul(2).astype(int)
    assert proxies["gender", "debt"] == pytest.approx(stats.contingency.association(table), abs=0.01)
    assert proxies.drop(("gender", "debt")).max() < 0.08


def test_report_has_only_the_sections_that_apply(warehouse, small_project_directory):
    page, plain = ((directory / "report.html").read_text() for directory in (warehouse.folder, small_project_directory))
    names = {"waterfall", "grades", "stress", "declines", "fairness"}
    assert {name for name in names if f'id="{name}"' in page} == names - {"declines"}
    assert {name for name in names if f'id="{name}"' in plain} == {"stress"}
    assert "subject to 4 rules and a limit.</h1>" in page
    assert "for a group of gender." in page

"""Results from books, papers and SAS listings, reproduced through the public views."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cutline
from helpers import approx_published, build_imported_recipe, evaluate_scores, fetch_row, fetch_rows

# SAS stops iterating before it has fully converged.
SAS_RELATIVE_TOLERANCE = 1e-3
CATEGORIES = {"ERROR1": (0.05, 1), "ERROR2": (0.5, 0), "VALID1": (0.5, 1), "VALID2": (0.05, 0)}


def build_accounts(counts, profits):
    """Build accounts with the given `counts` and `profits` per confusion category at cut-off 0.116."""
    return pd.DataFrame(
        {"score": score, "bad": bad, "money": abs(profits.get(category, 1)) / counts[category]}
        for category, (score, bad) in CATEGORIES.items()
        for _ in range(counts[category])
    )


def test_profit_tables_match_shen(tmp_path, published):
    paper = published("profit_shen")
    names = ["four_predictors_cutoff_0.116", "four_predictors_cluster_1", "twelve_predictors_cutoff_0.143"]
    counts = [pd.Series(paper[name]["accounts"]) for name in names]
    profits = [pd.Series(paper[name]["profit"]).astype(float) for name in names]
    four_predictor_book = pd.concat(
        [
            build_accounts(counts[1], profits[1]).assign(group="1"),
            build_accounts(counts[0] - counts[1], profits[0] - profits[1]).assign(group="rest"),
        ]
    )
    settings = {"realised": "(1 - 2 * bad) * money", "policies": {"paper": {"cutoff": 0.116}}}
    four_predictor_warehouse = evaluate_scores(tmp_path / "four", four_predictor_book, segments="group", **settings)
    twelve_predictor_warehouse = evaluate_scores(tmp_path / "twelve", build_accounts(counts[2], profits[2]), **settings)
    sources = [
        (four_predictor_warehouse, "", {}),
        (four_predictor_warehouse, "segment_", {"segment": "1"}),
        (twelve_predictor_warehouse, "", {}),
    ]
    for name, (warehouse, prefix, keys) in zip(names, sources, strict=True):
        keys = keys | {"split": "validation", "policy": "paper"}
        confusion = fetch_rows(warehouse, f"{prefix}confusion", **keys).set_index("category")
        total = fetch_row(warehouse, f"{prefix}profit", **keys)
        assert confusion.accounts.to_dict() == paper[name]["accounts"]
        actual = {
            "profit": confusion.profit.to_dict() | {"total": total.profit},
            "profit_per_1000": confusion.profit_per_1000_in_category.to_dict() | {"total": total.profit_per_1000},
        }
        for metric, expected in ((metric, paper[name][metric]) for metric in actual):
            assert {category: actual[metric][category] for category in expected} == approx(
                {category: float(value) for category, value in expected.items()}, abs=0.02
            )
    assert fetch_row(four_predictor_warehouse, "concordance", split="validation").pairs == float(paper["pairs"])
    segment_row = fetch_row(four_predictor_warehouse, "segment_profit", split="validation", policy="paper", segment="1")
    assert (segment_row.profit_rank, round(segment_row.profit_change_if_alone)) == (1, -19305)


def test_gains_table_matches_shen(tmp_path, published):
    table = published("profit_shen")["gains_four_predictors"]
    bads = float(table["bad_rate"]) * np.diff(np.array(table["capture_rate"], dtype=float), prepend=0)
    book = {"score": np.tile(np.linspace(0.9, 0.1, 10), 2), "bad": [1] * 10 + [0] * 10, "w": [*bads, *(0.1 - bads)]}
    gains = fetch_rows(evaluate_scores(tmp_path, book, weight="w"), "gains", split="validation")
    assert gains.ks.values == approx(np.array(table["ks"], dtype=float), abs=0.002)


def test_german_credit_gains_match_published_values(tmp_path, published):
    expected = published("gain_german")
    book = {"bad": [0] * 270 + [1] * 130}
    for name, model in expected.items():
        accepted = np.append(np.arange(270) < int(model["good_accepted"]), np.arange(130) < int(model["bad_accepted"]))
        book[name] = np.where(accepted, 0.1, 0.9)
    warehouse = evaluate_scores(tmp_path, book, models=[build_imported_recipe(name) for name in expected])
    for name, model in expected.items():
        actual = fetch_row(warehouse, "profit", model=name, split="validation", policy="break_even")
        assert actual.profit == approx_published(model["total_gain"])
        assert 100 * actual.accuracy == approx_published(model["accuracy_pct"])
        # The source's positive class is good, so its sensitivity is Cutline's specificity.
        assert 100 * actual.specificity == approx_published(model["sensitivity_pct"])
        assert 100 * actual.sensitivity == approx_published(model["specificity_pct"])
    assert fetch_row(warehouse, "headline").model == "tree"


def test_strategy_table_matches_datacamp(tmp_path, data, published):
    expected = published("strategy_datacamp")
    subsets = [
        {"name": name, "kind": "logistic", "select": "none", "predictors": name.split("+")}
        for name in expected["test_auc_by_predictors"]
    ]
    warehouse = cutline.run(
        data / "datacamp_train.csv",
        folder=tmp_path,
        validation_data=data / "datacamp_test.csv",
        target="loan_status",
        bad=1,
        allow_protected=["age"],
        models=[{"name": "all", "kind": "logistic", "select": "none"}, *subsets],
    )
    assert fetch_row(warehouse, "models", model="all").predictor_count == 7
    strategy = fetch_rows(warehouse, "strategy", model="all", split="validation").set_index("target_accept_rate")
    assert strategy.bad_rate[0.8] == approx_published(expected["logit_on_all_seven_predictors"]["bad_rate_at_80"])
    assert strategy.index[strategy.bad_rate <= 0.08].max() == 0.65
    for name, auc in expected["test_auc_by_predictors"].items():
        assert fetch_row(warehouse, "model_comparison", model=name).auc == approx_published(auc)


def assert_estimates_match(warehouse, expected, terms):
    for name, expected_values in expected.items():
        actual = fetch_row(warehouse, "coefficients", model="all", term=terms.get(name, name))
        for column, reference_key in (("estimate", "estimate"), ("std_error", "se"), ("wald_chi2", "wald")):
            assert actual[column] == approx_published(expected_values[reference_key], rel=SAS_RELATIVE_TOLERANCE)
        assert actual.odds_ratio == approx(np.exp(actual.estimate))


def test_logistic_regression_matches_ucla(tmp_path, data, published):
    expected = published("logistic_ucla")
    recipe = {"kind": "logistic", "reference": {"rank": 4}}
    warehouse = cutline.run(
        data / "ucla_binary.csv",
        folder=tmp_path,
        target="admit",
        bad=1,
        categorical="rank",
        validation=0,
        models=[
            recipe | {"name": "all", "select": "none"},
            # The first removal shows a predictor's joint test, if the others are forced to stay.
            recipe | {"name": "type3", "select": {"predictors": 2}, "keep": ["gre", "gpa"]},
        ],
    )
    assert_estimates_match(warehouse, expected["estimates"], {"Intercept": "intercept", "r1": "rank = 1"})
    joint_test = fetch_row(warehouse, "selection_steps", model="type3")
    assert (joint_test.removed, joint_test.df, joint_test.wald_chi2) == (
        "rank",
        3,
        approx_published(expected["type3"]["rank"], rel=SAS_RELATIVE_TOLERANCE),
    )
    scores = fetch_rows(warehouse, "scores", model="all")
    deviance = -2 * np.log(np.where(scores.is_bad, scores.pd, 1 - scores.pd)).sum()
    assert deviance == approx_published(expected["fit"]["neg2logl"])
    assert fetch_row(warehouse, "notices", topic="no validation").severity == "warning"


def test_logistic_regression_matches_hbat(tmp_path, data, published):
    expected = published("logistic_hbat")
    warehouse = cutline.run(
        data / "HBAT_Split_60.xlsx",
        folder=tmp_path,
        target="X4",
        bad=0,
        where="split60 = 0",
        validation=0,
        predictors=["X13", "X17"],
        models=[{"name": "all", "kind": "logistic", "select": "none"}],
    )
    assert_estimates_match(warehouse, expected["estimates"], {"Intercept": "intercept"})
    actual = fetch_row(warehouse, "concordance").rename({"auc": "c"})
    for name, expected_value in expected["association"].items():
        assert actual[name] == approx_published(expected_value)


def test_auc_comparison_matches_delong(tmp_path, data, published):
    expected = published("auc_delong")
    warehouse = evaluate_scores(
        tmp_path,
        pd.read_csv(data / "delong.csv"),
        target="popind",
        bad=0,
        models=[
            build_imported_recipe("kg", "totscore", "higher_is_riskier"),
            build_imported_recipe("alb", scale="higher_is_safer"),
            build_imported_recipe("tp", scale="higher_is_safer"),
        ],
        policy="accept_all",  # all three models tie on profit, so the first is champion
    )
    actual = warehouse.view("model_comparison").set_index("model")
    for name, (auc, standard_error, *_) in expected["auc_se_lo_hi"].items():
        assert (actual.auc[name], actual.auc_se[name]) == (approx_published(auc), approx_published(standard_error))
    for name, (auc_difference, standard_error, *_, p_value) in expected["minus_kg_est_se_lo_hi_chi2_p"].items():
        actual_difference = actual.loc[name, ["auc_gap_to_champion", "auc_gap_se", "auc_p_value"]]
        assert tuple(actual_difference) == (
            approx_published(auc_difference),
            approx_published(standard_error),
            approx_published(p_value),
        )


@pytest.fixture(scope="module")
def hmeq_warehouse(tmp_path_factory, data):
    return cutline.run(
        data / "hmeq.csv", folder=tmp_path_factory.mktemp("hmeq"), target="BAD", bad=1, models="logistic"
    )


def test_coefficient_of_variation_increases_from_auc_to_auks_to_ks(hmeq_warehouse):
    assert hmeq_warehouse.view("metric_stability").sort_values("cv").metric.tolist() == ["auc", "auks", "ks"]


def test_sas_and_csv_inputs_give_equal_results(tmp_path, data, hmeq_warehouse):
    sas_warehouse = cutline.run(data / "hmeq.sas7bdat", folder=tmp_path, target="BAD", bad=1, models="logistic")
    for view in ("coefficients", "profit"):
        pd.testing.assert_frame_equal(sas_warehouse.view(view), hmeq_warehouse.view(view), rtol=1e-6)

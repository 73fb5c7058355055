import pandas as pd
from pytest import approx

import cutline
from helpers import fetch_row, fetch_rows, generate_book


def test_selection_path_model_matches_standalone_model_of_same_size(project):
    recipe = {"name": "three", "kind": "logistic", "select": {"predictors": 3}}
    path_model = fetch_row(cutline.build(policy="max_profit"), "simplicity", model="two", predictor_count=3)
    standalone_model = fetch_row(cutline.run(models=[recipe], policy="max_profit"), "model_comparison")
    assert path_model.predictor_names == fetch_row(cutline.connect(), "models").predictor_names
    assert (path_model.auc, path_model.ks, path_model.profit_per_1000) == approx(
        (standalone_model.auc, standalone_model.ks, standalone_model.profit_per_1000)
    )


def test_coarse_path_scores_give_nearly_the_same_simplicity(project, monkeypatch):
    expected = cutline.connect().view("simplicity")
    monkeypatch.setattr("cutline.dataset.scoring.MAX_EXACT_HIDDEN_SCORES", 0)
    monkeypatch.setattr("cutline.dataset.scoring.HIDDEN_TRAIN_ROWS", 100)
    actual = (warehouse := cutline.run()).view("simplicity")
    assert actual.auc.tolist() == approx(expected.auc.tolist(), abs=1e-3)
    assert actual.profit_per_1000.tolist() == approx(expected.profit_per_1000.tolist(), rel=0.02)
    assert len(warehouse.query("from raw.path_scores join raw.book using (row_id) where split = 'train'")) < 120


def test_break_even_price_equalizes_net_profit(project):
    price = fetch_row(cutline.connect(), "simplicity", model="two", predictor_count=1).break_even_price
    simplicity = fetch_rows(cutline.build(predictor_cost=price), "simplicity", model="two").set_index("predictor_count")
    assert simplicity.net_profit_per_1000[1] == approx(simplicity.net_profit_per_1000[2])
    assert simplicity.net_profit_per_1000[1] == approx(simplicity.profit_per_1000[1] - 1000 * price)


def test_selection_path_models_are_excluded_from_model_columns(small_project_directory):
    warehouse = cutline.connect(small_project_directory)
    for view in map(warehouse.view, warehouse.views()):
        assert "model" not in view or set(view.model) <= {"logistic", "two"}


def test_champion_is_simplest_model_within_one_standard_error_of_best(small_project_directory, demo_directory):
    for directory in (small_project_directory, demo_directory):
        models = cutline.connect(directory).view("model_comparison")
        profit = models.selection_profit_per_1000
        within_one_se = models[profit.max() - profit <= models.selection_gap_se]
        simplest = within_one_se.sort_values(["predictor_count", "selection_gap_per_1000"]).model.iloc[0]
        assert models.model[models.is_champion].tolist() == [simplest]


def test_cluster_profiles_equal_member_means(small_project_directory):
    warehouse = cutline.connect(small_project_directory)
    members = warehouse.view("canonical_scores").merge(generate_book(), left_on="account_id", right_on="loan_id")
    profiles = warehouse.view("cluster_profiles").pivot(index="cluster", columns="predictor", values="mean")
    assert {"debt", "inquiries", "tenure"} < set(profiles.columns)
    means = members.groupby("cluster")[list(profiles.columns)].mean()
    pd.testing.assert_frame_equal(profiles, means, check_names=False)
    assert warehouse.view("clusters").bad_rate.is_monotonic_increasing


def test_categorical_only_predictors_skip_clustering_with_notice(project):
    warehouse = cutline.run(predictors="region", models="logistic")
    assert warehouse.view("cluster_profiles").empty
    assert "no predictor is numeric" in fetch_row(warehouse, "notices", topic="clusters").message

import json

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from cutline.common.errors import CutlineError
from cutline.settings.recipes import BoostingRecipe
from cutline.training.boosting.fitting import fit_boosting
from cutline.training.loading import load_model
from cutline.training.model import sigmoid
from cutline.training.predictors import encode_columns
from training.samples import make_sample, predict_pd


def fit_trees(columns, is_bad, weight=None, **options):
    return fit_boosting(BoostingRecipe(name="m", kind="boosting", **options), make_sample(columns, is_bad, weight), 0)


@pytest.fixture(scope="module")
def book():
    rng = np.random.default_rng(0)
    debt, tenure, noise = rng.normal(size=(3, 3000))
    home = rng.choice(["own", "rent", "family"], 3000)
    is_bad = rng.random(3000) < sigmoid(-2 + debt**2 + 1.5 * tenure * (home == "rent"))
    debt[rng.random(3000) < 0.1] = np.nan
    return {"debt": debt, "tenure": tenure, "home": home, "noise": noise}, is_bad


@pytest.fixture(scope="module")
def fitted(book):
    return fit_trees(*book)


def test_rounds_adapt_to_the_signal(book, fitted):
    noise_only = fit_trees({"noise": book[0]["noise"]}, book[1])
    assert len(noise_only.model.ensemble.trees) < 10 < 30 < len(fitted.model.ensemble.trees)
    assert roc_auc_score(make_sample(*book).is_bad, fitted.train_pd) > 0.75


def test_effects_add_up_to_the_log_odds(book, fitted):
    model = fitted.model
    columns = encode_columns(model.predictors, pa.table(book[0]))
    effects, pd = model.compute_effects(columns), model.predict(columns)[0]
    log_odds = sum(effects.values())
    typical = (model.ensemble.baseline + sum(tree.values[0] for tree in model.ensemble.trees)) / model.ensemble.divisor
    assert sigmoid(typical + log_odds) == pytest.approx(pd, abs=1e-6)
    assert abs(log_odds.mean()) < 0.01
    assert effects["debt"][np.abs(book[0]["debt"]) > 2].min() > 1 > effects["noise"].max()


@pytest.mark.parametrize(("trend", "sign"), [("rising", 1), ("falling", -1)])
def test_trend_holds_for_any_applicant(book, trend, sign):
    model, grid = fit_trees(*book, trend={"Debt": trend}, max_rounds=25).model, np.linspace(-3, 3, 40)
    applicants = {name: values[:30].repeat(40) for name, values in book[0].items()} | {"debt": np.tile(grid, 30)}
    steps = sign * np.diff(predict_pd(model, applicants).reshape(30, 40))
    assert steps.min() == 0 < steps.max()


def test_trend_of_categories_is_refused(book):
    with pytest.raises(CutlineError, match='"home" has categories'):
        fit_trees(*book, trend={"home": "rising"})


def test_stored_model_is_plain_data_that_gives_the_same_pds(book, fitted):
    stored = fitted.model.model_dump_json()
    assert "sklearn" not in stored
    assert predict_pd(load_model(json.loads(stored)), book[0]).tolist() == predict_pd(fitted.model, book[0]).tolist()


def test_pds_are_on_the_weighted_basis(book):
    weight = np.where(book[1], 1, 9.5)
    pd = predict_pd(fit_trees(*book, weight, max_rounds=30).model, book[0])
    assert np.average(pd, weights=weight) == pytest.approx(np.average(book[1], weights=weight), rel=0.1)


def test_rare_flag_whose_holders_are_all_bad_is_rejected():
    rng = np.random.default_rng(1)
    flag = np.arange(4000) < 60
    model = fit_trees({"debt": rng.normal(size=4000), "flag": flag * 1.0}, flag | (rng.random(4000) < 0.03)).model
    flagged_pd, other_pd = predict_pd(model, {"debt": [0.0, 0.0], "flag": [1.0, 0.0]})
    assert other_pd < 0.06 < 0.6 < flagged_pd

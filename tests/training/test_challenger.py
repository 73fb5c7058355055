import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pytest
import yaml
from pydantic import TypeAdapter
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cutline.common.errors import CutlineError
from cutline.settings.project import validate_settings
from cutline.settings.recipes import ImportedRecipe, Recipe, SklearnRecipe
from cutline.training.challenger.calibration import fit_calibration
from cutline.training.challenger.fitting import MAX_EXPLAINED, fit_challenger
from cutline.training.challenger.model import SklearnModel
from cutline.training.challenger.preprocessing import assign_folds
from cutline.training.challenger.serialization import NotStorableError, decode_value, encode_value
from cutline.training.loading import load_model
from cutline.training.model import sigmoid
from cutline.training.predictors import MISSING, UNSEEN, build_sample, encode_columns
from cutline.training.trainer import Trainer

TREE = "sklearn.tree.DecisionTreeClassifier"
LOGIT = "sklearn.linear_model.LogisticRegression"
NEIGHBOURS = "sklearn.neighbors.KNeighborsClassifier"


class ThirdPartyClassifier(LogisticRegression):
    """Stands for a classifier from another package."""


def generate_table(size, seed):
    rng = np.random.default_rng(seed)
    debt, home = rng.normal(size=size), rng.choice(["own", "rent"], size, p=[0.7, 0.3])
    is_bad = rng.random(size) < sigmoid(-1.5 + 1.5 * debt + (home == "rent"))
    debt[rng.random(size) < 0.05] = np.nan
    others = {"income": rng.lognormal(10, 1, size), "zip": rng.integers(0, 40, size).astype(str)}
    return pa.table({"debt": debt, "home": home} | others), is_bad


def make_sample(table, is_bad, weight=None):
    weight = np.ones(len(is_bad)) if weight is None else weight
    return build_sample(table, is_bad, weight, np.random.default_rng(0).uniform(0.3, 1, len(is_bad)))


def fit_estimator(sample, estimator, seed=1, **options):
    return fit_challenger(SklearnRecipe(name="m", kind="sklearn", estimator=estimator, **options), sample, seed)


def predict_pd(model, table):
    return model.predict(encode_columns(model.predictors, table))[0]


def round_trip(model):
    return load_model(json.loads(model.model_dump_json()))


TRAIN, (HOLDOUT, HOLDOUT_IS_BAD) = make_sample(*generate_table(700, 1)), generate_table(5000, 2)


@pytest.mark.parametrize("name", ["boosting", "tree", "forest", "svm", "neural_net"])
def test_a_built_in_recipe_ranks_is_calibrated_and_survives_storage(name):
    recipe = yaml.safe_load((files("cutline.models") / f"{name}.yml").read_text())
    model = (
        Trainer(TRAIN, 1).fit_model(validate_settings(Recipe, recipe | {"name": name}), list(TRAIN.predictors)).model
    )
    pd = predict_pd(model, HOLDOUT)
    assert roc_auc_score(HOLDOUT_IS_BAD, pd) > 0.73
    assert pd.mean() == pytest.approx(HOLDOUT_IS_BAD.mean(), abs=0.04)
    slope = LogisticRegression(alpha=1e-6).fit(np.log(pd / (1 - pd))[:, None], HOLDOUT_IS_BAD).coef_[0, 0]
    assert 0.7 < slope < 1.5
    loaded = round_trip(model)
    assert (predict_pd(loaded, HOLDOUT) == pd).all()
    assert [predict_pd(loaded, HOLDOUT.slice(index, 1))[0] for index in range(5)] == pd[:5].tolist()
    edge_cases = {"debt": [np.inf, 1e300], "home": ["boat", None], "income": [None, -1.0], "zip": ["new", None]}
    assert np.isfinite(predict_pd(loaded, pa.table(edge_cases))).all()
    assert len(predict_pd(loaded, HOLDOUT.slice(0, 0))) == 0


@pytest.mark.parametrize(
    ("estimator", "params"),
    [
        (LOGIT, {}),
        (NEIGHBOURS, {}),
        ("sklearn.svm.SVC", {}),
        ("sklearn.svm.NuSVC", {"nu": 0.2}),
        ("sklearn.dummy.DummyClassifier", {}),
        ("sklearn.calibration.CalibratedClassifierCV", {}),
        ("sklearn.naive_bayes.BernoulliNB", {}),
        ("sklearn.naive_bayes.GaussianNB", {}),
        ("sklearn.linear_model.SGDClassifier", {}),
        ("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", {}),
        ("sklearn.ensemble.AdaBoostClassifier", {"n_estimators": 5}),
        ("sklearn.ensemble.BaggingClassifier", {"n_estimators": 3}),
        ("sklearn.ensemble.GradientBoostingClassifier", {"n_estimators": 5}),
    ],
)
def test_other_scikit_learn_classifiers_survive_storage(estimator, params):
    model = fit_estimator(TRAIN, estimator, params=params).model
    expected = predict_pd(model, HOLDOUT[:300])
    assert (predict_pd(round_trip(model), HOLDOUT[:300]) == expected).all()
    assert (predict_pd(pickle.loads(pickle.dumps(model)), HOLDOUT[:300]) == expected).all()
    assert not re.search(r"sklearn[\w.]*\._", model.model_dump_json())


PREDICT_SCRIPT = """
import json, sys
import pyarrow.ipc
import cutline.training.clustering.model
from cutline.training.loading import load_model
from cutline.training.predictors import encode_columns
table = pyarrow.ipc.open_file(sys.argv[1]).read_all()
for definition in json.load(sys.stdin):
    model = load_model(definition)
    model.compute_effects(columns := encode_columns(model.predictors, table))
    model.predict(columns)
print(*sys.modules)
"""


def test_loading_and_predicting_import_no_fitting_code(tmp_path):
    trainer = Trainer(TRAIN, 1)
    for name in ("logistic", "scorecard", "tree", "svm"):
        recipe = yaml.safe_load((files("cutline.models") / f"{name}.yml").read_text())
        trainer.fit_recipe(TypeAdapter(Recipe).validate_python(recipe | {"name": name}), list(TRAIN.predictors))
    trainer.fit_recipe(
        ImportedRecipe(name="bureau", kind="imported", column="debt", scale="higher_is_riskier"), ["debt"]
    )
    definitions = [result.model.model_dump(mode="json") for result in trainer.collect_results().fitted.values()]
    table = pa.table({"debt": [1, None], "home": ["own", None], "income": [None, 1.0], "zip": [3.0, None]})
    with pa.ipc.new_file(tmp_path / "rows.arrow", table.schema) as writer:
        writer.write(table)
    command = [sys.executable, "-c", PREDICT_SCRIPT, tmp_path / "rows.arrow"]
    modules = subprocess.check_output(command, input=json.dumps(definitions), text=True).split()
    assert "cutline.training.challenger.trees" in modules
    assert not [
        name for name in modules if re.match(r"(sklearn|scipy|pandas)$|cutline.*(fitting|newton|selection)", name)
    ]


def test_category_spellings_must_match_exactly():
    assert TRAIN.predictors["home"].encode(pa.array(["rent", "Rent", "rent ", None])).tolist() == [
        1,
        UNSEEN,
        UNSEEN,
        MISSING,
    ]


def test_overfitting_estimator_gets_out_of_fold_train_scores():
    table, _ = generate_table(1500, 3)
    sample = make_sample(table.drop_columns("zip"), np.random.default_rng(4).random(1500) < 0.3)
    fitted = fit_estimator(sample, TREE)
    assert roc_auc_score(sample.is_bad, fitted.model.predict(sample.columns)[0]) == 1
    assert roc_auc_score(sample.is_bad, fitted.train_pd) == pytest.approx(0.5, abs=0.05)
    assert predict_pd(fitted.model, HOLDOUT) == pytest.approx(0.3, abs=0.06)


def test_folds_are_even_in_any_range_of_the_draw():
    assert np.bincount(assign_folds(np.random.default_rng(0).uniform(0.95, 1, 3000), 3)).min() > 900


@pytest.mark.parametrize(("estimator", "params"), [(LOGIT, {}), (NEIGHBOURS, {"n_neighbors": 50})])
def test_fit_follows_the_weights(estimator, params):
    # In the light two thirds of the rows x lowers risk; in the heavy third it raises it.
    rng = np.random.default_rng(5)
    x, is_heavy = rng.normal(size=1500), np.arange(1500) < 500
    is_bad = rng.random(1500) < sigmoid(np.where(is_heavy, 2 * x - 2, -2 * x))
    weight = np.where(is_heavy, 30.0, 1.0)
    model = fit_estimator(make_sample(pa.table({"x": x}), is_bad, weight), estimator, params=params).model
    pd = predict_pd(model, pa.table({"x": x}))
    assert roc_auc_score(is_bad[is_heavy], pd[is_heavy]) > 0.75
    assert np.average(pd, weights=weight) == pytest.approx(np.average(is_bad, weights=weight), abs=0.02)


def test_fit_is_determined_by_the_seed():
    forest = {"estimator": "sklearn.ensemble.RandomForestClassifier", "params": {"n_estimators": 3}}
    first, again, other = (fit_estimator(TRAIN, seed=seed, **forest).train_pd for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_max_rows_limits_the_fit_with_a_notice():
    sample = make_sample(*generate_table(12_000, 6))
    fitted = fit_estimator(sample, LOGIT, max_rows=5000)
    assert len(fitted.train_pd) == 5000
    assert "5,000 of the 12,000" in fitted.notices[0].message
    assert predict_pd(fitted.model, HOLDOUT).mean() == pytest.approx(HOLDOUT_IS_BAD.mean(), abs=0.02)


def test_calibration_corrects_a_nonlinear_score_and_preserves_order():
    rng = np.random.default_rng(7)
    true_log_odds = np.sort(rng.normal(-1, 1.2, 20_000))
    is_bad, score = (rng.random(20_000) < sigmoid(true_log_odds)).astype(float), np.sinh(true_log_odds + 1)
    log_odds = fit_calibration(score, is_bad, np.ones(20_000)).compute_log_odds(score)
    assert (np.diff(log_odds) > 0).all()
    assert np.abs(sigmoid(log_odds) - sigmoid(true_log_odds)).mean() < 0.01


def test_separable_small_sample_gives_finite_log_odds():
    is_bad = np.repeat([0.0, 1.0], [38, 18])
    pd = sigmoid(fit_calibration(is_bad, is_bad, np.ones(56)).compute_log_odds(np.array([0.0, 1.0])))
    assert pd == pytest.approx([1 / 40, 19 / 20], abs=1e-3)


def test_an_effect_is_the_fall_in_log_odds_from_a_typical_value():
    model = fit_estimator(TRAIN, LOGIT).model
    columns = encode_columns(model.predictors, HOLDOUT[:50])
    substituted = columns | {"debt": np.full(50, TRAIN.predictors["debt"].median)}
    actual, other = (np.log(pd / (1 - pd)) for pd in (model.predict(columns)[0], model.predict(substituted)[0]))
    effects = model.compute_effects(columns)
    assert effects["debt"] == pytest.approx(actual - other, abs=1e-3)
    assert ((effects["home"] > 0) == (HOLDOUT["home"][:50].to_numpy() == "rent")).all()
    single = model.compute_effects(encode_columns(model.predictors, HOLDOUT.slice(7, 1)))
    assert {name: effect[0] for name, effect in single.items()} == {name: e[7] for name, e in effects.items()}


def test_two_sufficient_risk_factors_are_both_reasons():
    flags = np.random.default_rng(8).random((3, 1000)) < 0.2
    model = fit_estimator(
        make_sample(pa.table(dict(zip("abc", flags * 1.0, strict=True))), flags[0] | flags[1]), TREE
    ).model
    effects = model.compute_effects({name: np.ones(1) for name in "abc"})
    assert {name for name, effect in effects.items() if effect[0] > 0} == {"a", "b"}


def test_wide_model_explains_only_its_most_important_predictors():
    values = np.random.default_rng(9).normal(size=(40, 1000))
    sample = make_sample(pa.table({f"x{index}": x for index, x in enumerate(values)}), values[39] + values[0] > 1)
    effects = fit_estimator(sample, LOGIT).model.compute_effects(sample.columns)
    explained = {name for name, effect in effects.items() if effect.any()}
    assert len(explained) == MAX_EXPLAINED and {"x0", "x39"} <= explained


def test_concurrent_scoring_matches_serial():
    model = fit_estimator(TRAIN, "sklearn.ensemble.HistGradientBoostingClassifier", params={"max_iter": 10}).model
    with ThreadPoolExecutor(2) as pool:
        halves = list(pool.map(lambda half: predict_pd(model, half), [HOLDOUT[:2500], HOLDOUT[2500:]]))
    assert (np.concatenate(halves) == predict_pd(model, HOLDOUT)).all()


@pytest.mark.parametrize(
    ("estimator", "params", "message"),
    [
        ("DecisionTreeClassifier", {}, "full name"),
        ("sklearn.tre.DecisionTreeClassifier", {}, "cannot be imported"),
        ("sklearn.tree.DecisionTreeClasifier", {}, 'Did you mean "DecisionTreeClassifier"'),
        ("sklearn.tree.DecisionTreeRegressor", {}, "not a scikit-learn classifier"),
        ("sklearn.mixture.GaussianMixture", {}, "not a scikit-learn classifier"),
        ("sklearn.metrics.roc_auc_score", {}, "not a scikit-learn classifier"),
        ("sklearn.ensemble.StackingClassifier", {}, "check `params`"),
        (TREE, {"max_dept": 2}, 'Did you mean "max_depth"'),
        (TREE, {"max_depth": -1}, "max_depth"),
    ],
)
def test_invalid_estimator_is_named_in_the_error(estimator, params, message):
    with pytest.raises(CutlineError, match=message):
        fit_estimator(TRAIN, estimator, params=params)


def test_a_class_that_is_no_classifier_is_never_called(tmp_path):
    with pytest.raises(CutlineError, match="not a scikit-learn classifier"):
        fit_estimator(TRAIN, "logging.FileHandler", params={"filename": str(tmp_path / "made")})
    assert not (tmp_path / "made").exists()


def test_a_classifier_from_another_package_scores_but_does_not_load():
    model = fit_estimator(TRAIN, f"{__name__}.ThirdPartyClassifier").model
    assert roc_auc_score(HOLDOUT_IS_BAD, predict_pd(model, HOLDOUT)) > 0.75
    stored = model.model_dump_json()
    with pytest.raises(CutlineError, match=r"ThirdPartyClassifier, which cannot be stored"):
        SklearnModel.model_validate_json(stored)


@pytest.mark.parametrize(
    "name", ["collections.Counter", "sklearn.tree.export_text", "sklearn.utils.Bunch", "sklearn.tree._tree.Tree"]
)
def test_decoding_rejects_classes_outside_the_allowlist(name):
    with pytest.raises(NotStorableError):
        decode_value({"class": name, "state": {"dict": []}})


def test_a_model_that_scores_differently_after_loading_is_refused():
    stored = json.loads(fit_estimator(TRAIN, NEIGHBOURS).model.model_dump_json())
    stored["classifier"]["evaluator"]["probe_scores"] = encode_value(np.zeros(16))
    with pytest.raises(CutlineError, match="no longer gives the scores"):
        SklearnModel.model_validate(stored)

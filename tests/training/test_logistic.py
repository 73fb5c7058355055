import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats

from cutline.settings.recipes import LogisticRecipe
from cutline.training.logistic import design
from cutline.training.logistic.chi_square import compute_log_p_value
from cutline.training.logistic.fitting import LogisticPath
from cutline.training.predictors import build_sample
from helpers import generate_book


def make_sample(frame, is_bad, weight=None):
    weight = np.ones(len(frame)) if weight is None else np.asarray(weight, dtype=float)
    table = pa.Table.from_pandas(pd.DataFrame(frame), preserve_index=False)
    return build_sample(table, np.asarray(is_bad), weight, np.arange(len(weight), dtype=float))


def fit_logistic(sample, select="none", keep=()):
    return LogisticPath(sample, keep, {}).fit_recipe(LogisticRecipe(name="m", kind="logistic", select=select))


def get_coefficients(result):
    return pd.DataFrame(result.tables["coefficients"]).set_index("term")


def encode_with_pandas(frame):
    """Each predictor's columns, coded with pandas alone."""
    blocks = {}
    for name, values in frame.items():
        if values.dtype.kind in "if":
            median = float(f"{values.quantile(0.5, interpolation='lower'):.3g}")
            flag = {f"{name} is missing": values.isna()} if values.hasnans else {}
            blocks[name] = pd.DataFrame({name: values.fillna(median)} | flag)
        else:
            labels = (f"{name} = " + values).fillna(f"{name} is missing")
            labels = labels.where(labels.map(labels.value_counts()) >= 20, f"{name} is another level")
            blocks[name] = pd.get_dummies(labels).drop(columns=labels.mode()[0])
    return {name: block.astype(float) for name, block in blocks.items()}


def fit_statsmodels(blocks, is_bad):
    x = pd.concat(blocks.values(), axis=1).assign(intercept=1.0)
    return sm.Logit(np.asarray(is_bad, dtype=float), x).fit(disp=0, tol=1e-12)


def assert_same_fit(result, expected):
    assert get_coefficients(result).estimate.to_dict() == approx(expected.params.to_dict(), rel=1e-6)
    assert get_coefficients(result).std_error.to_dict() == approx(expected.bse.to_dict(), rel=1e-4)


@pytest.mark.parametrize(("file", "target"), [("hmeq.csv", "BAD"), ("datacamp_train.csv", "loan_status")])
def test_backward_selection_equals_a_statsmodels_loop(data, file, target):
    frame = pd.read_csv(data / file).drop(columns="Unnamed: 0", errors="ignore")
    is_bad = frame.pop(target)
    path, blocks = LogisticPath(make_sample(frame, is_bad), [], {}), encode_with_pandas(frame)
    removed = []
    while True:
        expected = fit_statsmodels(blocks, is_bad)
        actual = path.fit_recipe(LogisticRecipe(name="m", kind="logistic", select={"predictors": len(blocks)}))
        assert_same_fit(actual, expected)
        assert [step["removed"] for step in actual.tables["selection_steps"]] == removed
        if len(blocks) == 1:
            break
        tests = {
            name: expected.wald_test(
                np.eye(len(expected.params))[expected.params.index.isin(block.columns)], scalar=True
            )
            for name, block in blocks.items()
        }
        removed.append(max(tests, key=lambda name: tests[name].pvalue))
        del blocks[removed[-1]]


def test_high_cardinality_predictors_in_many_blocks_match_statsmodels(monkeypatch):
    monkeypatch.setattr(design, "BLOCK_VALUES", 1)
    rng, book = np.random.default_rng(0), generate_book(20_000)
    frame = book[["debt", "region"]].assign(
        state=rng.choice(list("ABCDEFGHIJKLMNO"), len(book)), job=rng.choice([*"abcdefghijk", None], len(book))
    )
    is_bad = book.status == "bad"
    assert_same_fit(fit_logistic(make_sample(frame, is_bad)), fit_statsmodels(encode_with_pandas(frame), is_bad))


def test_weights_with_missing_values_give_the_estimates_of_copies():
    rng, book = np.random.default_rng(0), generate_book()
    frame = book[["debt", "tenure", "region"]].mask(rng.random((len(book), 3)) < 0.1)
    is_bad, weight = book.status == "bad", rng.integers(1, 5, len(book))
    copies = book.index.repeat(weight)
    weighted, copied = (
        fit_logistic(make_sample(frame, is_bad, weight)),
        fit_logistic(make_sample(frame.loc[copies], is_bad[copies])),
    )
    assert get_coefficients(weighted).estimate.to_dict() == approx(
        get_coefficients(copied).estimate.to_dict(), rel=1e-8
    )
    # Copies of a loan are one cluster, so statsmodels' clustered errors are the sandwich.
    x = pd.concat(encode_with_pandas(frame.loc[copies].reset_index(drop=True)).values(), axis=1).assign(intercept=1.0)
    clustered = {"groups": copies.values, "use_correction": False}
    expected = sm.Logit(is_bad[copies].values, x).fit(disp=0, cov_type="cluster", cov_kwds=clustered)
    assert get_coefficients(weighted).std_error.to_dict() == approx(expected.bse.to_dict(), rel=1e-4)


def test_missing_values_get_their_own_bad_rate():
    book = generate_book()
    book.loc[:99, ["debt", "status"]] = [[np.nan, "bad" if n < 77 else "good"] for n in range(100)]
    sample = make_sample(book[["debt"]], book.status == "bad")
    assert fit_logistic(sample).model.predict(sample.columns)[0][:100] == approx(0.77)


@pytest.mark.parametrize("kind", ["complete", "quasi", "category", "jointly"])
def test_separation_is_named_and_penalised(kind):
    book = generate_book()
    is_bad = book.status == "bad"
    leak = {
        "complete": is_bad + book.noise / 100,
        "quasi": is_bad * book.noise.clip(0),
        "category": book.region.where(is_bad | (book.index > 100), "vault"),
        "jointly": book.tenure + is_bad,
    }[kind]
    result = fit_logistic(make_sample(book[["tenure", "debt"]].assign(leak=leak), is_bad))
    assert "leak" in result.notices[0].columns
    assert "vault" not in result.notices[0].message
    assert result.notices[0].values == (("vault",) if kind == "category" else ())
    assert result.notices[0].code == "separation"
    assert result.notices[0].model == "m"
    assert get_coefficients(result).estimate.abs().max() < 100
    if kind in ("quasi", "category"):
        assert get_coefficients(result).is_penalised.sum() == 1


def test_shared_missing_indicator_is_restored_when_its_duplicate_is_removed():
    book = generate_book()
    frame = book[["noise", "debt"]].mask(pd.Series(book.index % 5 == 0), axis=0)
    sample = make_sample(frame, book.status == "bad")
    assert "debt is missing" not in get_coefficients(fit_logistic(sample)).index
    assert get_coefficients(fit_logistic(sample, {"predictors": 1})).index.tolist() == [
        "intercept",
        "debt",
        "debt is missing",
    ]


def test_collinear_predictor_is_removed_first():
    book = generate_book()
    sample = make_sample(book[["tenure", "inquiries"]].assign(total=book.tenure + book.inquiries), book.status == "bad")
    (step,) = fit_logistic(sample, {"stay": 0.05}).tables["selection_steps"]
    assert (step["removed"], step["reason"]) == ("total", "redundant")


def test_predictor_in_keep_is_not_removed():
    book = generate_book()
    sample = make_sample(book[["debt", "inquiries", "noise"]], book.status == "bad")
    assert [p.name for p in fit_logistic(sample, {"predictors": 2}, keep=["noise"]).model.predictors] == [
        "debt",
        "noise",
    ]


def test_min_concordance_selects_the_fewest_predictors_that_reach_it():
    book = generate_book()
    sample = make_sample(book[["debt", "inquiries", "tenure"]], book.status == "bad")
    assert len(fit_logistic(sample, {"min_concordance": 0.65}).model.predictors) == 1
    unreached = fit_logistic(sample, {"min_concordance": 0.95})
    assert len(unreached.model.predictors) == 3
    assert "best there is" in unreached.notices[0].message


def test_p_values_keep_their_order_where_they_underflow():
    assert compute_log_p_value(5000, 1) == approx(np.log(2) + stats.norm.logsf(np.sqrt(5000)))
    assert compute_log_p_value(5000, 2) == approx(-2500)
    assert compute_log_p_value(5000, 4) == approx(-2500 + np.log(2501))
    assert compute_log_p_value(5020, 10) > compute_log_p_value(5000, 1)


def test_log_p_value_matches_scipy():
    chi2, df = (grid.ravel() for grid in np.meshgrid([0, 1e-6, 0.5, 3.84, 90, 1300], [0.3, 1, 2, 3, 7.5, 99, 1500]))
    actual = list(map(compute_log_p_value, chi2, df, strict=True))
    assert actual == approx(stats.chi2.logsf(chi2, df), rel=1e-10, abs=1e-12)

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import fit_recipe, make_sample

from cutline.common.errors import CutlineError
from cutline.settings.recipes import Select
from cutline.training.logistic import newton, selection


@pytest.mark.parametrize(("kind", "is_weighted"), [("logistic", False), ("logistic", True), ("scorecard", False)])
@pytest.mark.parametrize("limit", ["MAX_EXACT_PREDICTORS", "MAX_EXACT_ROWS"])
def test_sweeping_selects_the_model_of_exact_refits(monkeypatch, kind, is_weighted, limit):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(16, 2000)) + 0.5 * rng.normal(size=2000)
    is_bad = rng.random(2000) < 1 / (1 + np.exp(1 - np.linspace(0.6, 0.1, 4) @ values[-4:]))
    values = values.round()
    values[8:14, :200] = np.nan  # these share one missing indicator
    columns = {f"x{index}": column for index, column in enumerate(values)} | {"job": rng.choice(list("abcd"), 2000)}
    sample = make_sample(columns, is_bad, rng.uniform(1, 3, 2000) if is_weighted else None)
    expected = fit_recipe(kind, sample)
    monkeypatch.setattr(selection, limit, 1)
    monkeypatch.setattr(newton, "PILOT_ROWS", 500)
    monkeypatch.setattr(selection, "MAX_CACHED_TERMS", 1)
    actual = fit_recipe(kind, sample)
    pd.testing.assert_frame_equal(*(pd.DataFrame(fit.tables["coefficients"]) for fit in (actual, expected)), rtol=1e-3)
    actual_steps, expected_steps = (
        {step["removed"]: step.get("wald_chi2") for step in fit.tables["selection_steps"]} for fit in (actual, expected)
    )
    assert actual_steps == approx(expected_steps, abs=0.1)
    assert actual_steps != expected_steps


def test_a_near_tie_on_a_large_sample_is_decided_by_an_exact_fit(monkeypatch):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 500))
    is_bad = rng.random(500) < 1 / (1 + np.exp(-a - b))
    # With every row also mirrored, a and b are equally significant.
    sample = make_sample({"a": np.r_[a, b], "b": np.r_[b, a], "noise": np.r_[noise, noise]}, np.r_[is_bad, is_bad])
    expected = fit_recipe("logistic", sample, select=Select(predictors=1)).tables["selection_steps"][-1]
    monkeypatch.setattr(selection, "MAX_EXACT_ROWS", 1)
    actual = fit_recipe("logistic", sample, select=Select(predictors=1)).tables["selection_steps"][-1]
    assert actual["wald_chi2"] == approx(expected["wald_chi2"], rel=1e-4)


@pytest.mark.parametrize("kind", ["logistic", "scorecard"])
def test_term_limit_from_both_sides(monkeypatch, kind):
    monkeypatch.setattr(selection, "MAX_TERMS", 2)
    values = np.random.default_rng(0).integers(0, 3, (3, 200))
    sample = make_sample(dict(zip("abc", values, strict=True)), np.arange(200) % 3 == 0)
    assert fit_recipe(kind, sample.select_columns("ab")).model.predictors
    with pytest.raises(CutlineError, match=r"3 terms; the limit is 2\. List fewer columns in `predictors`"):
        fit_recipe(kind, sample)

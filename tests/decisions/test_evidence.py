"""No automatic decision without evidence, and no promotion against it."""

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from decisions.projects import build_applications, generate_scored_book, get_promoted_project, train_models
from helpers import fetch_row, fetch_rows

pytestmark = pytest.mark.slow

rng = np.random.default_rng(2)


@pytest.mark.parametrize("model", ["plain", "card", "tree"])
def test_implausible_numbers_are_referred(tmp_path_factory, model):
    changes = [{"tenure": 999}, {"inquiries": -1}, {"debt": np.inf}, {"tenure": 75}, {}]
    decided = get_promoted_project(tmp_path_factory, model).decide(build_applications(*changes))
    assert decided.decision.tolist() == ["refer"] * 3 + ["accept"] * 2


def test_special_codes_are_decided_and_monitored_as_categories(tmp_path):
    book = generate_scored_book(6000)
    is_coded = rng.random(len(book)) < np.where(book.status == "bad", 0.3, 0.02)
    book.loc[is_coded & (book.index % 3 == 0), "debt"] = np.inf
    book.loc[is_coded & (book.index % 3 == 1), "inquiries"] = -9
    book["tenure"] = book.tenure.astype(object).mask(is_coded & (book.index % 3 == 2), "B")
    book.to_csv(tmp_path / "loans.csv", index=False)
    warehouse = train_models(tmp_path, tmp_path / "loans.csv", ["card"], segments=["debt"], clusters=2)
    cutline.promote(folder=tmp_path)
    typical = {"debt": 0.35, "inquiries": 1, "tenure": 50}
    changes = [{"debt": np.inf}, {"inquiries": -9}, {"tenure": "B"}, {"inquiries": -8}, {"tenure": "Z"}, {}]
    build_applications(*(typical | change for change in changes)).to_csv(tmp_path / "batch.csv", index=False)
    assert warehouse.decide(tmp_path / "batch.csv").decision.tolist() == ["reject"] * 3 + ["refer"] * 2 + ["accept"]
    cutline.score(tmp_path / "batch.csv", "june", folder=tmp_path)
    assert {"special inf", "special -9", "special B"} <= set(warehouse.view("drift_bins").bin)
    assert np.isfinite(warehouse.view("cluster_profiles").select_dtypes("number").fillna(0)).all(axis=None)


def test_application_that_fails_where_is_referred(tmp_path):
    book = generate_scored_book().assign(mob=lambda loans: loans.index % 40, loan_status="Closed")
    where = "noise < 1 and status in ('bad', 'good') and mob >= 12 and loan_status = 'Closed'"
    warehouse = train_models(tmp_path, book, ["plain"], where=where)
    assert cutline.promote(folder=tmp_path).population == ["noise < 1"]
    decided = warehouse.decide(build_applications({}, {"noise": 2}).assign(status="new", mob=0, loan_status="New"))
    assert (decided.decision.tolist(), decided["flags"][1]) == (["accept", "refer"], "fails noise < 1")


def test_model_that_uses_a_suspected_leak_needs_force(tmp_path):
    book = generate_scored_book()
    book["late"] = rng.normal(size=len(book)) + 2.1 * (book.status == "bad")
    models = [{"name": name, "kind": "logistic", "predictors": ["debt", name]} for name in ("late", "inquiries")]
    train_models(tmp_path, book, models)
    with pytest.raises(CutlineError, match="a leak is suspected"):
        cutline.promote("late", folder=tmp_path)
    cutline.promote("inquiries", folder=tmp_path)


@pytest.mark.parametrize("has_failed", [False, True])
def test_promotion_rests_on_the_test_split(tmp_path, has_failed):
    book = generate_scored_book(6000).assign(issued=pd.date_range("2020-01-01", periods=6000, freq="4h"))
    if has_failed:
        book.loc[(book.issued >= "2022-01-01") & (rng.random(len(book)) < 0.3), "status"] = "bad"
    warehouse = train_models(tmp_path, book, ["plain"], date="issued", test_from="2022-01-01")
    if has_failed:
        with pytest.raises(CutlineError, match="it fails on test"):
            cutline.promote(folder=tmp_path)
    cutline.promote(folder=tmp_path, force=has_failed)
    promotion = fetch_row(warehouse, "promotions")
    expected = fetch_row(warehouse, "profit", split="test", policy="break_even")
    assert (promotion.split, promotion.bad_rate) == ("test", pytest.approx(expected.bad_rate))
    cutline.score(book[book.issued >= "2022-01-01"], "test loans", folder=tmp_path)
    assert fetch_rows(warehouse, "drift").psi.max() == pytest.approx(0, abs=1e-9)


def test_what_if_build_is_not_promoted_without_force(project):
    cutline.build(gain="0.9 * amount")
    with pytest.raises(CutlineError, match=r"overrode gain in cutline\.yml"):
        cutline.promote()
    cutline.build()
    cutline.promote()

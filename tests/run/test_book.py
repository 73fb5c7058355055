"""Outcomes, ids, weights, filters and splits."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cutline
from cutline import CutlineError
from helpers import fetch_row, fetch_rows, generate_book

BASE_SETTINGS = {"target": "status", "bad": "bad", "models": "four", "clusters": 0}


@pytest.mark.parametrize(
    ("column_overrides", "settings", "message"),
    [
        ({}, {"bad": []}, r"2 values: good \(1,\d+\), bad \(\d+\).\nSay which are bad"),
        ({}, {"bad": "default"}, 'no loan has "default"'),
        ({}, {"good": "bad"}, "both bad and good"),
        ({}, {"target": "staus"}, 'Did you mean "status"'),
        ({}, {"target": "noise"}, "too many for an outcome"),
        ({}, {"target": "region", "bad": "west"}, "Say which are good"),
        ({}, {"target": "region", "bad": ["west", "suoth"], "good": "north"}, 'no loan has "suoth"'),
        ({"status": "good"}, {}, "has only good"),
        ({"status": ["bad"] * 5 + ["good"] * 1995}, {}, "at least 10 of each"),
        ({}, {"id": "tenure"}, "not unique"),
        ({"w": [1] * 1999 + [-1]}, {"weight": "w"}, "negative in 1 rows, first in data row 2,000"),
        ({}, {"where": "tenure > 100"}, "keeps none"),
        ({}, {"where": "tenuree > 30"}, 'Did you mean "tenure"'),
        ({}, {"where": "tenure > (select 1)"}, "no query"),
        ({}, {"where": "true; drop table raw.input"}, "one SQL expression"),
        ({}, {"gain": "avg(amount)"}, "no query, alias, aggregate"),
        ({}, {"gain": "region"}, "not a number"),
        ({}, {"gain": "case when status = 'good' then 1 end"}, "which is the target"),
        ({}, {"loss": "-amount"}, "positive amounts"),
        ({"amount": [1] * 1998 + [None] * 2}, {"amount": "amount"}, "no value for 2 accounts, first in data row 1,999"),
        ({}, {"split_column": "region"}, "Label rows train and validation"),
        ({}, {"predictors": ["debt", "status"]}, "cannot predict itself"),
        ({}, {"segments": "loan_id"}, "over 1,000 values"),
    ],
)
def test_invalid_input_reports_cause_and_writes_no_files(tmp_path, column_overrides, settings, message):
    with pytest.raises(CutlineError, match=message):
        cutline.run(generate_book().assign(**column_overrides), folder=tmp_path, **BASE_SETTINGS | settings)
    assert not list(tmp_path.iterdir())


def test_split_assignment_is_stable_under_appends_and_reordering(tmp_path, small_project_directory):
    extended_book = pd.concat([generate_book(500, seed=1), generate_book()]).sample(frac=1, random_state=0)
    before = cutline.connect(small_project_directory).view("accounts").set_index("account_id").split
    after = (
        cutline.run(extended_book, folder=tmp_path, id="loan_id", **BASE_SETTINGS)
        .view("accounts")
        .set_index("account_id")
        .split
    )
    assert (after[before.index] == before).all()
    assert (after == "validation").mean() == approx(0.3, abs=0.03)


def test_headline_uses_out_of_time_split(tmp_path):
    book = generate_book().assign(issued=pd.date_range("2020-01-01", periods=2000).strftime("%Y-%m-%d"))
    book["status"] = np.where(book.status == "bad", 0, 2)
    settings = BASE_SETTINGS | {"bad": "0", "date": "issued", "test_from": "2024-01-01", "where": "tenure >= 25"}
    warehouse = cutline.run(book, folder=tmp_path, **settings)
    out_of_time_loans = book[(book.issued >= "2024") & (book.tenure >= 25)]
    headline = fetch_row(warehouse, "headline")
    assert (headline.split, headline.accounts) == ("test", len(out_of_time_loans))
    assert headline.accept_all_bad_rate == approx((out_of_time_loans.status == 0).mean())
    assert fetch_rows(warehouse, "accounts", split="test").account_id.astype(int).sort_values().tolist() == list(
        out_of_time_loans.index + 1
    )


def test_weights_restore_population_bad_rate_after_oversampling(tmp_path):
    book = generate_book(6000)
    is_bad = book.status == "bad"
    book["w"] = np.where(is_bad, 1, 49 * is_bad.sum() / (~is_bad).sum())
    warehouse = cutline.run(book, folder=tmp_path, weight="w", **BASE_SETTINGS)
    train = fetch_row(warehouse, "calibration_summary", split="train")
    assert train.bad_rate == approx(0.02, abs=0.001)
    assert train.mean_pd == approx(train.bad_rate, abs=1e-6)
    assert fetch_row(warehouse, "headline").accept_rate > 0.99


def test_columns_may_have_any_name(tmp_path, small_project_directory):
    column_names = {
        "debt": "pd",
        "tenure": 'a "b" = c\'s',
        "inquiries": "查询",
        "region": "split",
        "noise": "Row.Id {{ x }}",
    }
    book = generate_book().rename(columns=column_names | {"amount": "weight"}).assign(amount="big")
    settings = {"id": "loan_id", "amount": "weight", "gain": "0.3 * amount + 0 * pd", "segments": "split"}
    warehouse = cutline.run(book, folder=tmp_path, target="status", bad="bad", models="logistic", **settings)
    baseline_warehouse = cutline.connect(small_project_directory)
    assert {"pd", 'a "b" = c\'s', "查询", "split = west"} <= set(warehouse.view("coefficients").term)
    assert warehouse.view("profit").profit.values == approx(
        fetch_rows(baseline_warehouse, "profit", model="logistic").profit.values
    )

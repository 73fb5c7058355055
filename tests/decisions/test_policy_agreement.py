"""Under random policies, pandas, the back-test, the money views, `score`, `decide` and the exported SQL agree."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.commands.export import export_model
from decisions.policy_oracle import GRADES, decide_rows, draw_policy, generate_policy_book, list_scored_rows
from decisions.projects import copy_project, train_models
from helpers import fetch_row, fetch_rows

pytestmark = pytest.mark.slow
BOOK = generate_policy_book(1500, 0)
PATH = {"name": "path", "kind": "logistic", "select": {"predictors": 3}}
BOOSTING = {"name": "boosting", "kind": "boosting"}
WORDING = {"labels": {"tenure": "Time, in months"}, "reasons": dict.fromkeys(["debt", "inquiries"], "It's the debts")}


@dataclass
class Case:
    warehouse: cutline.Warehouse
    settings: dict
    functions: tuple

    def decide(self, model, cutoff=None):
        if cutoff is None:
            cutoff = fetch_row(self.warehouse, "cutoffs", model=model, policy="random").cutoff
            cutoff = cutoff if self.settings.keys() - {"model", "rules", "limit"} else np.nan
        return decide_rows(list_scored_rows(self.warehouse, BOOK, model), self.settings, self.functions, cutoff)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    settings = {"good": "good", "split_column": "part", "weight": "weight", "segments": ["region"], "grades": GRADES}
    return train_models(tmp_path_factory.mktemp("policy"), BOOK, ["card", PATH], **settings | WORDING)


@pytest.fixture(scope="module", params=range(12))
def case(request, trained, tmp_path_factory):
    warehouse = copy_project(trained, tmp_path_factory.mktemp("case") / "project")
    score = int(list_scored_rows(trained, BOOK, "card").card_score.quantile(0.3))
    settings, functions = draw_policy(np.random.default_rng(request.param), score)
    cutline.build(folder=warehouse.folder, policy="random", policies={"random": settings})
    return Case(warehouse, settings, functions)


def run_exported_sql(warehouse, applications):
    """Yield the decisions of SQLite and DuckDB, after each has passed the exported check."""
    with closing(sqlite3.connect(":memory:")) as connection:
        applications.to_sql("applications", connection, index=False)
        assert not connection.execute(export_model(warehouse.folder, "sqlite", "", None, check=True)).fetchall()
        yield pd.read_sql(export_model(warehouse.folder, "sqlite", "applications", None), connection)
    with duckdb.connect() as connection:
        connection.register("applications", applications)
        yield connection.sql(export_model(warehouse.folder, "duckdb", "applications", None)).df()


def assert_columns_equal(actual, expected, columns):
    for column in columns:
        if column in ("amount_lent", "profit", "expected_profit"):
            np.testing.assert_allclose(actual[column].astype(float), expected[column], atol=1e-8, err_msg=column)
        else:
            assert actual[column].fillna("").tolist() == expected[column].fillna("").tolist(), column


def test_all_four_paths_equal_pandas(case, tmp_path):
    warehouse, applications = case.warehouse, BOOK[BOOK.part == "validation"]
    cutline.promote(folder=warehouse.folder, force=True)
    applications.to_csv(tmp_path / "batch.csv", index=False)
    cutline.score(tmp_path / "batch.csv", "replayed", folder=warehouse.folder)
    expected = case.decide("card").loc[applications.loan_id]
    expected["expected_profit"] = expected.share * expected.amount * (0.3 - 1.3 * expected.pd)
    columns = ["decision", "decided_by", "grade", *(["amount_lent"] if case.settings["limit"] else [])]

    backtest = fetch_rows(warehouse, "backtest", model="card", policy="random").set_index("account_id")
    assert_columns_equal(backtest.loc[expected.index], expected, [*columns, "profit"])
    live = warehouse.decide(applications).set_index("account_id")
    for result in (live.reset_index(), warehouse["decisions"], *run_exported_sql(warehouse, applications)):
        result = result.set_index("account_id").loc[expected.index]
        assert_columns_equal(result, expected, [*columns, "expected_profit"])
        assert_columns_equal(result, live, ["reasons", "flags"])
    assert live.reasons.notna().tolist() == (live.decision == "reject").tolist()
    for rule in case.settings["rules"]:
        rejected = live[(live.decided_by == rule["name"]) & (live.decision == "reject")]
        assert set(rejected.reasons) <= {rule.get("reason", rule["name"])}


@pytest.mark.parametrize("model", ["card", "path"])
def test_money_views_equal_pandas(case, model):
    rows = case.decide(model).query("part == 'validation' and status != 'current'")

    def summarize(rows):
        lent = rows[rows.is_lent]
        return {
            "profit_per_1000": 1000 * np.average(rows.profit, weights=rows.weight),
            "uplift_per_1000": 1000 * np.average(rows.profit - rows.cash, weights=rows.weight),
            "accept_rate": lent.weight.sum() / rows.weight.sum(),
            "bad_rate": np.average(lent.status == "bad", weights=lent.weight),
        }

    keys, expected = {"model": model, "split": "validation", "policy": "random"}, summarize(rows)
    actual = fetch_row(case.warehouse, "profit", **keys)
    assert actual[list(expected)].to_dict() == pytest.approx(expected)
    assert actual.refer_rate == pytest.approx(np.average(rows.decision == "refer", weights=rows.weight))
    compared = fetch_row(case.warehouse, "model_comparison", model=model)
    assert compared.profit_per_1000 == pytest.approx(expected["profit_per_1000"])
    assert compared.is_champion == (model == "card")
    west = fetch_row(case.warehouse, "segment_profit", **keys, segment="west")
    assert west[list(expected)].to_dict() == pytest.approx(summarize(rows[rows.region == "west"]))
    own = fetch_row(case.warehouse, "segment_cutoffs", model=model, segment="west")
    own_rows = case.decide(model, own.own_cutoff).loc[rows.index[rows.region == "west"]]
    assert own.own_profit_per_1000 == pytest.approx(1000 * np.average(own_rows.profit, weights=own_rows.weight))
    if model == "card":
        headline, shares = fetch_row(case.warehouse, "headline"), rows.weight / rows.weight.sum()
        deviations = shares * (1000 * rows.profit - expected["profit_per_1000"])
        error = np.sqrt((deviations**2).sum() * len(rows) / (len(rows) - 1))
        assert headline.profit_ci_upper == pytest.approx(expected["profit_per_1000"] + 1.959964 * error)


def test_cutoff_meets_its_target_with_the_rules_counted(case):
    settings, cutoff = case.settings, fetch_row(case.warehouse, "cutoffs", model="card", policy="random")
    never, always = (case.decide("card", bound).query("part == 'train' and status != 'current'") for bound in (-1, 1))
    candidates = pd.DataFrame(index=[-1, *np.unique(always.pd[always.is_lent & ~never.is_lent])])
    lent = [always[never.is_lent | (always.is_lent & (always.pd <= bound))] for bound in candidates.index]
    candidates["accept_rate"] = [rows.weight.sum() / always.weight.sum() for rows in lent]
    candidates["bad_rate"] = [rows.weight[rows.status == "bad"].sum() / (rows.weight.sum() or np.nan) for rows in lent]
    if "accept_rate" in settings:
        assert cutoff.cutoff == min(candidates.query("accept_rate >= 0.5").index, default=1)
    elif "max_bad_rate" in settings:
        assert cutoff.cutoff == max(candidates.query("bad_rate <= 0.15").index, default=-1)
    elif "score" in settings:
        assert (always.pd <= cutoff.cutoff).tolist() == (always.card_score >= settings["score"]).tolist()
        assert cutoff.cutoff_score == settings["score"]
    else:
        assert cutoff.cutoff == pytest.approx(settings.get("cutoff", 0.3 / 1.3))


@pytest.mark.parametrize("recipe", [PATH, BOOSTING], ids=lambda recipe: recipe["name"])
def test_exported_reasons_equal_live_ones_for_each_kind(tmp_path, recipe):
    # So strict a cut-off rejects accounts that are safer than average in every predictor.
    policy = {
        "accept_rate": 0.03,
        "rules": [{"name": "late", "when": "judgments > 1 or score > 0.6", "then": "reject"}],
    }
    settings = {"good": "good", "split_column": "part", "weight": "weight", "policies": {"strict": policy}}
    warehouse = train_models(tmp_path, BOOK, [recipe], policy="strict", labels=WORDING["labels"], **settings)
    cutline.promote(folder=tmp_path, force=True)
    live = warehouse.decide(BOOK)
    assert live.reasons.nunique() > 10
    for result in run_exported_sql(warehouse, BOOK):
        assert_columns_equal(result.set_index("account_id").loc[live.account_id], live, ["decided_by", "reasons"])


def test_hidden_models_and_the_choice_of_champion_count_the_rules(tmp_path):
    rules = [
        {"name": "late", "when": "judgments > 0", "then": "reject"},
        {"name": "a", "when": "grade = 'A'", "then": "accept"},
    ]
    settings = {"good": "good", "weight": "weight", "grades": GRADES, "policy": "own"}
    settings["policies"] = {"own": {"accept_rate": 0.6, "rules": rules, "limit": "5000"}}
    two = PATH | {"name": "two", "select": {"predictors": 2}}
    hidden, visible = (train_models(tmp_path / str(len(m)), BOOK, m, **settings) for m in ([PATH], [PATH, two]))
    expected = fetch_row(visible, "model_comparison", model="two")
    assert fetch_row(hidden, "simplicity", predictor_count=2).profit_per_1000 == pytest.approx(expected.profit_per_1000)
    limited = visible.query("select max(net_profit_per_1000) as profit from core.int_selection").profit[0]
    train = fetch_row(visible, "profit", model="path", split="train", policy="own").profit_per_1000
    assert limited == pytest.approx(train, rel=0.15)

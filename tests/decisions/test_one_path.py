"""The back-test, `score`, `Warehouse.decide` and the exported SQL agree, account by account."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from cutline.commands.export import export_model
from cutline.common.templates import BUILT_IN_SQL
from decisions.projects import KINDS, copy_project, generate_scored_book, train_models

GAIN = "amount * case region when 'west' then 0.5 else 0.25 end - 40 * coalesce(inquiries, 0)"


def generate_irregular_book(seed):
    """Only the validation accounts have unseen categories, new gaps, outliers and unreadable cells."""
    rng = np.random.default_rng(seed)
    book = generate_scored_book(1500, seed).astype({"debt": object})
    book["part"] = np.where(rng.random(len(book)) < 0.4, "validation", "train")
    book["weight"] = rng.choice([1, 2.5], len(book))
    book.loc[rng.random(len(book)) < 0.03, "status"] = "current"
    for column, value in [
        *(("region", value) for value in ("islands", " WEST", None)),
        *(("debt", value) for value in (None, 40, "high")),
        ("inquiries", None),
        ("bureau", None),
        ("amount", 0),
    ]:
        book.loc[(book.part == "validation") & (rng.random(len(book)) < 0.015), column] = value
    return book


@pytest.fixture(
    scope="module",
    params=[(0, "break_even"), pytest.param((1, "max_profit"), marks=pytest.mark.slow)],
    ids=lambda param: param[1],
)
def project(request, tmp_path_factory):
    seed, policy = request.param
    directory = tmp_path_factory.mktemp("one_path")
    book = generate_irregular_book(seed)
    book.to_csv(directory / "loans.csv", index=False)
    settings = {"good": "good", "split_column": "part", "weight": "weight", "gain": GAIN, "loss": "0.8 * amount"}
    warehouse = train_models(directory, directory / "loans.csv", policy=policy, **settings)
    return warehouse, policy, book[book.part == "validation"]


def run_exported_sql(warehouse, applications):
    """SQLite reads the cells as they are. DuckDB's typed columns cannot hold an unreadable one."""
    with closing(sqlite3.connect(":memory:")) as connection:
        applications.to_sql("applications", connection, index=False)
        yield pd.read_sql(export_model(warehouse.folder, "sqlite", "applications", None), connection)
    with duckdb.connect() as connection:
        connection.register("applications", applications[applications.debt != "high"].astype({"debt": float}))
        yield connection.sql(export_model(warehouse.folder, "duckdb", "applications", None)).df()


@pytest.mark.parametrize("model", KINDS)
def test_all_four_paths_give_the_same_pd_flags_and_decision(project, tmp_path, model):
    original, policy, applications = project
    warehouse = copy_project(original, tmp_path / "project")
    cutline.promote(model, folder=warehouse.folder)
    applications.to_csv(tmp_path / "batch.csv", index=False)
    cutline.score(tmp_path / "batch.csv", "replayed", folder=warehouse.folder)
    results = [warehouse["decisions"], warehouse.decide(applications)]
    results += run_exported_sql(warehouse, applications) if model in ("plain", "card") else []

    backtest = warehouse.query("from backtest where (model, policy, split) = (?, ?, 'validation')", model, policy)
    assert set(backtest.decision) == {"accept", "reject", "refer"}
    assert len(backtest) == len(results[0]) == len(results[1]) == len(applications)
    for result in results:
        expected = backtest.set_index("account_id").loc[result.account_id]
        assert len(result) > 0.95 * len(applications)
        for column in result.columns.intersection(["decision", "flags", "decided_by"]):
            assert result[column].fillna("").tolist() == expected[column].fillna("").tolist()
        np.testing.assert_allclose(result[["pd", "score"]], expected[["pd", "score"]], rtol=0, atol=1e-12)


def test_backtest_matches_an_independent_calculation(project):
    warehouse, _, applications = project
    backtest = warehouse.query("from backtest where (model, policy) = ('plain', 'break_even')")
    rows = applications.merge(backtest, left_on="loan_id", right_on="account_id")
    region = rows.region.str.strip().str.lower()
    gain = rows.amount * np.where(region == "west", 0.5, 0.25) - 40 * rows.inquiries.fillna(0)
    is_accepted = (1 - rows.pd) * gain >= rows.pd * 0.8 * rows.amount
    is_referred = ~region.isin(["north", "south", "west"]) | rows.inquiries.isna() | (rows.amount == 0)
    is_referred |= rows.debt.isna() | rows.debt.isin(["high", 40])
    assert rows.decision.tolist() == np.select([is_referred, is_accepted], ["refer", "accept"], "reject").tolist()
    assert (rows.decided_by == "flags").tolist() == is_referred.tolist()
    # A referral's money is what the cut-off would decide.
    expected = is_accepted * np.select(
        [rows.status == "bad", rows.status == "good"], [-0.8 * rows.amount, gain], np.nan
    )
    np.testing.assert_allclose(rows.profit, expected)


def test_totals_by_distinct_pd_equal_the_sums_of_backtest(project):
    totals = project[0].query("""
        select model, split, policy, sum(weight * profit) as profit,
            sum(weight * (decision = 'refer')::int) / sum(weight) as refer_rate
        from backtest where is_bad is not null group by all order by all""")
    expected = project[0].query("select model, split, policy, profit, refer_rate from profit order by all")
    pd.testing.assert_frame_equal(totals, expected, rtol=1e-9)
    assert expected.refer_rate.max() > 0.05


def write_own_sql(directory, name, text):
    (path := directory / "sql" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_promote_refuses_a_backtest_that_live_decisions_would_not_follow(small_project_directory, tmp_path):
    warehouse = copy_project(cutline.connect(small_project_directory), tmp_path / "project")
    original = (BUILT_IN_SQL / "staging/stg_accounts.sql").read_text()
    write_own_sql(warehouse.folder, "stg_accounts.sql", original.replace("var('gain') }}", "var('gain') }} * 2"))
    cutline.build(folder=warehouse.folder)
    with pytest.raises(CutlineError, match=r'decision differs.*account_id "L0-\d+" has reject live and accept in'):
        cutline.promote(force=True, folder=warehouse.folder)
    assert warehouse["promotions"].empty


def test_an_empty_status_is_good_in_outcomes_as_in_the_book(tmp_path):
    book = generate_scored_book(600).replace({"status": {"good": None}})
    train_models(tmp_path, book, ["bureau"], good="(empty)")
    cutline.promote(folder=tmp_path)
    cutline.score(book[:50], "june", folder=tmp_path)
    counts = cutline.outcomes(book[:50], folder=tmp_path).counts
    assert (counts["bad"], counts["good"]) == (book.status[:50].count(), book.status[:50].isna().sum())


def test_a_leak_warning_blocks_another_model_that_uses_the_suspect(tmp_path):
    book = generate_scored_book(1000)
    is_bad, noise = book.status == "bad", np.random.default_rng(0).normal(size=(2, len(book)))
    book = book.assign(late=2.3 * is_bad + noise[0], fees=2.7 * is_bad + noise[1])
    models = [
        {"name": name, "kind": "logistic", "predictors": columns}
        for name, columns in (("both", ["late", "fees"]), ("one", ["late"]))
    ]
    train_models(tmp_path, book, models)
    with pytest.raises(CutlineError, match=r"Model one was not promoted.*Suspects: late"):
        cutline.promote("one", folder=tmp_path)

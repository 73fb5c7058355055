"""`derive`: the same values in the book, in a batch and in exported SQL, and the guards that see through it."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.common.errors import CutlineError
from cutline.dataset.derivation import derive_columns
from cutline.engines.duckdb import DuckDBEngine
from cutline.ingest.schema import ColumnRoles
from cutline.settings.schema import Settings
from decisions.derived_projects import (
    DERIVE,
    assert_export_matches,
    build_raw_applications,
    compute_derived,
    generate_raw_book,
    train_derived,
)
from decisions.model_sql_helpers import Database
from decisions.projects import copy_project, train_models
from helpers import fetch_row


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return train_derived(tmp_path_factory.mktemp("derived"), generate_raw_book(), DERIVE)


def derive_rows(frame, **derive):
    with duckdb.connect() as connection:
        engine, settings = DuckDBEngine(connection), Settings(derive=derive, id="loan_id")
        derive_columns(engine, "book", settings, engine.load_book("book", [frame], settings, ColumnRoles()))
        return connection.sql("from book").df()


def test_zero_divisor_is_missing_inside_an_expression_too():
    frame = pd.DataFrame({"a": [6, 6, 0, 6], "b": [4, 0, 0, None]})
    rows = derive_rows(frame, ratio="a / b", capped="coalesce(a / (b * 2), -1)", rest="a % b", log="ln(b)", n="a // b")
    assert rows.capped.tolist() == [0.75, -1, -1, -1]
    assert rows.loc[0, ["ratio", "rest", "log", "n"]].tolist() == [1.5, 2, np.log(4), 1]
    assert rows.loc[1:, ["ratio", "rest", "log", "n"]].isna().all(axis=None)


@pytest.mark.parametrize(("text", "expected"), [("a / 12", [("a",)]), ("nullif(a, -999) / 12", [])])
def test_computing_with_a_special_code_gets_a_warning(text, expected):
    frame, settings = pd.DataFrame({"a": [*range(200), *[-999] * 30]}), Settings(derive={"years": text})
    with duckdb.connect() as connection:
        loaded = (engine := DuckDBEngine(connection)).load_book("book", [frame], settings, ColumnRoles())
        assert [notice.columns for notice in derive_columns(engine, "book", settings, loaded).notices] == expected


@pytest.mark.parametrize(
    ("derive", "expected"),
    [
        ({"x": "a / avg(a)"}, "no query, alias, aggregate or window"),
        ({"x": "rank() over (order by a)"}, "no query, alias, aggregate or window"),
        ({"x": "a / geomean(a)"}, "aggregate|other rows"),
        ({"x": "a * random()"}, "other rows or on chance"),
        ({"x": "year(current_date) - a"}, "reads today's date"),
        ({"x": "year(now()) - a"}, "reads today's date"),
        ({"x": "y + 1", "y": "a"}, 'derive.x: there is no column "y"'),
        ({"A": "a + 1"}, 'already a column "A"'),
        ({"x": "a / 0"}, "is missing in every row"),
        ({"x": "word::int"}, "Could not convert"),
        ({"x": "[a]"}, "has type DOUBLE"),
        ({"loan_id": "a"}, "cannot be derived"),
    ],
)
def test_invalid_derivation_is_refused(derive, expected):
    with pytest.raises(CutlineError, match=expected):
        derive_rows(pd.DataFrame({"a": [1, 2], "word": ["p", "q"]}), **derive)


@pytest.mark.slow
def test_derived_columns_give_the_results_of_precomputed_ones(warehouse, tmp_path):
    flat = train_derived(tmp_path, compute_derived(generate_raw_book()), {})
    for view in ("coefficients", "scorecard", "backtest"):
        pd.testing.assert_frame_equal(*(w.query(f"from {view} order by all") for w in (warehouse, flat)), rtol=1e-9)
    applications = generate_raw_book(200, 2)
    pd.testing.assert_frame_equal(warehouse.decide(applications), flat.decide(compute_derived(applications)), rtol=1e-9)


@pytest.mark.slow
def test_batch_brings_raw_columns_and_meets_the_frozen_derivation(warehouse, tmp_path):
    project, frame = copy_project(warehouse, tmp_path / "project"), build_raw_applications()
    expected = warehouse.decide(frame)
    assert expected.decision[:2].tolist() == ["refer", "refer"]
    assert "income is unreadable" in expected["flags"][0]
    train_models(project.folder, generate_raw_book(), ["plain"], derive={"dti": "income / owed"}, predictors=["dti"])
    cutline.score(frame.assign(dti=0.0), "jan", folder=project.folder)
    assert project.query("select pd from decisions order by account_id").pd.tolist() == expected.pd.tolist()
    assert warehouse.decide(frame[5:6]).pd.tolist() == [expected.pd[5]]
    with pytest.raises(CutlineError, match="lacks columns that are needed: income"):
        warehouse.decide(frame.drop(columns="income").assign(dti=0.3))


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_exported_sql_derives_as_score_does(warehouse, dialect):
    with closing((duckdb if dialect == "duckdb" else sqlite3).connect(":memory:")) as connection:
        assert_export_matches(Database(dialect, connection.cursor()), warehouse)


@pytest.mark.slow
def test_back_test_refers_an_unreadable_input_as_the_replay_does(tmp_path):
    frame = generate_raw_book().astype({"income": "str"})
    frame.loc[100:108, "income"] = [f"{number}abc" for number in range(9)]
    project = train_derived(tmp_path, frame, DERIVE)
    decisions = project.query("select decision from backtest where account_id between 'L0-000100' and 'L0-000108'")
    assert set(decisions.decision) == {"refer"}


@pytest.mark.slow
def test_column_derived_from_a_protected_one_or_the_outcome_is_left_out(tmp_path):
    frame, rng = generate_raw_book(), np.random.default_rng(1)
    frame = frame.assign(age=rng.integers(20, 70, len(frame)), late=np.where(frame.pop("status") == "bad", 120, 0))
    derive = {"a": "age * income", "b": "a + 1", "status": "if(late >= 90, 'bad', 'good')", "c": "late + owed"}
    derive |= {"vintage": "year(issued_on)", "dti": "owed / income"}
    settings = {"derive": derive, "predictors": None, "where": "vintage < 2026"}
    project = train_models(tmp_path, frame, ["plain"], **settings)
    reasons = project.view("predictors").set_index("predictor").reason
    assert reasons[["a", "b"]].tolist() == ["protected: derived from age", "protected: derived from a"]
    assert reasons[["late", "c"]].tolist() == ["an input of the target", "derived from the target"]
    assert pd.isna(reasons["dti"])
    assert cutline.promote(folder=tmp_path).population == []
    cutline.score(frame.drop(columns="late"), "jan", folder=tmp_path)
    assert cutline.outcomes(frame[["loan_id", "late"]], folder=tmp_path).counts["bad"] == (frame.late > 0).sum()

    project = train_models(tmp_path, frame, ["plain"], allow_protected=["age"], **settings)
    assert fetch_row(project, "predictors", predictor="a").is_used


@pytest.mark.slow
def test_column_derived_from_a_leak_is_a_leak_even_if_its_values_are_weak(tmp_path):
    frame, rng = generate_raw_book(), np.random.default_rng(1)
    frame["balance"] = (frame.status == "bad") * rng.integers(1, 900, len(frame))
    derive = {"blend": "owed + balance"}
    with pytest.raises(CutlineError, match=r"blend \(a leak: derived from balance\)"):
        train_models(tmp_path, frame, ["plain"], derive=derive, predictors=None)
    with pytest.raises(CutlineError, match='gain: it reads "blend", which gives the outcome away'):
        train_models(tmp_path, frame, ["plain"], derive=derive, predictors=["owed"], gain="blend")
    train_models(tmp_path, frame, ["plain"], derive=derive, predictors=["blend", "inquiries"])
    with pytest.raises(CutlineError, match=r"a leak is suspected.*blend"):
        cutline.promote(folder=tmp_path)


@pytest.mark.slow
def test_history_and_report_keep_no_name_that_a_derived_filter_quotes(tmp_path):
    frame = generate_raw_book().assign(surname=lambda book: "Surname" + book.index.astype(str))
    derive = {"is_staff": "surname = 'Surname77'", "dti": "owed / income"}
    project = train_models(tmp_path, frame, ["plain"], derive=derive, predictors=["dti"], where="not is_staff")
    cutline.promote(folder=tmp_path)
    texts = [project.query(f"from history.{name}").to_csv() for name in ("runs", "promotions")]
    for text in (*texts, (tmp_path / "report.html").read_text()):
        assert ("Surname" in text, "dti" in text) == (False, True)

"""Exported SQL on real servers. `.ci/postgres.sh` and `.ci/mysql.sh` start them, and print their addresses."""

import sqlite3
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

import cutline
from decisions.model_sql_helpers import (
    EXPRESSIONS,
    Database,
    assert_check_finds_damage,
    assert_check_passes,
    assert_decisions_match,
    load_current_promotion,
    promote_models,
    replace_gain,
)
from decisions.policy_oracle import GRADES, generate_policy_book
from decisions.projects import copy_project, generate_scored_book, train_models
from integration.servers import get_server_url

MYSQL_TYPES = [
    ("float", "int", "boolean", "varchar(40)"),
    ("decimal(12, 4)", "decimal(8, 2)", "bit(1)", "char(40)"),
    ("double", "varchar(10)", "tinyint", "text"),
]
TYPES = {
    "postgres": [
        ("real", "integer", "boolean", "varchar(40)"),
        ("numeric(12, 4)", "numeric(8, 2)", "boolean", "char(40)"),
        ("double precision", "text", "text", 'text collate "und-x-icu"'),
    ],
    "mariadb": MYSQL_TYPES,
    "mysql": MYSQL_TYPES,
}


@contextmanager
def open_database(engine):
    name = f"test_{uuid.uuid4().hex}"
    if engine in ("duckdb", "sqlite"):
        with closing((duckdb if engine == "duckdb" else sqlite3).connect(":memory:")) as connection:
            yield Database(engine, connection.cursor())
    elif engine == "postgres":
        with psycopg.connect(get_server_url(engine), autocommit=True) as connection:
            connection.execute(f"create schema {name}; set search_path = {name}")
            yield Database(engine, connection.cursor())
            connection.execute(f"drop schema {name} cascade")
    else:
        url = urlsplit(get_server_url(engine))
        with pymysql.connect(host=url.hostname, port=url.port, user=url.username, autocommit=True) as connection:
            connection.cursor().execute(f"create database {name}")
            connection.select_db(name)
            yield Database(engine, connection.cursor())
            connection.cursor().execute(f"drop database {name}")


@pytest.fixture(params=["duckdb", "sqlite", *TYPES])
def database(request):
    with open_database(request.param) as database:
        yield database


@pytest.fixture(scope="module")
def promotions(tmp_path_factory):
    return promote_models(tmp_path_factory.mktemp("edge_cases"))


@pytest.fixture(scope="module")
def wide_project(tmp_path_factory):
    """A logistic model with 300 predictors, one of which has categories in four alphabets."""
    rng, directory = np.random.default_rng(0), tmp_path_factory.mktemp("wide")
    frame = pd.DataFrame(rng.normal(size=(3000, 299)).round(2)).add_prefix("x")
    words = ["àáảãạăằắẳẵặâầấẩẫậ èéẻẽẹêềếểễệ", "абвгдеёжзийклмнопрстуфхцчшщъыьэюя", "αβγδεζηθικλμνξοπρστυφχψω", "abc"]
    frame["word"] = rng.choice(words, len(frame))
    predictors, is_bad = list(frame), frame.x0 + rng.logistic(size=len(frame)) > 1
    frame = frame.assign(loan_id=frame.index.astype(str), amount=1000, status=np.where(is_bad, "bad", "good"))
    warehouse = train_models(directory, frame, ["plain"], predictors=predictors)
    cutline.promote("plain", folder=directory, force=True)
    applications = frame.drop(columns="status")[:50].assign(word=lambda rows: rows.word.str.upper())
    return load_current_promotion(warehouse), applications, warehouse.decide(applications)


@pytest.fixture(scope="module")
def formatted_project(tmp_path_factory):
    """A book with percent signs, decimal commas and dates, and no id."""
    directory, book = tmp_path_factory.mktemp("formatted"), generate_scored_book(1500)
    book["debt"] = (100 * book.debt).map("{:.1f}%".format).str.replace(".", ",")
    book.assign(opened="2024-01-31").drop(columns="loan_id").to_csv(directory / "loans.csv", sep=";", index=False)
    warehouse = train_models(directory, directory / "loans.csv", ["plain"], id=None)
    cutline.promote("plain", folder=directory)
    return warehouse, load_current_promotion(warehouse)


def test_number_of_unclear_scale_is_referred(database, formatted_project):
    warehouse, promotion = formatted_project
    cells = ["38%", "38", "0.38", "0.38%", "0", "1.234", "12.5"]
    frame = pd.DataFrame({"debt": cells, "tenure": range(40, 47), "inquiries": 1, "region": "north", "amount": 1000})
    database.create_table(frame, dict.fromkeys(frame, "integer") | {"debt": "text", "region": "text"})
    actual, expected = database.fetch_frame(database.render_query(promotion)), warehouse.decide(frame)
    assert list(frame.debt[expected.decision == "refer"]) == ["0.38", "1.234"]
    assert actual.sort_values("tenure").decision.tolist() == expected.decision.tolist()
    np.testing.assert_allclose(actual.sort_values("tenure").pd, expected.pd, rtol=0, atol=1e-9)
    assert_check_passes(database, promotion)


def test_only_duckdb_takes_a_gain_with_any_date_function(formatted_project, tmp_path):
    warehouse = copy_project(formatted_project[0], tmp_path / "project")
    cutline.build(folder=warehouse.folder, gain="amount * date_diff('week', opened, date '2026-01-01') / 100")
    cutline.promote("plain", folder=warehouse.folder, force=True)
    with open_database("duckdb") as database:
        assert_check_passes(database, load_current_promotion(warehouse))
    with open_database("sqlite") as database, pytest.raises(cutline.CutlineError, match="DATE_DIFF"):
        database.render_query(load_current_promotion(warehouse))


@pytest.mark.parametrize("model", ["plain", "card", "trees"])
@pytest.mark.parametrize(("engine", "types"), [(engine, types) for engine in TYPES for types in TYPES[engine]])
def test_decisions_match_python_over_native_types(promotions, engine, types, model):
    with open_database(engine) as database:
        assert_decisions_match(database, *promotions[model], types)


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
def test_mysql_stores_the_decisions_in_strict_mode(promotions, engine):
    promotion, expected = promotions["card"]
    with open_database(engine) as database:
        assert_decisions_match(database, promotion, expected, MYSQL_TYPES[0])
        database.cursor.execute("set sql_mode = 'TRADITIONAL,NO_BACKSLASH_ESCAPES'")
        database.cursor.execute(f"create table results as {database.render_query(promotion)}")
        actual = database.fetch_frame("select decision from results order by account_id")
    assert actual.decision.tolist() == expected.decision.tolist()


@pytest.mark.parametrize("model", ["plain", "card", "trees"])
def test_check_returns_no_row(database, promotions, model):
    assert_check_passes(database, promotions[model][0])


def test_check_returns_rows_when_a_cut_is_damaged(database, promotions):
    assert_check_finds_damage(database, promotions["card"][0])


@pytest.mark.parametrize("engine", ["sqlite", *TYPES])
@pytest.mark.parametrize("expression", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_gain_has_the_value_that_duckdb_gives(engine, promotions, expression):
    with open_database(engine) as database:
        assert_check_passes(database, replace_gain(promotions["plain"][0], expression))


def test_model_with_300_predictors_matches_python(database, wide_project):
    promotion, applications, expected = wide_project
    assert len(promotion.model.predictors) == 300
    database.create_table(applications, dict.fromkeys(applications, "real") | {"word": "text", "loan_id": "integer"})
    actual = database.fetch_frame(database.render_query(promotion)).sort_values("account_id")
    assert actual.decision.tolist() == expected.decision.tolist()
    np.testing.assert_allclose(actual.pd, expected.pd, rtol=0, atol=1e-9)


@pytest.mark.parametrize("engine", ["postgres", "mariadb"])
def test_check_of_300_predictors_returns_no_row(engine, wide_project):
    with open_database(engine) as database:
        assert_check_passes(database, wide_project[0])


@pytest.fixture(scope="module", params=[{"name": "card", "kind": "scorecard"}, {"name": "card", "kind": "boosting"}])
def policy_project(request, tmp_path_factory):
    """Return a promotion with rules, a limit and worded reasons, some applications, and their live decisions."""
    book, directory = generate_policy_book(1500, 0), tmp_path_factory.mktemp("policy")
    rules = [
        {"name": "it's", "when": "judgments > 1 or ltv / judgments < 0.4", "then": "reject", "reason": "Déjà \\ vu"},
        {"name": "staff", "when": "channel = 'staff' and grade <> 'D'", "then": "accept"},
        {"name": "grey", "when": "score between 0.2 and 0.22 or score between 520 and 525", "then": "refer"},
    ]
    policy = {"rules": rules, "limit": "case grade when 'A' then 20000 * (1.1 - ltv) when 'B''' then 8000 end"}
    settings = {"policy": "own", "policies": {"own": policy}, "grades": GRADES, "labels": {"debt": "Dette élevée"}}
    warehouse = train_models(directory, book, [request.param], good="good", **settings)
    cutline.promote(folder=directory, force=True)
    return load_current_promotion(warehouse), book[:400], warehouse.decide(book[:400])


def test_policy_decides_and_explains_as_live(database, policy_project):
    promotion, applications, expected = policy_project
    numbers = dict.fromkeys(applications.select_dtypes("number"), "double precision")
    database.create_table(applications, dict.fromkeys(applications, "varchar(40)") | numbers)
    actual = database.fetch_frame(database.render_query(promotion)).sort_values("account_id", ignore_index=True)
    assert set(expected.decided_by) >= {"it's", "staff", "grey", "cutoff", "limit"}
    for column in ("decision", "decided_by", "reasons", "grade"):
        assert actual[column].fillna("").tolist() == expected[column].fillna("").tolist()
    for column in ("amount_lent", "expected_profit"):
        assert actual[column].astype(float).tolist() == pytest.approx(expected[column].tolist(), nan_ok=True)
    assert_check_passes(database, promotion)

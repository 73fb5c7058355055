import sqlite3
from contextlib import closing

import duckdb
import pytest

from cutline import CutlineError
from cutline.export.model_sql import render_model_sql, render_promotion
from cutline.export.sql_dialects import find_dialect
from cutline.warehouse.reader import open_warehouse
from decisions.model_sql_helpers import (
    Database,
    assert_check_finds_damage,
    assert_check_passes,
    assert_decisions_match,
    promote_models,
    replace_gain,
)
from decisions.projects import get_promoted_project
from helpers import invoke_cli


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("edge_cases")


@pytest.fixture(scope="module")
def promotions(directory):
    return promote_models(directory)


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", connection.cursor())


@pytest.mark.parametrize(
    ("model", "types"),
    [
        ("card", ("real", "integer", "boolean", "varchar collate nocase.noaccent")),
        ("trees", ("real", "integer", "boolean", "varchar")),
        ("plain", ("decimal(12, 4)", "varchar", "varchar", "char(40)")),
    ],
)
def test_duckdb_decisions_match_python(promotions, model, types):
    with duckdb.connect() as connection:
        assert_decisions_match(Database("duckdb", connection), *promotions[model], types)


@pytest.mark.parametrize(
    ("model", "types"),
    [
        ("card", ("real", "integer", "boolean", "text collate nocase")),
        ("plain", ("numeric", "text", "text", "char")),
        ("trees", ("real", "integer", "boolean", "text")),
    ],
)
def test_sqlite_decisions_match_python(promotions, sqlite, model, types):
    assert_decisions_match(sqlite, *promotions[model], types)


def test_check_returns_rows_only_when_the_query_is_damaged(promotions, sqlite):
    assert_check_passes(sqlite, promotions["card"][0])
    assert_check_passes(sqlite, promotions["trees"][0])
    assert_check_finds_damage(sqlite, promotions["card"][0])


@pytest.mark.usefixtures("promotions")
def test_check_is_saved_over_an_exported_model(directory, sqlite, monkeypatch):
    monkeypatch.chdir(directory)
    for options in ([], ["--check"]):
        assert invoke_cli("export", "--model", "--dialect", "sqlite", "--to", "model.sql", *options).exit_code == 0
    sql = (directory / "model.sql").read_text()
    assert sql.startswith("-- Cutline promotion 3.")
    assert sqlite.fetch_frame(sql).empty
    assert set(sqlite.fetch_frame(sql.replace("THEN 'reject'", "THEN 'accept'")).expected_decision) == {"reject"}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("amount % 7", "% 7` may give other values in postgres"),
        ("if(grade like 'X%', 1, 2)", "LIKE"),
        ("if(grade < 'X', 1, 2)", "< 'X'"),
        ("if(grade = 1, 1, 2)", '"grade" = 1'),
        ("amount::int", "AS INT"),
        ("log(3, amount)", "LOG"),
        ("round(amount, inquiries::int)", "ROUND"),
        (" + ".join(["debt"] * 41), "limit in postgres is 40"),
    ],
)
def test_engine_dependent_construct_is_refused_by_name(promotions, expression, message):
    with pytest.raises(CutlineError, match=message):
        render_promotion(replace_gain(promotions["plain"][0], expression), find_dialect("postgres"), "applications")


def test_engine_dependent_policy_macro_is_refused(promotions):
    promotion = promotions["plain"][0].model_copy(update={"accepts": "round(pd, 2) <= 0.1"})
    with pytest.raises(CutlineError, match="policy_accepts has `ROUND"):
        render_promotion(promotion, find_dialect("mysql"), "applications")


@pytest.mark.parametrize(
    ("table", "expected"), [("a; select 1", '"a; select 1"'), ("risk.applications", "risk.applications")]
)
def test_table_name_stays_a_name(promotions, table, expected):
    assert f"from {expected} as loan" in render_promotion(promotions["plain"][0], find_dialect("postgres"), table)


@pytest.mark.parametrize(
    ("dialect", "message"),
    [("postgress", 'Did you mean "postgres"'), ("tsql", '"tsql", where it is not'), ("oracle", '"oracle", where it')],
)
def test_unverified_dialect_is_refused_by_name(dialect, message):
    with pytest.raises(CutlineError, match=message):
        find_dialect(dialect)


def test_query_with_too_many_columns_is_refused():
    with pytest.raises(CutlineError, match="1,001 intermediate columns"):
        find_dialect("mysql").check_size(1000, [{"gain": "1"}])


def test_other_model_kinds_are_refused(tmp_path_factory):
    with (
        open_warehouse(get_promoted_project(tmp_path_factory, "tree").path) as reader,
        pytest.raises(CutlineError, match="only a logistic model, a scorecard or boosting"),
    ):
        render_model_sql(reader, "duckdb", "applications")

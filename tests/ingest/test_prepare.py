"""`sources` and sql/prepare/, on files and SQLite. tests/integration/test_database_sources.py has the servers."""

import sqlite3
import sys
from contextlib import ExitStack, closing

import duckdb
import pandas as pd
import pytest
import yaml

import cutline
from cutline.commands.inputs import open_book_sources
from cutline.common.errors import CutlineError
from cutline.common.locations import expand_variables, redact_password
from cutline.ingest.book import load_book
from cutline.ingest.schema import ColumnRoles
from cutline.ingest.sources import hash_sources
from cutline.settings.project import load_project
from cutline.settings.reading import ReadOptions
from helpers import invoke_cli
from ingest.source_projects import (
    SETTINGS,
    assert_same_warehouse,
    generate_tables,
    join_tables,
    run_flat_file,
    write_prepare_files,
)

SOURCES = {"loans": "loans.csv", "bureau": {"data": "bank.db", "table": "bureau"}, "ledger": "ledger.parquet"}
LOSS_MESSAGE = "sql/prepare/book.sql leaves out 7 of the 600 rows of loans, 14 of the 1,200 rows of ledger."


@pytest.fixture
def directory(tmp_path, monkeypatch):
    (directory := tmp_path / "joined").mkdir()
    monkeypatch.chdir(directory)
    tables = generate_tables()
    tables["loans"].to_csv("loans.csv", index=False)
    tables["ledger"].to_parquet("ledger.parquet", index=False)
    with closing(sqlite3.connect("bank.db")) as database:
        tables["bureau"].to_sql("bureau", database, index=False)
    write_prepare_files(directory)
    (directory / "cutline.yml").write_text(yaml.dump(SETTINGS | {"data": "sql/prepare/book.sql", "sources": SOURCES}))
    return directory


def load_rows(directory, **settings):
    """Return the parsed book, its notices and its hash, without training."""
    project = load_project(directory, settings)
    with open_book_sources(project, {}) as sources, duckdb.connect() as connection:
        loaded = load_book(connection, "book", sources, project.settings, ColumnRoles())
        return connection.sql("from book").df(), [notice.message for notice in loaded.notices], hash_sources(sources)


def get_error(directory, **settings):
    with pytest.raises(CutlineError) as error:
        load_rows(directory, **settings)
    return str(error.value)


@pytest.mark.slow
def test_joined_book_equals_flat_file_and_decides_a_joined_batch(directory, tmp_path):
    joined, flat = cutline.run(), run_flat_file(tmp_path / "flat", join_tables(generate_tables()))
    assert_same_warehouse(joined, flat)
    assert cutline.run(if_changed=True).was_skipped
    assert "prepare.book" in invoke_cli("views").output
    assert "Reads: prepare.statuses, sources.bureau, sources.loans" in invoke_cli("views", "book").output
    cutline.build(gain="0.25 * amount")
    assert "Read by: prepare.statuses" in invoke_cli("views", "ledger").output
    cutline.build()

    cutline.promote()
    result = cutline.score("sql/prepare/book.sql", "jan")
    assert result.notices == [LOSS_MESSAGE]
    expected = joined.decide(join_tables(generate_tables()))
    assert joined.query("select pd from decisions order by account_id").pd.tolist() == expected.pd.tolist()
    counts = cutline.outcomes("sql/prepare/statuses.sql").counts
    assert (counts["bad"] + counts["good"], counts["unmatched"]) == (593, 7)


def test_notices_count_lost_and_unmatched_rows(directory):
    assert load_rows(directory)[1] == [LOSS_MESSAGE]
    write_prepare_files(directory, book="from loans left join bureau using (customer_id)")
    assert load_rows(directory)[1] == ["Of the 600 rows of sql/prepare/book.sql, some have no match: 7 in bureau."]
    write_prepare_files(directory, book="with a as (from loans) select amount from a join bureau using (customer_id)")
    assert load_rows(directory)[1] == ["sql/prepare/book.sql leaves out 7 of the 600 rows of loans."]


def test_join_that_repeats_an_id_stops_with_an_example(directory):
    write_prepare_files(directory, book="from loans join ledger using (loan_id)")
    message = get_error(directory)
    assert 'repeats 600 values of "loan_id". "L0-000000" has 2 rows' in message
    assert "loan_id = L0-000000, days_late = 0" in message
    assert "Sources with several rows for it: ledger (by loan_id)." in message
    assert "has 1,200 rows, and loans only 600" in load_rows(directory, id=None)[1][0]


def test_hash_follows_each_source_and_the_sql(directory):
    hashes = [load_rows(directory)[2]]
    assert load_rows(directory)[2] == hashes[0]
    with closing(sqlite3.connect("bank.db", autocommit=True)) as database:
        database.execute("pragma journal_mode = wal")
        hashes.append(load_rows(directory)[2])
        database.execute("insert into bureau (customer_id) values (1)")  # in the log alone, and joined to no loan
        hashes.append(load_rows(directory)[2])
        write_prepare_files(directory, statuses="select distinct loan_id, 'bad' as status from ledger")
        hashes.append(load_rows(directory)[2])
    assert len(set(hashes)) == 4


def test_file_source_loses_no_key_code_or_unreadable_cell(directory):
    rows = [f'{key}{number},"${number},000.50",{number},"{number % 3}"' for number in range(1, 200) for key in "aA"]
    lines = ["key,income,score,grade", *rows, 'b,"$1,000.00",12abc,"1"']
    (directory / "odd.csv").write_text("\n".join(lines))
    sources = {"odd": "odd.csv"}
    write_prepare_files(directory, book="select count(distinct key) as key_count, min(income) as income from odd")
    (directory / "sql/prepare/statuses.sql").unlink()
    assert load_rows(directory, sources=sources)[0].iloc[0, 1:].tolist() == [399, 1000]
    (directory / "sql/prepare/book.sql").write_text("select score, grade from odd")
    book = load_rows(directory, sources=sources)[0]
    assert book._cutline_unreadable_score.sum() == 1
    assert set(book.grade) == {"0", "1", "2"}
    (directory / "sql/prepare/book.sql").write_text("select score / 2 from odd")
    assert "some cells are not numbers or dates: odd.score" in get_error(directory, sources=sources)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("from lons", 'reads "lons", which is neither in `sources` nor in sql/prepare/. Did you mean "loans"?'),
        ("from read_csv('loans.csv')", "cannot open a file. List the file under `sources`"),
        ("select\n  amont from loans", "sql/prepare/book.sql, line 2: "),
        ("from loans where false", "sql/prepare/book.sql has no rows"),
        ("from {{ ref('gains') }}", 'there is no model "gains"'),
    ],
)
def test_error_in_prepare_names_the_cause(directory, sql, expected):
    write_prepare_files(directory, book=sql)
    assert expected in get_error(directory)


def test_sqlite_columns_keep_their_values_and_the_file_is_not_modified(directory):
    with closing(sqlite3.connect("types.db", autocommit=True)) as database:
        database.execute("create table t (rate, mixed, day, long_id)")
        database.execute("insert into t values (1.234, 1.234, '2024-02-29 23:00', 9007199254740993), (2, '', null, 1)")
    book = load_rows(directory, data="types.db")[0]
    assert (book.rate.tolist(), book.mixed.fillna(0).tolist()) == ([1.234, 2], [1.234, 0])
    assert (book.day[0], book.long_id[0]) == (pd.Timestamp("2024-02-29"), "9007199254740993")
    assert len(load_rows(directory, data="types.db", query="select * from t where rate = 2; ")[0]) == 1
    assert "readonly" in get_error(directory, data="types.db", query="delete from t returning *")
    (directory / "cutline.yml").write_text("table: absent")
    assert len(load_rows(directory, data="types.db", query="select * from t")[0]) == 2
    assert 'Did you mean "bureau"?' in get_error(directory, data="bank.db", table="burea")
    assert "only PostgreSQL, MySQL and SQLite run one" in get_error(directory, data="loans.csv", query="select 1")


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("postgresql://ann:s3cret@db:5432/risk?sslmode=require", "postgresql://ann@db:5432/risk?sslmode=require"),
        ("mysql://ann:s3@c/r#e?t:@db/risk", "mysql://ann@db/risk"),
        ("postgresql://db:5432/risk?user=ann&password=s3@cret&x", "postgresql://db:5432/risk?user=ann"),
        ("postgresql://ann:s3&pwd=cret@db/risk", "postgresql://ann@db/risk"),
        ("host=db password=s3cret", "host=db"),
        ("mysql://ann:{{ env_var('PW') }}@db/risk", "mysql://ann:{{ env_var('PW') }}@db/risk"),
        ("C:/loans/a:b@c.csv", "C:/loans/a:b@c.csv"),
        ("abfss://loans@account/book", "abfss://loans@account/book"),
    ],
)
def test_stored_location_has_no_password(location, expected):
    assert redact_password(location) == expected


def test_variable_is_percent_encoded_only_as_a_credential(monkeypatch):
    monkeypatch.setenv("VALUE", "a@b/c")
    assert expand_variables("mysql://ann:{{ env_var('VALUE') }}@db") == "mysql://ann:a%40b%2Fc@db"
    assert expand_variables('{{env_var("VALUE")}}/loans.csv') == "a@b/c/loans.csv"
    with pytest.raises(CutlineError, match="UNSET_NAME is not set"):
        expand_variables("{{ env_var('UNSET_NAME') }}")


@pytest.mark.parametrize("setting", ["data: mssql://ann:s3cret@db/risk", "sources: [mysql://ann:s3cret@db/risk]"])
def test_rejected_location_is_not_echoed_with_its_password(directory, setting):
    (directory / "cutline.yml").write_text(setting)
    result = invoke_cli("run")
    assert result.exit_code == 1
    assert "s3cret" not in result.output


@pytest.mark.parametrize(("kind", "driver"), [("mysql", "pymysql"), ("postgres", "psycopg")])
def test_missing_driver_gives_the_install_command(directory, monkeypatch, kind, driver):
    monkeypatch.setitem(sys.modules, driver, None)
    for name in (f"databases.{kind}", "databases.server"):
        monkeypatch.delitem(sys.modules, f"cutline.ingest.{name}", raising=False)
    from cutline.ingest.databases.server import fetch_from_server

    with pytest.raises(CutlineError, match=f'pip install "{driver}'):
        fetch_from_server(f"{kind}://127.0.0.1:1/risk", ReadOptions(table="loans"), ExitStack())


@pytest.mark.parametrize("settings", [{}, {"data": "mysql://db/risk"}, {"data": "a.parquet", "derive": {"a": "1"}}])
def test_spark_refuses_by_name(directory, settings):
    message = get_error(directory, spark="local", lake="lake", **settings)
    assert message.startswith("derive: " if "derive" in settings else "data: Spark reads neither a database URL")

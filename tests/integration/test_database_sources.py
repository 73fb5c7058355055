"""Loans from real PostgreSQL, MariaDB and MySQL servers, read by a user who has a password."""

import datetime as dt
import subprocess
import sys
import uuid
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import quote, urlsplit

import pandas as pd
import psycopg
import pymysql
import pytest
import yaml

import cutline
from cutline.common.errors import CutlineError
from cutline.ingest.databases import mysql, postgres
from decisions.derived_projects import DERIVE, assert_export_matches, generate_raw_book, train_derived
from decisions.model_sql_helpers import Database
from helpers import invoke_cli
from ingest.source_projects import (
    SETTINGS,
    assert_same_warehouse,
    generate_tables,
    join_tables,
    run_flat_file,
    write_prepare_files,
)
from ingest.test_prepare import load_rows
from integration.servers import get_server_url

PASSWORD = "Zq7@x/K9é#Wv"
PASSWORD_PARTS = ("Zq7", "K9é", "K9%C3")
COLUMN_TYPES = {"loan_id": "varchar(20)", "issued_on": "date", "amount": "numeric(12, 2)", "debt": "numeric(6, 3)"}
COLUMN_TYPES |= {"region": "char(10)", "customer_id": "bigint", "status": "varchar(10)"}


@dataclass(frozen=True)
class Server:
    """A database and its owner, who have the same `name`. `cursor` is the administrator's."""

    engine: str
    name: str
    cursor: Any

    def get_url(self, password=PASSWORD):
        url = urlsplit(get_server_url(self.engine))
        user = f"{self.name}:{quote(password, safe='')}" if password else self.name
        return f"{url.scheme}://{user}@{url.hostname}:{url.port}/{self.name}"

    def write_table(self, name, frame):
        self.cursor.execute(
            f"create table {name} ({', '.join(f'{c} {COLUMN_TYPES.get(c, "integer")}' for c in frame)})"
        )
        values = ", ".join(["%s"] * frame.shape[1])
        self.cursor.executemany(f"insert into {name} values ({values})", frame.astype(object).values.tolist())

    def end_reader_sessions(self):
        if self.engine == "postgres":
            self.cursor.execute("reset role")
            self.cursor.execute(f"select pg_terminate_backend(pid) from pg_stat_activity where usename = '{self.name}'")
            return
        self.cursor.execute(f"select id from information_schema.processlist where user = '{self.name}'")
        for (session_id,) in self.cursor.fetchall():
            self.cursor.execute(f"kill {session_id}")


@pytest.fixture(params=["postgres", "mariadb", "mysql"])
def server(request, tmp_path, monkeypatch):
    name, url = f"reader_{uuid.uuid4().hex[:12]}", get_server_url(request.param)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HOME", str(tmp_path))
    if request.param == "postgres":
        with psycopg.connect(url, autocommit=True) as administrator:
            administrator.execute(f"create role {name} login password '{PASSWORD}'")
            administrator.execute(f"create database {name} owner {name}")
            with psycopg.connect(url, dbname=name, autocommit=True) as connection:
                yield Server(request.param, name, connection.cursor().execute(f"set role {name}"))
            administrator.execute(f"drop database {name} with (force)")
            administrator.execute(f"drop role {name}")
        return
    parts = urlsplit(url)
    with pymysql.connect(host=parts.hostname, port=parts.port, user=parts.username, autocommit=True) as connection:
        cursor, user = connection.cursor(), f"{name}@localhost"
        cursor.execute(f"create database {name}")
        cursor.execute(f"create user {user} identified by '{PASSWORD}'")
        cursor.execute(f"grant all on {name}.* to {user}")
        connection.select_db(name)
        yield Server(request.param, name, cursor)
        cursor.execute(f"drop database {name}")
        cursor.execute(f"drop user {user}")


def run_command(*arguments):
    """Return the exit code and all output of a process, which includes what finalizers print."""
    result = subprocess.run([sys.executable, "-m", "cutline", *arguments], capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def assert_no_password(text):
    assert not [part for part in PASSWORD_PARTS if part in text]


def test_two_tables_and_a_file_give_the_flat_file_s_warehouse(server, tmp_path):
    tables, directory = generate_tables(), tmp_path / "project"
    server.write_table("loans", tables["loans"])
    server.write_table("bureau", tables["bureau"])
    tables["ledger"].to_csv("ledger.csv", index=False)
    write_prepare_files(directory)
    sources = {"loans": {"data": server.get_url(), "table": "loans"}, "ledger": "ledger.csv"}
    sources["bureau"] = {
        "data": server.get_url(),
        "query": "select * from bureau where concat(customer_id) like '%' -- every row",
    }
    derive = {"burden": "amount * debt / inquiries"}
    settings = SETTINGS | {"data": "sql/prepare/book.sql", "sources": sources, "derive": derive}
    (directory / "cutline.yml").write_text(yaml.dump(settings))
    joined = cutline.run()
    assert_same_warehouse(joined, run_flat_file(tmp_path / "flat", join_tables(tables), derive=derive))

    assert "every row" not in joined.view("runs").settings[0]
    assert cutline.run(if_changed=True).was_skipped
    server.cursor.execute("update bureau set inquiries = inquiries + 1 where customer_id = 1100")
    assert not cutline.run(if_changed=True).was_skipped

    new_loans = join_tables(generate_tables(100, 1))
    server.write_table("new_loans", new_loans)
    commands = [
        ["build"],
        ["promote"],
        ["score", server.get_url(), "--table", "new_loans", "--batch", "jan", "--to", "jan.csv", "--json"],
        ["outcomes", server.get_url(), "--query", "select loan_id, status from new_loans"],
        ["views"],
        ["views", "bureau"],
        ["export", "--to", "views", "--format", "csv"],
        ["export", "--model", "--to", "model.sql"],
    ]
    for command in commands:
        result = invoke_cli(*command)
        assert result.exit_code == 0, result.output
        assert_no_password(result.output)
    assert pd.read_csv("jan.csv").decision.tolist() == joined.decide(new_loans).decision.tolist()
    assert joined.query("select count(is_bad) from decisions").iloc[0, 0] == len(new_loans)
    # The warehouse compresses text, so its tables are searched as well as its bytes.
    for schema, table in joined.query("select schema_name, table_name from duckdb_tables()").values:
        assert_no_password(joined.query(f"from {schema}.{table}").to_csv())
    for path in (path for path in directory.rglob("*.*") if path.suffix not in (".yml", ".duckdb")):
        assert_no_password(path.read_text())
    assert quote(PASSWORD, safe="").encode() not in joined.path.read_bytes()


def test_values_arrive_as_the_server_holds_them(server, tmp_path):
    is_postgres = server.engine == "postgres"
    columns = {
        "rate": ("numeric(6, 3)", "1.234", "-0.001"),
        "loose": ("numeric" if is_postgres else "decimal(50, 25)", "1.234", "100.5"),
        "account": ("numeric(20, 0)", "12345678901234567891", "12345678901234567892"),
        "big": ("numeric" if is_postgres else "bigint unsigned", "18446744073709551615", "1"),
        "single": ("real" if is_postgres else "float", "2.8", "null"),
        "opened": ("date", "'2024-02-29'", "'infinity'" if is_postgres else "'0000-00-00'"),
        "stamp": ("timestamptz" if is_postgres else "timestamp null", "'2024-03-31 23:30:00'", "null"),
        "flag": ("boolean", "true", "false"),
        "bits": ("boolean" if is_postgres else "bit(1)", "true", "false"),
        "note": ("text", "''", "'a, \"é\"\nb'"),
    }
    server.cursor.execute("set time zone 'UTC'" if is_postgres else "set time_zone = '+00:00', sql_mode = ''")
    server.cursor.execute(f"create table t ({', '.join(f'{name} {item[0]}' for name, item in columns.items())})")
    for index in (1, 2):
        server.cursor.execute(f"insert into t values ({', '.join(item[index] for item in columns.values())})")
    if is_postgres:
        server.cursor.execute(f"alter database {server.name} set timezone = 'Asia/Tokyo'")
        server.cursor.execute(f"alter database {server.name} set datestyle = 'German'")
    zone = "" if is_postgres else "convert_tz(stamp, '+00:00', '+09:00') as tokyo, "
    book = load_rows(tmp_path, data=server.get_url(), query=f"select {zone}t.* from t")[0]

    assert (book.rate.tolist(), book.loose.tolist(), book.single[0]) == ([1.234, -0.001], [1.234, 100.5], 2.8)
    assert book.account.tolist() == ["12345678901234567891", "12345678901234567892"]
    assert book.big[0] == "18446744073709551615"
    assert (book.opened[0].date(), pd.isna(book.opened[1])) == (dt.date(2024, 2, 29), True)
    assert book["stamp" if is_postgres else "tokyo"][0].date() == dt.date(2024, 4, 1)
    assert book.flag.tolist() == book.bits.tolist() == (["true", "false"] if is_postgres else [1, 0])
    assert (pd.isna(book.note[0]), book.note[1]) == (True, 'a, "é"\nb')

    # In sql/prepare/ a decimal is exact, a time keeps its minutes, and an empty string is not NULL.
    select = "select (rate * 3 = 3.702)::int, minute(stamp), (note = '')::int from t where rate > 0"
    write_prepare_files(tmp_path, book=select, statuses="from t")
    sources = {"t": {"data": server.get_url(), "table": f"{'public' if is_postgres else server.name}.T"}}
    assert load_rows(tmp_path, data="sql/prepare/book.sql", sources=sources)[0].iloc[0, 1:].tolist() == [1, 30, 1]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_failure_names_its_cause_and_leaves_the_warehouse(server, tmp_path, monkeypatch):
    server.write_table("book", join_tables(generate_tables()))
    (tmp_path / "project/cutline.yml").write_text(yaml.dump(SETTINGS))
    warehouse = cutline.run(server.get_url(), table="book")
    before = warehouse.path.read_bytes()
    assert_no_password(warehouse.query("from raw.state").to_csv())
    assert_no_password(warehouse.query("from runs").to_csv())

    unescaped = server.get_url().replace(quote(PASSWORD, safe=""), PASSWORD)
    failures = [
        ([server.get_url(f"{PASSWORD}x"), "--table", "book"], "Cannot connect to "),
        ([unescaped, "--table", "book"], "must be percent-encoded"),
        ([server.get_url(), "--query", "select * from book where 1 = 0"], "has no rows"),
        ([server.get_url(), "--table", "boook"], 'Did you mean "book"?'),
        ([server.get_url()], "with `table` or `query`. It has: book"),
        ([server.get_url(), "--query", "delete from book"], "cannot be read"),
        ([server.get_url(), "--query", "drop table book"], "cannot be read"),
    ]
    for arguments, expected in failures:
        exit_code, output = run_command("--debug", "run", *arguments)
        assert (exit_code, expected in output) == (1, True), output
        assert_no_password(output)
    if server.engine == "postgres":
        server.cursor.execute("create sequence numbers")
        with pytest.raises(CutlineError, match="read-only transaction"):
            cutline.run(server.get_url(), query="select nextval('numbers')")

    # The result is far larger than the socket's buffers, so the server is still sending when its session ends.
    module, name = (postgres, "_convert_block") if server.engine == "postgres" else (mysql, "_convert_column")
    convert, calls = getattr(module, name), count()

    def convert_after_disconnect(*arguments):
        if next(calls) == 0:
            server.end_reader_sessions()
        return convert(*arguments)

    monkeypatch.setattr(module, name, convert_after_disconnect)
    with pytest.raises(CutlineError, match="the connection was lost, so nothing was changed"):
        cutline.run(
            server.get_url(), query="select a.*, repeat('x', 300) as padding from book as a cross join book as b"
        )
    assert warehouse.path.read_bytes() == before
    server.cursor.execute("select count(*) from book")
    assert server.cursor.fetchone() == (593,)


def test_password_comes_from_the_environment(server, tmp_path, monkeypatch):
    server.write_table("bureau", generate_tables(20)["bureau"])
    with pytest.raises(CutlineError, match=r"password supplied|Access denied"):
        load_rows(tmp_path, data=server.get_url(""), table="bureau")
    monkeypatch.setenv("RISK_PASSWORD", PASSWORD)
    monkeypatch.setenv("RISK_URL", server.get_url())
    for location in (server.get_url("").replace("@", ":{{ env_var('RISK_PASSWORD') }}@"), "{{ env_var('RISK_URL') }}"):
        assert len(load_rows(tmp_path, data=location, table="bureau")[0]) == 13
    monkeypatch.setenv("PGPASSWORD" if server.engine == "postgres" else "MYSQL_PWD", PASSWORD)
    assert len(load_rows(tmp_path, data=server.get_url(""), table="bureau")[0]) == 13


@pytest.fixture(scope="module")
def derived_warehouse(tmp_path_factory):
    return train_derived(tmp_path_factory.mktemp("derived"), generate_raw_book(), DERIVE)


def test_exported_sql_derives_as_score_does(server, derived_warehouse):
    assert_export_matches(Database(server.engine, server.cursor), derived_warehouse)

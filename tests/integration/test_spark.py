"""The same project on Spark and DuckDB. Spark runs two executor processes on loopback."""

import datetime
import json
import os
import re
import shutil
import socket
import sys
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from pyspark.sql import SparkSession

import cutline
from cutline.common.errors import CutlineError, DataTestError
from helpers import build_imported_recipe, generate_book

MASTER = os.environ.get("CUTLINE_TEST_MASTER", "local-cluster[2,1,1024]")
JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
DEBT, REGION = "debt.to `income`", 'it\'s "${region}"\\'
SETTINGS = {
    "target": "status",
    "bad": "bad",
    "good": "good",
    "id": "loan_id",
    "weight": "weight",
    "amount": "amount",
    "date": "opened",
    "test_from": "2024-10-01",
    "where": "tenure / 3.0 > 6.9999999",
    "gain": "margin * amount",
    "loss": "0.9 * amount",
    "missing": ["-999"],
    "exclude": ["margin"],
    "models": ["simple", "scorecard", "tree", build_imported_recipe("bureau")],
    "policy": "committee",
    "policies": {
        "growth": {"accept_rate": 0.8},
        "appetite": {"max_bad_rate": 0.12},
        "committee": {
            "accept_rate": 0.6,
            "rules": [
                {"name": "many", "when": "inquiries > 4", "then": "reject", "reason": "It's \\ many"},
                {"name": "grey", "when": "pd * tenure between 9 and 10", "then": "refer"},
            ],
            "limit": "case grade when 'A' then 15000 else 8000 end",
        },
    },
    "grades": {"A": 0.1, "B": 1},
    "segments": [REGION, "inquiries", "noise", "opened"],
    "max_train_rows": 2000,
}
BASE_SETTINGS = {
    "target": "status",
    "bad": "bad",
    "good": "good",
    "models": [build_imported_recipe("bureau")],
    "clusters": 0,
}
# Timestamps and run metadata, which differ between engines.
RUN_METADATA_COLUMNS = ["finished_at", "promoted_at", "scored_at", "recorded_at", "input_hash", "settings"]


def generate_arrow_book(row_count=5000, seed=0):
    """Generate a book with weights, ties, missing values and inconsistent spellings, in Parquet types."""
    base_book, rng = generate_book(row_count, seed), np.random.default_rng(seed)
    spellings = {"north": ["North", "North", " north "], "south": ["s\\n'th"], "west": ["West", "WEST\u00a0", "n/a"]}
    opened = pd.Timestamp("2024-01-01", tz="Asia/Tokyo") + pd.to_timedelta(
        rng.integers(0, 365 * 24, row_count), unit="h"
    )
    return pa.table(
        {
            "loan_id": np.arange(row_count) + 10**17 + seed * row_count,
            "status": np.where(rng.random(row_count) < 0.05, "late", base_book.status),
            "weight": rng.choice([0.5, 1, 3.7], row_count),
            "amount": [Decimal(int(amount)) + Decimal("0.10") for amount in base_book.amount],
            "margin": rng.choice([0.13, 0.31], row_count).astype("float32"),
            DEBT: np.where(rng.random(row_count) < 0.03, np.nan, base_book.debt),
            REGION: [rng.choice(spellings[region]) for region in base_book.region],
            "inquiries": np.where(rng.random(row_count) < 0.02, -999, base_book.inquiries).astype("int16"),
            "tenure": base_book.tenure.astype(str),
            "noise": base_book.noise,
            "owns": pa.array(rng.random(row_count) < 0.5, mask=rng.random(row_count) < 0.1),
            "opened": opened.as_unit("us"),
            "born": [datetime.date(1950 + tenure, 1, 1) for tenure in base_book.tenure],
            "bureau": (base_book.debt / 2).round(2).clip(0.01, 0.99),
        }
    )


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    """Start a session before Cutline is called, as in a notebook. It also serves Spark Connect."""
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        port = server_socket.getsockname()[1]
    config = {
        "spark.log.level": "OFF",
        # These queries are too short to benefit from the optimising JIT compiler.
        "spark.driver.extraJavaOptions": JVM_OPTIONS,
        "spark.executor.extraJavaOptions": JVM_OPTIONS,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.session.timeZone": "America/Chicago",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("catalog")),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master(MASTER).config(map=config).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def project_directories(spark, tmp_path_factory):
    """Return the directories of one project run on DuckDB and on Spark."""
    root = tmp_path_factory.mktemp("both")
    pq.write_table(generate_arrow_book(), root / "loans.parquet")
    cutline.run(root / "loans.parquet", folder=root / "duckdb", **SETTINGS)
    cutline.run(root / "loans.parquet", folder=root / "spark", spark=MASTER, lake="lake [1]", **SETTINGS)
    return root / "duckdb", root / "spark"


@pytest.fixture
def project_copies(project_directories, tmp_path):
    return [
        shutil.copytree(directory, tmp_path / directory.name, ignore=shutil.ignore_patterns("lake*"))
        for directory in project_directories
    ]


def fetch_lake_locations(directory, relation):
    return cutline.query(
        "select location from raw.lake where relation = ?", relation, folder=directory
    ).location.tolist()


def read_lake_relation(directory, relation):
    (location,) = fetch_lake_locations(directory, relation)
    return duckdb.from_arrow(pq.read_table(location)).df()


def assert_frames_equal(expected, actual, name, keys=None):
    expected, actual = (rows.drop(columns=RUN_METADATA_COLUMNS, errors="ignore") for rows in (expected, actual))
    if keys:
        expected, actual = (rows.sort_values(keys, ignore_index=True) for rows in (expected, actual))
    pd.testing.assert_frame_equal(expected, actual, rtol=1e-9, atol=1e-9, check_dtype=not keys, obj=name)


def assert_summaries_equal(duckdb_directory, spark_directory):
    duckdb_warehouse, spark_warehouse = cutline.connect(duckdb_directory), cutline.connect(spark_directory)
    lineage = json.loads(spark_warehouse.query("select json from raw.state where name = 'lineage'").json[0])
    summaries = [name for name in duckdb_warehouse.views() if not lineage[name]["is_account_level"]]
    assert duckdb_warehouse.views() == spark_warehouse.views() and len(summaries) > 35
    for name in summaries:
        assert_frames_equal(duckdb_warehouse[name], spark_warehouse[name], name)


def test_summary_views_match_across_engines(project_directories):
    assert_summaries_equal(*project_directories)
    assert (project_directories[1] / "report.html").exists()


def test_account_level_relations_match_across_engines(project_directories):
    duckdb_directory, spark_directory = project_directories
    keys = {
        "raw.input": ["_cutline_row"],
        "core.accounts": ["account_id"],
        "core.scores": ["model", "account_id"],
        "core.account_segments": ["account_id", "segmentation"],
        "core.canonical_scores": ["account_id"],
    }
    for relation, key in keys.items():
        assert_frames_equal(
            cutline.query(f"from {relation}", folder=duckdb_directory),
            read_lake_relation(spark_directory, relation),
            relation,
            key,
        )


def test_warehouse_stores_no_accounts_and_reports_lake_location(project_directories):
    warehouse = cutline.connect(project_directories[1])
    with pytest.raises(CutlineError, match=re.escape(fetch_lake_locations(project_directories[1], "core.scores")[0])):
        warehouse.view("scores")
    with pytest.raises(CutlineError, match="in the lake"):
        warehouse.query("select count(*) from accounts")
    for table in warehouse.query("select schema_name, table_name from duckdb_tables()").itertuples():
        rows = warehouse.query(f"from {table.schema_name}.{table.table_name}")
        assert "row_id" not in rows or rows.empty, table


def test_build_recomputes_profit_in_lake_and_runs_user_sql(project_copies):
    for directory in project_copies:
        (directory / "sql").mkdir()
        (directory / "sql" / "mean_pd.sql").write_text("select model, avg(pd) as pd from scores group by 1 order by 1")
        (directory / "sql" / "own.yml").write_text("models: [{name: mean_pd, config: {meta: {account_level: false}}}]")
    before = fetch_lake_locations(project_copies[1], "raw.scores")
    for directory in project_copies:
        cutline.build(folder=directory, gain="0.2 * amount", policy="max_profit", segments=["owns"])
    assert_summaries_equal(*project_copies)
    assert fetch_lake_locations(project_copies[1], "raw.scores") == before


def test_promote_score_and_outcomes_agree_and_keep_decisions_in_the_lake(project_copies, tmp_path):
    pq.write_table(generate_arrow_book(800, seed=7), tmp_path / "june.parquet")
    for directory in project_copies:
        cutline.promote("scorecard", folder=directory)
        cutline.score(tmp_path / "june.parquet", "june", to=directory / "june.csv", folder=directory)
        assert not cutline.score(tmp_path / "june.parquet", "june", folder=directory).is_new
        cutline.outcomes(tmp_path / "june.parquet", folder=directory)
    assert_summaries_equal(*project_copies)
    assert_frames_equal(*(pd.read_csv(directory / "june.csv") for directory in project_copies), "june.csv")
    decisions = cutline.connect(project_copies[0])["decisions"]
    assert_frames_equal(decisions, read_lake_relation(project_copies[1], "core.decisions"), "decisions", ["account_id"])
    assert cutline.query("from history.decisions", folder=project_copies[1]).empty
    with pytest.raises(CutlineError, match="keeps decisions in the lake"):
        cutline.run(tmp_path / "june.parquet", folder=project_copies[1], **BASE_SETTINGS)


def test_realised_cash_and_batch_ages_agree(project_copies, tmp_path):
    pq.write_table(generate_arrow_book(800, seed=7), tmp_path / "june.parquet")
    realised = "amount * case when status = 'bad' then margin - 0.9 else margin end"
    for directory in project_copies:
        cutline.build(folder=directory, realised=realised, economics_by=["margin", REGION], outcome_months=12)
        cutline.promote("scorecard", folder=directory, force=True)
        cutline.score(tmp_path / "june.parquet", "june", folder=directory)
        cutline.outcomes(tmp_path / "june.parquet", as_of="2025-03", folder=directory)
    assert_summaries_equal(*project_copies)
    assert len(cutline.query("from economics", folder=project_copies[1])) > 12
    assert cutline.query("from batch_curves", folder=project_copies[1]).bads.max() > 0
    assert read_lake_relation(project_copies[1], "core.decisions").realised.count() > 700


def test_spark_connect_splits_match_duckdb_without_ids_and_failed_job_changes_nothing(spark, tmp_path):
    for index, name in enumerate(["b.parquet", "a 10.parquet", "a-2.parquet"]):
        pq.write_table(generate_arrow_book(300 + index, seed=index), tmp_path / name, row_group_size=100)
    url = f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}/;user_id=hush"
    settings = {"folder": tmp_path / "spark", "spark": url, "lake": "lake", **BASE_SETTINGS}
    duckdb_warehouse = cutline.run(tmp_path / "*.parquet", folder=tmp_path / "duckdb", **BASE_SETTINGS)
    spark_warehouse = cutline.run(tmp_path / "*.parquet", **settings)
    assert_frames_equal(
        duckdb_warehouse["accounts"],
        read_lake_relation(spark_warehouse.folder, "core.accounts"),
        "accounts",
        ["account_id"],
    )
    assert_summaries_equal(duckdb_warehouse.folder, spark_warehouse.folder)
    assert "hush" not in spark_warehouse.query("from raw.state").to_csv() + spark_warehouse["runs"].to_csv()
    assert cutline.run(tmp_path / "*.parquet", if_changed=True, **settings).was_skipped

    def read_project_files():
        paths = [spark_warehouse.path, *(path for path in (spark_warehouse.folder / "lake").glob("*/*/*/*"))]
        return {path: path.read_bytes() for path in paths}

    before = read_project_files()
    (spark_warehouse.folder / "sql" / "tests").mkdir(parents=True)
    (spark_warehouse.folder / "sql" / "tests" / "no_risk.sql").write_text("select pd from scores where pd > 0")
    with pytest.raises(DataTestError, match="no_risk"):
        cutline.build(folder=spark_warehouse.folder)
    assert read_project_files() == before


def test_catalog_table_requires_ids_and_failed_job_removes_its_directory(spark, tmp_path):
    # A catalog table does not record the time zone of a timestamp.
    pq.write_table(generate_arrow_book(600).drop_columns("opened"), tmp_path / "loans.parquet")
    spark.read.parquet(str(tmp_path / "loans.parquet")).repartition(3).write.saveAsTable("loans")
    settings = {"folder": tmp_path / "spark", "spark": MASTER, "lake": "lake", **BASE_SETTINGS}
    with pytest.raises(CutlineError, match="Set `id`"):
        cutline.run("table:loans", **settings)
    with pytest.raises(CutlineError, match="table:absent cannot be read"):
        cutline.run("table:absent", id="loan_id", **settings)
    with pytest.raises(CutlineError, match=r"gain: .* is not a number"):
        cutline.run("table:loans", id="loan_id", gain="owns", **settings)
    assert not list((tmp_path / "spark" / "lake").iterdir())

    spark_warehouse = cutline.run("table:default.loans", id="loan_id", **settings)
    duckdb_warehouse = cutline.run(
        tmp_path / "loans.parquet", folder=tmp_path / "duckdb", id="loan_id", **BASE_SETTINGS
    )
    assert_summaries_equal(duckdb_warehouse.folder, spark_warehouse.folder)
    assert spark.conf.get("spark.sql.session.timeZone") == "America/Chicago"

"""Exported SQL, and the functions that Spark defines otherwise than DuckDB, on a local Spark session."""

import datetime
import sys
from pathlib import Path

import duckdb
import pyspark
import pytest
from pyspark.sql import SparkSession

from cutline.engines.spark.dialect import translate_query
from decisions.derived_projects import DERIVE, assert_export_matches, generate_raw_book, train_derived
from decisions.model_sql_helpers import (
    EXPRESSIONS,
    Database,
    assert_check_finds_damage,
    assert_check_passes,
    assert_decisions_match,
    promote_models,
    replace_gain,
)


class SparkDatabase(Database):
    def fetch_frame(self, sql):
        return self.cursor.sql(sql).toPandas()

    def create_table(self, frame, types):
        texts = frame.astype("str").astype(object).where(frame.notna(), None)
        rows = self.cursor.createDataFrame(
            texts.to_numpy().tolist(), ", ".join(f"c{i} string" for i in range(len(types)))
        )
        columns = (rows[index].cast(types[name]).alias(name) for index, name in enumerate(frame))
        rows.select(*columns).createOrReplaceTempView("`new loans`")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    config = {
        "spark.log.level": "OFF",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("catalog")),
    }
    # Spark's launcher fixes the options of the process's one JVM, so this module runs in a process of its own.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[1]").config(map=config).getOrCreate() as spark:
            yield SparkDatabase("spark", spark)


@pytest.fixture(scope="module")
def promotions(tmp_path_factory):
    return promote_models(tmp_path_factory.mktemp("edge_cases"))


@pytest.mark.parametrize(
    ("model", "types"),
    [
        ("card", ("float", "decimal(8, 2)", "boolean", "string collate UNICODE_CI_AI")),
        ("trees", ("float", "decimal(8, 2)", "boolean", "string")),
        ("plain", ("double", "string", "string", "string")),
    ],
)
def test_decisions_match_python_over_native_types(database, promotions, model, types):
    assert_decisions_match(database, *promotions[model], types)


def test_check_returns_rows_only_when_the_query_is_damaged(database, promotions):
    assert_check_passes(database, promotions["card"][0])
    assert_check_finds_damage(database, promotions["card"][0])


@pytest.mark.parametrize("expression", [EXPRESSIONS[0], EXPRESSIONS[5]], ids=["rounding", "powers"])
def test_gain_has_the_value_that_duckdb_gives(database, promotions, expression):
    assert_check_passes(database, replace_gain(promotions["plain"][0], expression))


def test_back_test_has_duckdb_logarithms_and_date_differences(database):
    dates = [
        datetime.date(2023, 12, 31),
        datetime.date(2024, 1, 1),
        datetime.date(2024, 1, 31),
        datetime.date(2025, 3, 1),
    ]
    rows = ", ".join(f"(date '{start}', date '{end}', 1000e0)" for start in dates for end in dates)
    differences = ", ".join(
        f"date_diff('{unit}', a, b)" for unit in ("day", "week", "month", "months", "quarter", "year")
    )
    select = f"select log(x), ln(x), log(2, x), {differences} from (values {rows}) as dates(a, b, x) order by a, b"
    actual = database.cursor.sql(translate_query(select)).collect()
    assert [tuple(row) for row in actual] == [pytest.approx(row) for row in duckdb.sql(select).fetchall()]


def test_derived_columns_and_dates_match_score(database, tmp_path):
    assert_export_matches(database, train_derived(tmp_path, generate_raw_book(), DERIVE))

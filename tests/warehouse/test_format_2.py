"""A warehouse of format 2 opens whole, with NULL for the dates and cash that it never kept."""

import shutil
import tarfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import cutline
from cutline.decisions.batches import attach_workspace, decide_batch, render_output_query
from cutline.decisions.promotion import load_promotion
from cutline.engines.duckdb import DuckDBEngine
from cutline.warehouse.reader import FORMAT_VERSION, open_warehouse
from warehouse.test_format_1 import HISTORY_VIEWS, assert_matches_snapshot, read_snapshot

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with tarfile.open(Path(__file__).parent / "formats/format_2.tar.xz") as archive:
        archive.extractall(directory := tmp_path_factory.mktemp("format_2"))
    return cutline.connect(directory)


@pytest.fixture(scope="module")
def migrated(released, tmp_path_factory):
    warehouse = cutline.connect(shutil.copytree(released.folder, tmp_path_factory.mktemp("migrated") / "project"))
    warehouse.report()
    return warehouse


def test_history_and_the_users_objects_are_whole(released, migrated):
    assert [w.query("from history.format").cutline_format.item() for w in (released, migrated)] == [2, FORMAT_VERSION]
    for view in HISTORY_VIEWS:
        assert_matches_snapshot(migrated[view], read_snapshot(migrated, view))
    assert migrated["targets"].to_dict("records") == [{"region": "north", "max_bad_rate": 0.07}]
    assert len(migrated["accepted"]) == (migrated["decisions"].decision == "accept").sum() > 0


def test_build_needs_no_training_when_only_built_in_recipes_changed(migrated, tmp_path):
    rebuilt = cutline.build(folder=shutil.copytree(migrated.folder, tmp_path / "project"), policy="max_profit")
    assert rebuilt["models"].equals(migrated["models"])
    assert rebuilt["headline"].policy.item() == "max_profit"


def test_what_was_never_kept_is_null(migrated):
    assert migrated["decisions"][["applied_on", "realised"]].isna().all(axis=None)
    assert migrated["outcome_history"][["as_of", "realised"]].isna().all(axis=None)
    batches = migrated["batches"]
    assert batches[["applied_on", "outcomes_as_of"]].isna().all(axis=None)
    assert batches.bad_rate.isna().tolist() == [True, False, True]
    assert batches.bad_rate_to_date.isna().tolist() == [True, False, False]


@pytest.mark.parametrize("fixture", ["released", "migrated"])
def test_every_promotion_decides_as_it_did(request, fixture):
    warehouse = request.getfixturevalue(fixture)
    snapshots = read_snapshot(warehouse, "decide").groupby("promotion_id")
    assert len(snapshots) == 4
    with open_warehouse(warehouse.path) as reader, duckdb.connect() as connection, attach_workspace(connection):
        for promotion_id, expected in snapshots:
            promotion, source = load_promotion(reader, promotion_id), warehouse.folder / "applications.csv"
            decide_batch(DuckDBEngine(connection), promotion, source, promotion.id, {}, requires_id=True)
            assert_matches_snapshot(
                connection.sql(render_output_query(None)).df(), expected.drop(columns="promotion_id")
            )


def test_work_continues_and_only_dated_batches_are_judged_by_age(released, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(released.folder, tmp_path / "project"))
    assert not cutline.score("applications.csv", "2026-01").is_new
    cutline.run(outcome_months=12)
    january = pd.read_csv("applications.csv")
    cutline.score(april := january.assign(loan_id="April " + january.loan_id), "2026-04")
    result = cutline.outcomes(pd.concat([january, april]).assign(status="Current"), as_of="2026-10-01")
    expected = {row["batch"]: row["expected_bads_to_date"] for row in result.batches}
    assert expected["2026-04"] == pytest.approx(expected["2026-01"] / 2)
    assert cutline.query("from batches").batch.tolist() == ["2026-01", "2026-02", "2026-03", "2026-04"]

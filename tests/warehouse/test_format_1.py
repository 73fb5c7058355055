"""A warehouse that the first release wrote opens whole, and its promoted models decide as they did."""

import io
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
from helpers import invoke_cli

HISTORY_VIEWS = ("runs", "metric_history", "promotions", "decisions", "outcome_history", "batches", "drift", "profit")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with tarfile.open(Path(__file__).parent / "formats/format_1.tar.xz") as archive:
        archive.extractall(directory := tmp_path_factory.mktemp("format_1"))
    return cutline.connect(directory)


@pytest.fixture(scope="module")
def migrated(released, tmp_path_factory):
    warehouse = cutline.connect(shutil.copytree(released.folder, tmp_path_factory.mktemp("migrated") / "project"))
    warehouse.report()
    return warehouse


def assert_matches_snapshot(actual, expected):
    """Compare the snapshot's columns, after the same trip through CSV."""
    actual = pd.read_csv(io.StringIO(actual[expected.columns].to_csv(index=False)))
    keys = list(expected.columns[:3])
    actual, expected = (rows.sort_values(keys, ignore_index=True) for rows in (actual, expected))
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-10, atol=1e-12, check_dtype=False)


def read_snapshot(warehouse, name):
    snapshot = pd.read_csv(warehouse.folder / f"expected/{name}.csv")
    if name == "batches" and warehouse.query("from history.format").cutline_format.item() >= 3:
        # From format 3 on, a batch under `min_coverage` shows only its forecast.
        is_young = snapshot.outcome_coverage < 0.8
        for column in ("bad_rate", "profit_per_1000"):
            snapshot.loc[is_young, column] = None
            snapshot.loc[is_young, f"expected_{column}"] = snapshot[f"forecast_{column}"]
    return snapshot


@pytest.mark.parametrize(("fixture", "version"), [("released", 1), ("migrated", FORMAT_VERSION)])
def test_history_and_the_users_objects_are_whole(request, fixture, version):
    warehouse = request.getfixturevalue(fixture)
    for view in HISTORY_VIEWS:
        assert_matches_snapshot(warehouse[view], read_snapshot(warehouse, view))
    assert warehouse["targets"].to_dict("records") == [{"region": "north", "max_bad_rate": 0.07}]
    assert len(warehouse["accepted"]) == (warehouse["decisions"].decision == "accept").sum() > 0
    assert warehouse["large_loans"].loans.sum() > 0
    assert warehouse.query("from history.format").cutline_format.item() == version


@pytest.mark.parametrize("fixture", ["released", "migrated"])
def test_every_promotion_decides_as_it_did(request, fixture):
    warehouse = request.getfixturevalue(fixture)
    snapshots = read_snapshot(warehouse, "decide").groupby("promotion_id")
    assert len(snapshots) == 18
    with open_warehouse(warehouse.path) as reader, duckdb.connect() as connection, attach_workspace(connection):
        for promotion_id, expected in snapshots:
            promotion, source = load_promotion(reader, promotion_id), warehouse.folder / "applications.csv"
            decide_batch(DuckDBEngine(connection), promotion, source, promotion.id, {}, requires_id=True)
            actual = connection.sql(render_output_query(None)).df()
            # The release gave no reasons for a rejection that was due only to the project's own `breaks_even`.
            actual.loc[(expected.reasons.isna() & (expected.decision == "reject")).to_numpy(), "reasons"] = None
            assert_matches_snapshot(actual, expected.drop(columns="promotion_id"))


def test_deciding_does_not_modify_an_older_warehouse(released):
    before = released.path.read_bytes()
    assert len(released.decide(released.folder / "applications.csv")) == 120
    assert released.path.read_bytes() == before


def test_work_continues_on_an_older_warehouse(released, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(released.folder, tmp_path / "project"))
    assert "Nothing changed" in invoke_cli("score", "applications.csv", "--batch", "2026-01").output
    forest = cutline.query("select promotion_id from promotions where model = 'forest'").promotion_id.item()
    assert cutline.promote(restore=forest).is_new
    applications = pd.read_csv("applications.csv").assign(loan_id=lambda rows: "March " + rows.loan_id)
    assert cutline.score(applications, "2026-03").batch["model"] == "forest"
    assert cutline.query("select batch from batches").batch.tolist() == ["2026-01", "2026-02", "2026-03"]


def test_migrated_notices_and_exclusions_have_codes(migrated):
    assert migrated["notices"].code.notna().all()
    predictors = migrated["predictors"].set_index("predictor").reason_code.dropna()
    assert predictors.to_dict() == {
        "loan_id": "role",
        "borrower_name": "excluded",
        "amount": "excluded",
        "status": "role",
    }


def test_migration_removes_names_from_promotions_and_the_profile(released, migrated):
    query = """
        select
            (select count(*) from history.promotions where definition like '%Synthetic Borrower%') as promotions,
            (select count(*) from raw.columns where type = 'text' and min_value is not null) as text_ranges
    """
    assert released.query(query).text_ranges.item() > 0
    assert migrated.query(query).to_dict("records") == [{"promotions": 0, "text_ranges": 0}]
    assert migrated["column_profile"].set_index("column_name").max_value["tenure"] == "50"

"""Guards against silently changed or blocked decisions."""

import duckdb
import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from decisions.projects import (
    build_applications,
    copy_project,
    generate_scored_book,
    get_promoted_project,
    train_models,
)
from helpers import invoke_cli

pytestmark = pytest.mark.slow


@pytest.fixture
def promoted_project(tmp_path_factory, tmp_path, monkeypatch):
    warehouse = copy_project(get_promoted_project(tmp_path_factory, "plain"), tmp_path / "project")
    monkeypatch.chdir(warehouse.folder)
    (warehouse.folder / "sql" / "macros").mkdir(parents=True)
    return warehouse


def test_fractions_are_referred_for_percent_formatted_predictor(tmp_path):
    loans = generate_scored_book()
    warehouse = train_models(tmp_path, loans.assign(debt=loans.debt.map("{:.1%}".format)), ["plain"])
    cutline.promote(folder=tmp_path)
    with_percent_sign, without_percent_sign = (
        warehouse.decide(build_applications({"debt": debt})) for debt in ("83.7%", 83.7)
    )
    pd.testing.assert_frame_equal(with_percent_sign, without_percent_sign)
    build_applications({"debt": 0.837}).to_excel(tmp_path / "batch.xlsx", index=False)
    assert warehouse.decide(tmp_path / "batch.xlsx").decision.tolist() == ["refer"]


def test_applications_outside_where_filter_are_counted(tmp_path):
    train_models(tmp_path, models=["plain"], where="noise < 1 and status in ('bad', 'good')")
    cutline.promote(folder=tmp_path)
    batch = build_applications({}, {"noise": 2}).assign(status="new")
    (notice,) = cutline.score(batch, "june", folder=tmp_path).notices
    assert "had noise < 1, but 1 of these" in notice


def test_unbuilt_sql_does_not_affect_decisions(promoted_project):
    (promoted_project.folder / "sql" / "macros" / "m.sql").write_text("{% macro breaks_even() %}false{% endmacro %}")
    (promoted_project.folder / "sql" / "unfinished.sql").write_text("from {{ ref('nope') }}")
    assert not cutline.promote("plain").is_new
    assert cutline.score(build_applications({}), "june").batch["accept_rate"] == 1


def test_unbuilt_economics_block_promotion(promoted_project):
    (promoted_project.folder / "cutline.yml").write_text("gain: 0.05 * amount")
    with pytest.raises(CutlineError, match="a new gain"):
        cutline.promote("plain")
    cutline.build()
    assert cutline.promote("plain").promotion["gain"] == "0.05 * amount"


def test_user_schemas_and_views_allow_scoring_and_stay_current(promoted_project):
    with duckdb.connect(promoted_project.path) as connection:
        connection.execute("create schema work; create view mine as select count(*) as n from history.decisions")
    (promoted_project.folder / "sql" / "counted.sql").write_text("from mine")
    cutline.build()
    cutline.score(build_applications({}, {}), "june")
    assert promoted_project["counted"].n.item() == 2


def test_model_reading_file_is_not_exported_by_default(promoted_project):
    build_applications({}).to_csv("people.csv")
    (promoted_project.folder / "sql" / "people.sql").write_text("from read_csv('people.csv')")
    assert "people" not in cutline.build().export("out")


def test_commented_user_view_replacing_built_in_view_is_not_overwritten(promoted_project):
    with duckdb.connect(promoted_project.path) as connection:
        connection.execute(
            "create or replace view profit as from core.profit where profit > 0; comment on view profit is 'x'"
        )
    with pytest.raises(CutlineError, match=r"your own main.*profit"):
        cutline.build()


def test_id_decided_twice_gets_one_outcome(promoted_project):
    for batch in ("june", "june corrected"):
        cutline.score(build_applications({}, {}), batch)
    statuses = pd.DataFrame({"loan_id": ["A0", "A1"], "status": ["good", "current"]})
    with pytest.raises(CutlineError, match="--batch"):
        cutline.outcomes(statuses)
    cutline.outcomes(statuses, batch="june")
    assert cutline.outcomes(statuses).counts["unchanged"] == 1
    assert promoted_project["decisions"].is_bad.count() == 1


@pytest.mark.parametrize(("statuses", "expected_good_count"), [([1, 0], 1), ([1, "current"], 0)])
def test_good_status_is_inferred_only_for_boolean_target(promoted_project, statuses, expected_good_count):
    cutline.score(build_applications({}, {}), "june")
    outcomes = pd.DataFrame({"loan_id": ["A0", "A1"], "y": map(str, statuses)})
    assert cutline.outcomes(outcomes, target="y", bad="1").counts["good"] == expected_good_count


def test_engine_dependent_gain_is_not_exported(promoted_project):
    cutline.build(gain="case when region like 'N%' then 1 else 2 end")
    cutline.promote("plain")
    assert "may give other values in sqlite" in invoke_cli("export", "--model", "--dialect", "sqlite").stderr
    assert invoke_cli("export", "--model").exit_code == 0

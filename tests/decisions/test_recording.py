import json

import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from cutline.decisions.decider import Decider
from cutline.ingest.readers import arrow_csv
from decisions.projects import (
    build_applications,
    copy_project,
    generate_scored_book,
    get_promoted_project,
    train_models,
)
from helpers import invoke_cli

pytestmark = pytest.mark.slow

REJECTED = {"bureau": 0.8}


@pytest.fixture
def promoted_project(tmp_path_factory, tmp_path, monkeypatch):
    """Change to a copy of the project with the `bureau` model promoted."""
    warehouse = copy_project(get_promoted_project(tmp_path_factory, "bureau"), tmp_path / "project")
    monkeypatch.chdir(warehouse.folder)
    return warehouse


def build_statuses(**status_by_id):
    return pd.DataFrame({"loan_id": list(status_by_id), "status": list(status_by_id.values())})


def fetch_outcomes(warehouse):
    return warehouse.query(
        "select coalesce(is_bad::text, '?') as x from decisions order by batch, account_id"
    ).x.tolist()


def test_without_promotion_views_are_empty_and_score_suggests_promote(tmp_path_factory):
    warehouse = get_promoted_project(tmp_path_factory, None)
    for view in ("promotions", "decisions", "outcome_history", "drift", "drift_bins", "batches", "alerts"):
        assert warehouse[view].empty
    with pytest.raises(CutlineError, match="cutline promote"):
        cutline.score(build_applications({}), "jan", folder=warehouse.folder)


def test_promote_is_idempotent_and_reports_invalid_arguments(promoted_project):
    before = promoted_project.path.read_bytes()
    assert "Nothing changed" in invoke_cli("promote", "Bureau", "--force").output
    assert 'Did you mean "card"' in invoke_cli("promote", "cart").output
    assert "There is no promotion 7. Choose from: 1 (bureau)" in invoke_cli("promote", "--restore", 7).output
    assert promoted_project.path.read_bytes() == before


def test_rescoring_batch_is_idempotent_and_changed_content_is_rejected(promoted_project):
    batch = build_applications({}, REJECTED, {"loan_id": "=1+1"})
    batch.to_csv("jan.csv", index=False)
    assert invoke_cli("score", "jan.csv", "--batch", "jan").exit_code == 0
    before = promoted_project.path.read_bytes()

    batch[::-1].assign(status="good").to_csv("again.csv", index=False, sep=";")
    assert "Nothing changed" in invoke_cli("score", "again.csv", "--batch", "JAN", "--to", "out.csv").output
    written = pd.read_csv("out.csv")
    assert written.account_id.tolist() == ["A0", "A1", "'=1+1"]
    assert written.decision.tolist() == ["accept", "reject", "accept"]

    with pytest.raises(CutlineError, match="1 new, 1 absent, 1 changed"):
        cutline.score(build_applications({}, {}, {}), "jan")
    assert "would be overwritten" in invoke_cli("score", "jan.csv", "--batch", "jan", "--to", "jan.csv").output
    assert promoted_project.path.read_bytes() == before


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (build_applications({}, {"loan_id": "A0"}), 'holds "A0" 2 times'),
        (build_applications({}, {"loan_id": None}), "is empty, first in data row 2"),
        (build_applications({}).drop(columns="loan_id"), "needed: loan_id"),
    ],
)
def test_application_ids_must_be_present_and_unique(promoted_project, batch, message):
    with pytest.raises(CutlineError, match=message):
        cutline.score(batch, "jan")
    assert promoted_project["batches"].empty


def test_outcomes_can_be_revised_and_unknown_status_is_never_good(promoted_project):
    # A status column in the batch may be a placeholder, so scoring ignores it.
    cutline.score(build_applications({}, {}, {}, {}, {}).assign(status="good"), "jan")
    assert fetch_outcomes(promoted_project) == ["?"] * 5

    first_result = cutline.outcomes(build_statuses(A0="Good", A1="good", A2="bad", A3="Current", A4="good", Z9="bad"))
    assert first_result.counts == {"bad": 1, "good": 3, "corrected": 0, "unchanged": 0, "unknown": 1, "unmatched": 1}
    assert "Current (1)" in first_result.notices[0]
    assert fetch_outcomes(promoted_project) == ["false", "false", "true", "?", "false"]

    updated_statuses = build_statuses(A0="bad", A1="Late", A2="In collections", A4=None)
    assert cutline.outcomes(updated_statuses).counts["corrected"] == 2
    assert fetch_outcomes(promoted_project) == ["true", "?", "true", "?", "false"]
    assert cutline.outcomes(updated_statuses).counts["corrected"] == 0
    assert promoted_project.query("from outcome_history where account_id = 'A0' order by revision").status.tolist() == [
        "Good",
        "bad",
    ]

    with pytest.raises(CutlineError, match='"A0" has statuses that disagree'):
        cutline.outcomes(pd.concat([build_statuses(A0="good"), build_statuses(A0="Late")]))
    with pytest.raises(CutlineError, match=r"None of the file's ids \(Z9\)"):
        cutline.outcomes(build_statuses(Z9="bad"))


def test_outcome_for_repeated_id_applies_to_accepting_batch(promoted_project):
    cutline.score(build_applications(REJECTED, {}), "1 jan")
    cutline.score(build_applications({}, {}), "2 feb")
    with pytest.raises(CutlineError, match='"A1" has decision "accept" in batches 1 jan, 2 feb'):
        cutline.outcomes(build_statuses(A0="bad", A1="good"))
    cutline.outcomes(build_statuses(A0="bad"))
    cutline.outcomes(
        pd.DataFrame({"ref": ["A1"], "state": [0]}), batch="1 jan", id="ref", target="state", bad=1, good=0
    )
    assert fetch_outcomes(promoted_project) == ["?", "false", "true", "?"]


def test_outcomes_without_ids_require_batch_and_row_number(tmp_path):
    binary_target_book = generate_scored_book(600).assign(status=lambda loans: (loans.status == "good").astype(int))
    warehouse = train_models(tmp_path, binary_target_book, ["plain"], id=None, bad=0)
    cutline.promote(folder=tmp_path)
    cutline.score(build_applications({}, {}), "jan", folder=tmp_path)
    statuses = pd.DataFrame({"account_id": [2, 1], "status": [0, 1]})
    with pytest.raises(CutlineError, match="--batch"):
        cutline.outcomes(statuses, folder=tmp_path)
    with pytest.raises(CutlineError, match='no column "account_id"'):
        cutline.outcomes(statuses[["status"]], batch="jan", folder=tmp_path)
    cutline.outcomes(statuses, batch="jan", folder=tmp_path)
    assert fetch_outcomes(warehouse) == ["false", "true"]


def test_suspected_leakage_requires_force_to_promote(tmp_path):
    book_with_leakage = generate_scored_book(600).assign(
        recovered=lambda loans: (loans.status == "bad") + loans.noise / 5
    )
    warehouse = train_models(tmp_path, book_with_leakage, ["plain", "bureau"], predictors=["debt", "recovered"])
    with pytest.raises(CutlineError, match=r"leak is suspected.*recovered"):
        cutline.promote("plain", folder=tmp_path)
    cutline.promote("bureau", folder=tmp_path)
    cutline.promote("plain", force=True, folder=tmp_path)
    assert warehouse["promotions"].is_forced.tolist() == [False, True]


def test_alert_exits_with_5_only_with_fail_on_alert_and_batch_is_recorded(promoted_project):
    build_applications(*[REJECTED] * 100).to_csv("odd.csv", index=False)
    result = invoke_cli("score", "odd.csv", "--batch", "odd", "--fail-on-alert", "--json")
    assert result.exit_code == 5
    assert {alert["alert"] for alert in json.loads(result.stdout)["alerts"]} == {"psi", "accept_rate_change"}
    assert len(promoted_project["decisions"]) == 100
    assert invoke_cli("score", "odd.csv", "--batch", "odd").exit_code == 0


def test_decisions_keep_provenance_across_retraining_and_restore(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warehouse = train_models(tmp_path, models=["plain"])
    months = {f"2026-{month:02}": generate_scored_book(150, seed=month) for month in (1, 2, 7, 11, 12)}
    cutline.promote()
    cutline.score(months["2026-01"], "2026-01")
    cutline.score(months["2026-02"], "2026-02")
    cutline.outcomes(months["2026-01"])
    initial_decisions = warehouse.query("from decisions order by all")
    expected_decisions = warehouse.decide(months["2026-07"])

    column_renames = {"debt": "burden", "status": "ended"}
    settings = {"target": "ended", "gain": "0.5 * amount", "policy": "max_profit", "predictors": ["burden", "tenure"]}
    train_models(tmp_path, generate_scored_book(seed=50).rename(columns=column_renames), ["card"], **settings)
    assert warehouse.decide(months["2026-07"]).equals(expected_decisions)
    cutline.score(months["2026-07"], "2026-07")
    cutline.promote()
    cutline.score(months["2026-11"].rename(columns=column_renames), "2026-11")
    assert not cutline.score(months["2026-01"], "2026-01").is_new
    cutline.promote(restore=1)
    cutline.score(months["2026-12"], "2026-12")

    assert warehouse.query("from decisions where batch < '2026-03' order by all").equals(initial_decisions)
    provenance = warehouse.query(
        "select batch, promotion_id, run_id, model, policy, count(*) from decisions group by all order by 1"
    )
    assert provenance.to_numpy().tolist() == [
        ["2026-01", 1, 1, "plain", "break_even", 150],
        ["2026-02", 1, 1, "plain", "break_even", 150],
        ["2026-07", 1, 1, "plain", "break_even", 150],
        ["2026-11", 2, 2, "card", "max_profit", 150],
        ["2026-12", 3, 1, "plain", "break_even", 150],
    ]
    assert warehouse.query("select restored_from from promotions where is_current").restored_from.item() == 1
    assert warehouse["batches"].outcome_coverage.tolist() == [1, 0, 0, 0, 0]
    assert warehouse["drift"].groupby("batch").size().tolist() == [5, 5, 5, 3, 5]


def test_duplicate_required_column_is_rejected(promoted_project):
    frame = pd.concat([build_applications({}), build_applications(REJECTED)[["bureau"]]], axis="columns")
    with pytest.raises(CutlineError, match="more than one column named"):
        promoted_project.decide(frame)


def test_mid_batch_exception_propagates_unchanged(promoted_project, monkeypatch):
    def raise_memory_error(decider, block):
        raise MemoryError

    monkeypatch.setattr(Decider, "__call__", raise_memory_error)
    monkeypatch.setattr(arrow_csv, "BLOCK_BYTES", 500)
    generate_scored_book(seed=1).to_csv("new.csv", index=False)
    before = promoted_project.path.read_bytes()
    with pytest.raises(MemoryError):
        cutline.score("new.csv", "jan")
    assert promoted_project.path.read_bytes() == before

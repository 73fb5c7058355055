import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from cutline.decisions.decider import Decider
from cutline.decisions.promotion import load_promotion
from cutline.warehouse.reader import open_warehouse
from decisions.projects import (
    KINDS,
    build_applications,
    copy_project,
    generate_scored_book,
    get_promoted_project,
    train_models,
)


@pytest.fixture
def get_warehouse(tmp_path_factory):
    return lambda model: get_promoted_project(tmp_path_factory, model)


@pytest.mark.parametrize("model", KINDS)
def test_promoted_model_reproduces_validation_scores_and_decisions(get_warehouse, model):
    warehouse = get_warehouse(model)
    stored = warehouse.query("from scores where model = ? and split = 'validation'", model)
    decisions = warehouse.decide(generate_scored_book()).merge(stored, on="account_id", suffixes=("", "_stored"))
    assert decisions.pd.tolist() == decisions.pd_stored.tolist()
    assert decisions.score.tolist() == decisions.score_stored.tolist()
    assert (decisions.decision == "accept").mean() == pytest.approx(warehouse["promotions"].accept_rate.item())


@pytest.mark.parametrize("model", KINDS)
def test_every_model_kind_gives_reasons_only_for_rejections(get_warehouse, model):
    decisions = get_warehouse(model).decide(generate_scored_book(300, seed=1))
    assert set(decisions.decision) == {"accept", "reject"}
    assert decisions.reasons[decisions.decision == "accept"].isna().all()
    assert decisions.reasons[decisions.decision == "reject"].notna().all()


@pytest.mark.parametrize("model", ["plain", "card"])
def test_reasons_list_only_adverse_predictors_by_descending_impact(get_warehouse, model):
    decisions = get_warehouse(model).decide(
        build_applications({"debt": 0.9, "region": "west", "inquiries": 4}, {"debt": 0.9, "inquiries": 4})
    )
    assert decisions.reasons.tolist() == ["debt, inquiries, region", "debt, inquiries"]


def test_break_even_accepts_at_cutoff_and_rejects_above(get_warehouse):
    # A gain of 300 and a loss of 1,000 break even at a pd of 3/13.
    decisions = get_warehouse("bureau").decide(
        build_applications({"bureau": 0.1}, {"bureau": 3 / 13}, {"bureau": 0.2307693})
    )
    assert decisions.decision.tolist() == ["accept", "accept", "reject"]
    assert decisions.expected_profit[0] == pytest.approx(0.9 * 300 - 0.1 * 1000)


@pytest.mark.parametrize("model", ["plain", "card", "tree"])
def test_values_unseen_in_training_are_flagged_or_referred(get_warehouse, model):
    cases = [
        ({}, None, "accept"),
        ({"tenure": None}, None, "accept"),
        ({"region": "islands"}, "region is unseen", "refer"),
        ({"region": " "}, "region is missing", "refer"),
        ({"debt": None, "region": "islands"}, "debt is missing; region is unseen", "refer"),
        ({"tenure": "forty"}, "tenure is unreadable", "refer"),
        ({"noise": "loud"}, None, "accept"),
        ({"amount": None}, "no gain or loss", "refer"),
        ({"amount": 0}, "no gain or loss", "refer"),
        ({"amount": -1000, "debt": 0.9}, "no gain or loss", "refer"),
        ({"tenure": 150}, "tenure is out of range", "refer"),
        ({"tenure": 72}, None, "accept"),
    ]
    decisions = get_warehouse(model).decide(build_applications(*(change for change, _, _ in cases)))
    assert decisions["flags"].fillna("").tolist() == [flag or "" for _, flag, _ in cases]
    assert decisions.decision.tolist() == [decision for _, _, decision in cases]


@pytest.mark.parametrize("model", KINDS)
def test_an_applicant_with_all_fields_empty_is_referred(get_warehouse, model):
    empty_fields = dict.fromkeys(["debt", "inquiries", "tenure", "region", "bureau"])
    (decisions,) = get_warehouse(model).decide(build_applications(empty_fields)).to_dict("records")
    assert decisions["decision"] == "refer"
    assert decisions["flags"].startswith("all predictors are empty")


def test_imported_pd_outside_unit_interval_is_referred(get_warehouse):
    decisions = get_warehouse("bureau").decide(build_applications({"bureau": 12}, {"bureau": -0.01}))
    assert decisions.decision.tolist() == ["refer", "refer"]
    assert decisions.pd.isna().all()


def test_category_matching_ignores_case_and_trailing_whitespace(get_warehouse):
    decisions = get_warehouse("card").decide(
        build_applications({"region": "west"}, {"region": "west "}, {"region": "WEST"}, {})
    )
    assert decisions.score[0] == decisions.score[1] == decisions.score[2] < decisions.score[3]
    assert decisions["flags"].isna().all()


@pytest.mark.parametrize("model", KINDS)
def test_decision_is_independent_of_batch(get_warehouse, model):
    batch = generate_scored_book(200, seed=2).sample(frac=1, random_state=0)
    batch_decisions = get_warehouse(model).decide(batch)
    for row in (7, batch_decisions.pd.idxmax()):
        single_decision = get_warehouse(model).decide(batch.loc[[row]])
        assert single_decision.astype(object).fillna("").equals(batch_decisions.loc[[row]].astype(object).fillna(""))


def test_gain_error_refers_only_affected_applicant(tmp_path):
    warehouse = train_models(tmp_path, generate_scored_book(600), ["bureau"], gain="100 * ln(amount)")
    cutline.promote(folder=tmp_path, force=True)
    assert warehouse.decide(build_applications({}, {"amount": -1})).decision.tolist() == ["accept", "refer"]


def test_missing_columns_are_reported(get_warehouse):
    with pytest.raises(CutlineError, match="needed: debt, amount"):
        get_warehouse("plain").decide(build_applications({}).drop(columns=["debt", "amount"]))


def test_clusters_match_development_and_their_inputs_are_optional(get_warehouse):
    warehouse = get_warehouse("plain")
    stored = warehouse.query("select account_id, cluster from canonical_scores")
    merged = warehouse.decide(generate_scored_book()).merge(stored, on="account_id")
    assert len(merged) == 3000
    assert merged.cluster_x.tolist() == merged.cluster_y.tolist()
    minimal_decisions = warehouse.decide(build_applications({}).drop(columns=["noise", "loan_id"]))
    assert (minimal_decisions.account_id[0], minimal_decisions.decision[0], pd.isna(minimal_decisions.cluster[0])) == (
        "1",
        "accept",
        True,
    )


def test_decide_writes_no_files_and_preserves_index(get_warehouse):
    warehouse = get_warehouse("plain")
    before = {path: path.stat().st_mtime_ns for path in warehouse.folder.iterdir()}
    assert warehouse.decide(build_applications({}, {}).set_axis([9, 4])).index.tolist() == [9, 4]
    assert {path: path.stat().st_mtime_ns for path in warehouse.folder.iterdir()} == before


def test_decide_follows_a_new_promotion(get_warehouse, tmp_path):
    warehouse, applications = copy_project(get_warehouse("plain"), tmp_path / "copy"), generate_scored_book(5, seed=1)
    before = warehouse.decide(applications)
    cutline.promote("card", folder=warehouse.folder, force=True)
    after = warehouse.decide(applications)
    assert after.score.tolist() == get_warehouse("card").decide(applications).score.tolist() != before.score.tolist()


def test_concurrent_calls_of_decide_return_their_own_applications(get_warehouse):
    warehouse, applications = get_warehouse("card"), generate_scored_book(8, seed=1)
    with ThreadPoolExecutor(4) as executor:
        rows = list(executor.map(lambda index: warehouse.decide(applications[index : index + 1]), range(8)))
    assert pd.concat(rows).pd.tolist() == warehouse.decide(applications).pd.tolist()


def test_decider_is_picklable(get_warehouse):
    with open_warehouse(get_warehouse("tree").path) as reader:
        promotion = load_promotion(reader, 1)
    unpickled_decider = pickle.loads(pickle.dumps(Decider(promotion, promotion.id)))
    columns = {"debt": np.array([0.4]), "inquiries": np.ones(1), "tenure": np.array([30.0]), "region": np.array([0])}
    assert unpickled_decider.promotion.model.predict(columns)[0] == promotion.model.predict(columns)[0]


@pytest.mark.parametrize("file_name", ["plain.csv", "semicolons.csv", "new.parquet"])
@pytest.mark.slow
def test_large_batch_preserves_row_order(tmp_path, file_name):
    """Without ids, decisions match applicants by row number. A join on many categories would reorder rows."""
    loans = generate_scored_book()
    loans.loc[:800, "region"] = np.resize(list("abcdefgh"), 801)
    warehouse = train_models(tmp_path, loans, models=["plain"], id=None, loss="amount")
    cutline.promote(folder=tmp_path)
    amounts = np.arange(1, 400_001)
    batch = build_applications({}).loc[[0] * len(amounts)].assign(amount=amounts, note="x" * 40)
    if file_name == "new.parquet":
        batch.to_parquet(tmp_path / file_name, index=False, row_group_size=20_000)
    else:
        batch.to_csv(tmp_path / file_name, index=False, sep="," if file_name == "plain.csv" else ";")
    cutline.score(tmp_path / file_name, "long", folder=tmp_path)
    mismatch_counts = warehouse.query(
        "select count(*) filter (account_id::double <> loss) as n, count(*) from decisions"
    )
    assert mismatch_counts.iloc[0].tolist() == [0, len(amounts)]


def test_gain_expression_supports_any_operator(tmp_path):
    gain = "case when region = any(['north', 'west']) then 0.5 else 0.1 end * amount"
    warehouse = train_models(tmp_path, models=["bureau"], gain=gain, loss="0")
    cutline.promote(folder=tmp_path, force=True)
    assert warehouse.decide(build_applications({}, {"region": "south"})).expected_profit.tolist() == pytest.approx(
        [475, 95]
    )

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

import cutline
from cutline.commands.recording import open_recording
from cutline.commands.score import record_applications
from cutline.decisions.drift import WEIGHT_COLUMN, freeze_bins
from cutline.decisions.outcome_files import OutcomeOptions
from cutline.decisions.outcomes import record_outcomes
from cutline.training.predictors import Predictor
from decisions.projects import build_applications, copy_project, generate_scored_book, get_promoted_project

BASELINE_BATCH = generate_scored_book(2000, seed=3)


def prefix_loan_ids(frame, prefix):
    return frame.assign(loan_id=prefix + frame.loan_id)


@pytest.fixture(scope="module")
def monitored_warehouse(tmp_path_factory):
    """Record batches decided by the logistic model, some with outcomes."""
    warehouse = copy_project(
        get_promoted_project(tmp_path_factory, "plain"), tmp_path_factory.mktemp("watched") / "project"
    )
    random_statuses = np.where(np.random.default_rng(0).random(len(BASELINE_BATCH)) < 0.3, "bad", "good")
    batches_with_outcomes = {
        "usual": BASELINE_BATCH,
        "soured": BASELINE_BATCH.assign(status=random_statuses),
        "young": BASELINE_BATCH.assign(status=BASELINE_BATCH.status.replace("good", "current")),
        "by hand": build_applications(
            {}, {"debt": 0.25, "amount": 2000}, {}, {"debt": 0.9, "inquiries": 6}, {"region": "x"}, {}, {}
        ).assign(status=["good", "bad", None, None, "good", "good", "good"]),
        "all referred": BASELINE_BATCH[:20].assign(region="islands", status=None),
    }
    batches_without_outcomes = {
        "alien": BASELINE_BATCH.assign(debt=BASELINE_BATCH.debt + 5, region="islands", tenure=np.nan),
        "half new": BASELINE_BATCH.assign(region=BASELINE_BATCH.region.where(BASELINE_BATCH.index % 2 == 0, "islands")),
    }
    with open_recording(warehouse.folder) as recording:
        for name, frame in (batches_with_outcomes | batches_without_outcomes).items():
            record_applications(recording, prefix_loan_ids(frame, name), name, None, {})
        statuses = pd.concat([prefix_loan_ids(frame, name) for name, frame in batches_with_outcomes.items()])
        record_outcomes(recording.reader, recording.engine, statuses, OutcomeOptions(), {})
        recording.publish_history()
    return warehouse


def fetch_psi(warehouse, batch):
    return warehouse.query("from drift where batch = ?", batch).set_index("variable").psi


def fetch_batch_row(warehouse, batch):
    return warehouse["batches"].set_index("batch").loc[batch]


def fetch_alerts(warehouse, batch):
    return set(warehouse.query("select concat_ws(' ', alert, variable) as x from alerts where batch = ?", batch).x)


def test_psi_matches_formula_with_validation_baseline(monitored_warehouse):
    validation = generate_scored_book().merge(
        monitored_warehouse.query("select account_id as loan_id from accounts where split = 'validation'")
    )
    current, baseline = (frame.region.value_counts(normalize=True) for frame in (BASELINE_BATCH, validation))
    assert fetch_psi(monitored_warehouse, "usual")["region"] == pytest.approx(
        ((current - baseline) * np.log(current / baseline)).sum()
    )
    assert set(fetch_psi(monitored_warehouse, "usual").index) == {"pd", "debt", "inquiries", "tenure", "region"}


def test_disjoint_batch_has_large_finite_psi(monitored_warehouse):
    assert fetch_psi(monitored_warehouse, "alien").drop("inquiries").between(5, 20).all()
    assert 3 < fetch_psi(monitored_warehouse, "half new")["region"] < 20


def test_drift_bins_count_every_application_including_unseen_and_missing(monitored_warehouse):
    bins = monitored_warehouse.query("from drift_bins where batch = 'alien'")
    assert set(bins.groupby("variable").applications.sum()) == {2000}
    saturated_bins = bins[bins.share == 1].set_index("variable").bin
    assert (saturated_bins["region"], saturated_bins["tenure"], saturated_bins["debt"][0]) == ("unseen", "missing", ">")


@pytest.mark.parametrize("majority_value", [0.0, 1.0])
def test_rare_extreme_value_has_separate_bin(majority_value):
    flag = Predictor(name="flag", type="number", has_missing=False, low=0, high=1)
    variable = freeze_bins(
        flag, pa.table({"flag": [majority_value] * 97 + [1 - majority_value] * 3, WEIGHT_COLUMN: [1.0] * 100})
    )
    assert len(set(variable.bins.assign_bins(np.array([-1, 0, 1, 2, np.nan])))) == 5


def test_batch_without_outcomes_has_null_performance_metrics(monitored_warehouse):
    row = fetch_batch_row(monitored_warehouse, "half new")
    assert (row.outcome_coverage, row.refer_rate) == (0, 0.5)
    assert row[["bad_rate", "profit_per_1000", "auc", "ks"]].isna().all()
    assert row.expected_bad_rate == row.forecast_bad_rate > 0


def test_expected_and_realised_metrics_use_same_accepted_loans(monitored_warehouse):
    low_pd, high_pd = monitored_warehouse.query("from decisions where batch = 'by hand' order by account_id").pd[:2]
    row = fetch_batch_row(monitored_warehouse, "by hand")
    assert row[["accept_rate", "refer_rate", "outcome_coverage", "bad_rate"]].tolist() == [5 / 7, 1 / 7, 0.8, 0.25]
    assert row.expected_bad_rate == pytest.approx((3 * low_pd + high_pd) / 4)
    assert row.forecast_bad_rate == pytest.approx((4 * low_pd + high_pd) / 5)
    # Four of the five accepted loans have outcomes and represent four fifths of the seven applications.
    assert row.profit_per_1000 == pytest.approx(1000 * (900 - 2000) / (7 * 0.8))
    assert row.expected_profit_per_1000 == pytest.approx(1000 * (1500 - 3900 * low_pd - 2600 * high_pd) / (7 * 0.8))


def test_batch_and_promotion_auc_and_ks_match_scikit_learn_and_scipy(monitored_warehouse):
    row = fetch_batch_row(monitored_warehouse, "usual")
    current = monitored_warehouse.query("from decisions where batch = 'usual'")
    baseline = monitored_warehouse.query("from scores where model = 'plain' and split = 'validation'")
    for scored, suffix in ((current, ""), (baseline, "_at_promotion")):
        for loans, prefix in ((scored, ""), (scored[scored.pd <= 3 / 13], "accepted_")):
            is_bad = loans.is_bad.astype(bool)
            assert row[f"{prefix}auc{suffix}"] == pytest.approx(roc_auc_score(is_bad, loans.pd))
            assert row[f"{prefix}ks{suffix}"] == pytest.approx(ks_2samp(loans.pd[is_bad], loans.pd[~is_bad]).statistic)
    assert math.isnan(fetch_batch_row(monitored_warehouse, "young").auc)


def test_alerts_fire_on_drift_but_not_on_noise_small_batches_or_early_bads(monitored_warehouse):
    assert (
        fetch_alerts(monitored_warehouse, "usual")
        == fetch_alerts(monitored_warehouse, "by hand")
        == fetch_alerts(monitored_warehouse, "young")
        == set()
    )
    assert fetch_alerts(monitored_warehouse, "soured") == {"bad_rate_ratio", "auc_drop"}
    assert {"psi region", "refer_rate", "accept_rate_change"} <= fetch_alerts(monitored_warehouse, "half new")
    assert {"psi region", "refer_rate"} <= fetch_alerts(monitored_warehouse, "all referred")
    assert monitored_warehouse["alerts"].message.notna().all()


def test_build_applies_new_thresholds(monitored_warehouse, tmp_path):
    warehouse = copy_project(monitored_warehouse, tmp_path / "project")
    cutline.build(folder=warehouse.folder, alerts={"psi": 100, "refer_rate": 0.6})
    assert fetch_alerts(warehouse, "half new") == {"accept_rate_change"}

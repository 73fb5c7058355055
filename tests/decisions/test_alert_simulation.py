"""Years of monthly batches, whose bads emerge over 24 months. CUTLINE_SIMULATED_YEARS and _BATCH_SIZE scale it."""

import os

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.commands.recording import open_recording
from cutline.commands.score import record_applications
from cutline.decisions.outcome_files import OutcomeOptions
from cutline.decisions.outcomes import record_outcomes
from decisions.projects import train_models
from helpers import generate_book

pytestmark = pytest.mark.slow

YEAR_COUNT = int(os.environ.get("CUTLINE_SIMULATED_YEARS", "2"))
BATCH_SIZE = int(os.environ.get("CUTLINE_SIMULATED_BATCH_SIZE", "500"))
OUTCOME_MONTHS = 24


@pytest.fixture(scope="module")
def promoted(tmp_path_factory):
    book = generate_book(20_000)
    warehouse = train_models(tmp_path_factory.mktemp("simulation"), book, ["plain"], outcome_months=OUTCOME_MONTHS)
    cutline.promote(folder=warehouse.folder)
    return warehouse


def find_first_alert(warehouse, year, risk_multiple, month_count):
    """Score a batch and load all statuses each month. Return the first month with an alert of any kind, or None."""
    loans = pd.DataFrame()
    with open_recording(warehouse.folder) as recording:
        for month in range(1, month_count + 1):
            batch, rng = generate_book(BATCH_SIZE, seed=100 * year + month), np.random.default_rng([year, month])
            risk = 1 / (
                1
                + np.exp(
                    2.6 - 5 * batch.debt - 0.4 * batch.inquiries + 0.025 * batch.tenure - 0.6 * (batch.region == "west")
                )
            )
            batch["is_bad"] = rng.random(BATCH_SIZE) < risk_multiple * risk
            # A twentieth of the goods repay early.
            batch["end_month"] = month + rng.integers(OUTCOME_MONTHS, size=BATCH_SIZE)
            batch.loc[~batch.is_bad & (rng.random(BATCH_SIZE) > 0.05), "end_month"] = month + OUTCOME_MONTHS
            record_applications(recording, batch, f"2025-{month:02}", None, {})
            loans = pd.concat([loans, batch])
            statuses = np.where(loans.end_month > month, "Current", np.where(loans.is_bad, "bad", "good"))
            options = OutcomeOptions(as_of=f"2025-{month:02}")
            record_outcomes(recording.reader, recording.engine, loans[["loan_id"]].assign(status=statuses), options, {})
            recording.rebuild_views()
            if recording.reader.fetch_relation("alerts"):
                return month
    return None


def test_healthy_book_alerts_in_at_most_one_of_twenty_years(promoted):
    months = [find_first_alert(promoted, year, 1, 12) for year in range(1, YEAR_COUNT + 1)]
    print(f"First alert of each healthy year: {months}")
    assert len(list(filter(None, months))) <= YEAR_COUNT // 20


def test_book_at_double_the_risk_alerts_within_six_months(promoted):
    months = [find_first_alert(promoted, year, 2, 6) for year in range(1, YEAR_COUNT + 1)]
    print(f"First alert of each year at double the risk: {months}")
    assert all(months)

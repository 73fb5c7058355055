"""Declined applicants, in a simulation that knows what each of them would have done."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline import CutlineError
from cutline.commands.export import export_model
from decisions.projects import train_models
from helpers import fetch_row, fetch_rows, generate_book

pytestmark = pytest.mark.slow
PREDICTORS = ["debt", "inquiries", "tenure", "region", "bankrupt"]


def simulate_applicants(row_count, seed):
    """Underwriters declined on debt, on `bankrupt`, and on a signal of risk that no column holds."""
    applicants, rng = generate_book(row_count, seed), np.random.default_rng(seed + 100)
    signal, is_bankrupt = rng.normal(size=row_count), rng.random(row_count) < 0.06
    log_odds = -4.2 + 4 * applicants.debt + 0.4 * applicants.inquiries + 0.8 * signal + 3 * is_bankrupt
    is_declined = is_bankrupt | (3 * applicants.debt + signal + rng.normal(0, 1, row_count) > 1.8)
    truth = np.where(rng.random(row_count) < 1 / (1 + np.exp(-log_odds)), "bad", "good")
    return applicants.assign(
        bankrupt=np.where(is_bankrupt, "yes", "no"),
        weight=rng.choice([1.0, 3.0], row_count),
        truth=truth,
        status=np.where(is_declined, "Declined", truth),
    )


def train_on_loans(directory, applicants, **settings):
    return train_models(
        directory, applicants.drop(columns="truth"), ["plain"], predictors=PREDICTORS, weight="weight", **settings
    )


@pytest.mark.parametrize("seed", range(3))
def test_true_profit_lies_within_the_range(tmp_path, seed):
    applicants = simulate_applicants(40_000, seed)
    warehouse = train_on_loans(tmp_path, applicants, declined="declined")
    cutline.promote(folder=tmp_path)
    is_accepted = warehouse.decide(applicants).decision == "accept"
    cash = is_accepted * np.where(applicants.truth == "bad", -1, 0.3) * applicants.amount
    profits = fetch_rows(warehouse, "through_the_door", policy="break_even").set_index("odds_multiple").profit_per_1000
    assert profits[8] < 1000 * np.average(cash, weights=applicants.weight) < profits[1]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    applicants, directory = simulate_applicants(3000, 0), tmp_path_factory.mktemp("declines")
    is_declined = applicants.status == "Declined"
    applicants[is_declined].drop(columns=["status", "truth", "noise"]).to_csv(directory / "declined.csv", index=False)
    policy = {"rules": [{"name": "many", "when": "inquiries > 3", "then": "reject"}], "limit": "10000"}
    settings = {"declines": directory / "declined.csv", "policy": "own", "policies": {"own": policy}}
    warehouse = train_on_loans(directory, applicants[~is_declined], **settings)
    cutline.promote(folder=directory)
    return warehouse, applicants, settings


def test_through_the_door_equals_pandas(project):
    warehouse, applicants, _ = project
    rows = applicants.join(warehouse.decide(applicants)).query("status == 'Declined'")
    accepted, booked = rows[rows.decision == "accept"], applicants.weight.sum() - rows.weight.sum()
    loans = fetch_row(warehouse, "headline")
    for actual in fetch_rows(warehouse, "through_the_door", policy="own").itertuples():
        odds = actual.odds_multiple * accepted.pd / (1 - accepted.pd)
        bad_chance = odds / (1 + odds)
        profit = (accepted.weight * accepted.amount.clip(upper=10000) * (0.3 - 1.3 * bad_chance)).sum()
        lent = booked * loans.accept_rate + accepted.weight.sum()
        bads = booked * loans.accept_rate * loans.bad_rate + (accepted.weight * bad_chance).sum()
        total = applicants.weight.sum()
        assert actual.declined_accepted == accepted.weight.sum() > 0
        assert (actual.accept_rate, actual.bad_rate) == pytest.approx((lent / total, bads / lent))
        assert actual.profit_per_1000 == pytest.approx((booked * loans.profit_per_1000 + 1000 * profit) / total)


def test_report_gives_the_range(project):
    warehouse, *_ = project
    profits = fetch_rows(warehouse, "through_the_door", policy="own").profit_per_1000
    assert f"from {profits.min():,.0f} to {profits.max():,.0f} per" in (warehouse.folder / "report.html").read_text()


def test_kind_that_was_always_declined_is_referred_live_and_in_sql(project):
    warehouse, applicants, _ = project
    live = warehouse.decide(applicants)
    is_flagged = live["flags"].str.contains("usually declined", na=False)
    assert is_flagged.tolist() == (applicants.bankrupt == "yes").tolist()
    assert "accept" not in set(live.decision[is_flagged])
    with closing(sqlite3.connect(":memory:")) as connection:
        applicants.to_sql("applications", connection, index=False)
        exported = pd.read_sql(export_model(warehouse.folder, "sqlite", "applications", None), connection)
    assert exported[["decision", "flags"]].fillna("").equals(live[["decision", "flags"]].fillna(""))


def test_declined_status_gives_the_same_figures_as_a_file(project, tmp_path):
    warehouse, applicants, settings = project
    other = train_on_loans(tmp_path, applicants, **settings | {"declines": None, "declined": ["Declined"]})
    pd.testing.assert_frame_equal(other["through_the_door"], warehouse["through_the_door"])


def test_declines_that_cannot_be_scored_are_refused(project, tmp_path):
    _, applicants, _ = project
    with pytest.raises(CutlineError, match='declined: no row has "refused"'):
        train_on_loans(tmp_path, applicants, declined="refused")
    with pytest.raises(CutlineError, match="lacks columns that are needed: debt"):
        train_on_loans(tmp_path, applicants.query("status != 'Declined'"), declines=applicants.drop(columns="debt"))

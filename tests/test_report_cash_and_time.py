"""The report's sections on cash, vintages and young batches, against the demo's own files."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import cutline


def read_chart(directory, title):
    page = (directory / "report.html").read_text("utf-8")
    return json.loads(re.search(f"""aria-label="{title}" data-chart='(.*?)'""", page)[1])


@pytest.fixture(scope="module")
def loans(demo_directory):
    return pd.read_csv(demo_directory / "demo_loans.csv", parse_dates=["issued_on"])


def test_vintage_curves_end_at_each_quarters_bad_rate(demo_directory, loans):
    series = read_chart(demo_directory, "Vintage curves")["series"][::-1]
    expected = (loans.status == "Charged Off").groupby(loans.issued_on.dt.to_period("Q")).mean()
    assert [line["points"][-1][1] for line in series] == pytest.approx(expected.tolist())
    assert series[0]["name"] == "2024-01 to 2024-03"


def test_roll_rate_matrix_has_the_ledgers_share(demo_directory):
    ledger = pd.read_csv(demo_directory / "demo_ledger.csv")
    following = ledger.groupby("loan_id").days_past_due.shift(-1)[ledger.days_past_due.between(30, 59)].dropna()
    text = " ".join(re.sub("<.*?>", " ", (demo_directory / "report.html").read_text("utf-8")).split())
    assert re.search(f"30-59 {len(following):,} {(following == 0).mean():.1%} . . {(following > 0).mean():.1%}", text)


def test_money_bars_are_the_validation_loans_formulas_and_cash(demo_directory, loans):
    ids = cutline.query("select account_id from accounts where split = 'validation'", folder=demo_directory).account_id
    goods, bads = (loans[loans.loan_id.isin(ids) & (loans.status == status)] for status in ("Repaid", "Charged Off"))
    expected = [0.3 * goods.amount, goods.received - goods.amount, -bads.amount, bads.received - bads.amount]
    bars = read_chart(demo_directory, "Money from goods and bads")["rows"]
    assert [bar["value"] for bar in bars] == pytest.approx([money.sum() for money in expected])


@pytest.mark.parametrize("batch", ["2026-01", "2026-02"])
def test_batch_curve_rises_to_its_bads_and_its_forecast(demo_directory, batch):
    accepted = cutline.query("from decisions where batch = ? and decision = 'accept'", batch, folder=demo_directory)
    bads, expected = (
        np.array(line["points"]) for line in read_chart(demo_directory, f"Bads in batch {batch}")["series"]
    )
    assert len(bads) == 4 and bads[0, 1] < bads[-1, 1] == accepted.is_bad.sum()
    assert expected[[0, -1], 1] == pytest.approx([0, accepted.pd.sum()])

"""Recent vintages that are mostly open are left out, as their ended loans are not a fair sample."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.dataset.open_vintages import find_open_vintages
from cutline.settings.schema import Settings
from helpers import ECONOMICS, fetch_row, generate_book

SETTINGS = {"target": "status", "bad": "bad", "good": "good", "id": "loan_id", "date": "opened", "clusters": 0}
SETTINGS |= ECONOMICS | {"models": ["logistic"]}


def generate_censored_book():
    """From 2024-09 on, every bad has ended, and only a tenth of the goods."""
    book, rng = generate_book(), np.random.default_rng(2)
    book["opened"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 366, len(book)), unit="D")
    is_open = (book.opened >= "2024-09-01") & (book.status == "good") & (rng.random(len(book)) < 0.9)
    return book.assign(status=book.status.mask(is_open, "current"))


@pytest.mark.slow
def test_open_vintages_are_scored_but_not_counted(tmp_path):
    book = generate_censored_book()
    warehouse = cutline.run(book, folder=tmp_path, test_from="2024-11-01", **SETTINGS)
    is_old = book.opened < "2024-09-01"
    assert set(warehouse["accounts"].dropna(subset="is_bad").account_id) == set(book.loan_id[is_old])
    assert len(warehouse["scores"]) == len(book)
    assert warehouse["headline"].split.item() == "validation"
    message = fetch_row(warehouse, "notices", code="open_vintages", severity="warning").message
    assert "From 2024-09 on" in message
    assert f"the {(~is_old & (book.status != 'current')).sum()} that ended" in message
    assert "set an earlier `test_from`" in message


@pytest.mark.parametrize(
    ("open_counts", "max_open_share", "first_month"),
    [
        ([0, 5, 30, 70, 90], 0.5, 4),
        ([0, 5, 30, 70, 90], 0.2, 3),
        ([0, 5, 30, 70, 90], 1, None),
        ([0, 0, 80, 45, 90], 0.5, 3),  # one month against the trend
        ([0, 60, 0, 0, 0], 0.5, None),  # not recent
        ([48, 45, 47, 55, 58], 0.5, None),  # declined applications
        ([0, 0, 0, 100, 100], 0.5, None),  # no ended loan to leave out
    ],
)
def test_first_open_month(open_counts, max_open_share, first_month):
    rows = [
        {"vintage": dt.date(2024, month, 1), "loan_count": 100, "weight": 100}
        | {"ended_count": 100 - count, "open_weight": count}
        for month, count in enumerate(open_counts, 1)
    ]
    found = find_open_vintages(rows, Settings(max_open_share=max_open_share))
    assert (found and found.first_month.month) == first_month

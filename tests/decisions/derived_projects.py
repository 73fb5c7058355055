"""A book with derived columns of every type, and pandas' own computation of them."""

import numpy as np
import pandas as pd

import cutline
from decisions.model_sql_helpers import assert_check_passes, load_current_promotion
from decisions.projects import train_models
from helpers import generate_book

DERIVE = {
    "dti": "owed / income",
    "has_inquiries": "inquiries > 0",
    "area": "case when region = 'WEST' then 'coast' else region end",
    "months_on_file": "date_diff('month', first_credit_on, issued_on)",
    "days_on_file": "issued_on - first_credit_on",
    "season": "case when quarter(issued_on) = 1 or issued_on >= '2025-11-01' then 1 else 0 end",
    "strain": "coalesce(dti * 2, 9) + if(has_inquiries, 1, 0)",
    "margin": "amount * (0.2 + days_on_file / 100000)",
}
PREDICTORS = ["dti", "has_inquiries", "area", "months_on_file", "season", "strain"]


def generate_raw_book(row_count=1500, seed=0):
    """Every 25th income is 0."""
    book, rng = generate_book(row_count, seed), np.random.default_rng(seed)
    income = rng.integers(20, 90, row_count) * 1000.0
    issued_on = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, row_count), "D")
    return book.assign(
        owed=(book.debt * income).round(),
        income=np.where(book.index % 25 == 3, 0, income),
        issued_on=issued_on,
        first_credit_on=issued_on - pd.to_timedelta(book.tenure * 150 + rng.integers(0, 150, row_count), "D"),
    ).drop(columns=["debt", "tenure", "noise"])


def compute_derived(book):
    issued, first = book.issued_on.dt, book.first_credit_on.dt
    dti, days = book.owed / book.income.replace(0, np.nan), (book.issued_on - book.first_credit_on).dt.days
    return book.assign(
        dti=dti,
        has_inquiries=book.inquiries > 0,
        area=book.region.replace("west", "coast"),
        months_on_file=12 * (issued.year - first.year) + issued.month - first.month,
        days_on_file=days,
        season=((issued.quarter == 1) | (book.issued_on >= "2025-11-01")).astype(int),
        strain=(dti * 2).fillna(9) + (book.inquiries > 0),
        margin=book.amount * (0.2 + days / 100000),
    )


def train_derived(directory, frame, derive):
    warehouse = train_models(
        directory, frame, ["plain", "card"], derive=derive, predictors=PREDICTORS, gain="margin", where="strain < 20"
    )
    cutline.promote("plain", folder=directory)
    return warehouse


def build_raw_applications():
    """Dates and incomes are text. The first income is unreadable, and the second date does not exist."""
    frame = generate_raw_book(150, 1).drop(columns="status").astype({"income": "str", "issued_on": "str"})
    frame["first_credit_on"] = frame.first_credit_on.astype("str")
    frame.loc[0, "income"], frame.loc[1, "issued_on"], frame.loc[2, "region"] = "12abc", "2025-02-29", " WEST"
    return frame


def assert_export_matches(database, warehouse):
    """`first_credit_on` is a column of dates, and `issued_on` of text."""
    promotion, frame = load_current_promotion(warehouse), build_raw_applications()
    types = dict.fromkeys(frame, "varchar(40)") | {
        "first_credit_on": "date",
        "amount": "integer",
        "owed": "decimal(12, 2)",
    }
    database.create_table(frame, types)
    actual = database.fetch_frame(database.render_query(promotion)).sort_values("account_id", ignore_index=True)
    expected = warehouse.decide(frame)
    assert set(expected.decision) == {"accept", "reject", "refer"}
    for column in ("flags", "decision"):
        np.testing.assert_array_equal(actual[column].fillna("").tolist(), expected[column].fillna("").tolist())
    for column in ("pd", "expected_profit"):
        np.testing.assert_allclose(actual[column].astype(float), expected[column], rtol=1e-9)
    assert_check_passes(database, promotion)

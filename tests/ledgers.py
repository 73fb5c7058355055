"""A seeded ledger, and its labels, vintages and roll rates in plain pandas."""

import numpy as np
import pandas as pd

from helpers import generate_book

STATES = ["current", "1-29", "30-59", "60-89", "90+"]
LAST_MONTH = pd.Period("2026-06", "M")


def generate_dated_book(row_count=1200, seed=0):
    """Generate weighted loans that opened from 2023-01 to 2026-06, with no status."""
    book, rng = generate_book(row_count, seed), np.random.default_rng(seed)
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 1277, row_count), unit="D")
    return book.assign(opened=opened, weight=rng.choice([0.5, 1, 3], row_count))


def generate_ledger(book, seed=0):
    """Generate shuffled rows with gaps, cures, early repayment, exact repeats, and loans that have none."""
    rng, rows = np.random.default_rng(seed), []
    for loan in book.itertuples():
        days, first_month = 0, loan.opened.to_period("M").ordinal
        for month in range(first_month, LAST_MONTH.ordinal + 1):
            if rng.random() > 0.08:
                rows.append((loan.loan_id, month, days))
            if rng.random() < 0.03:
                break
            worsens = rng.random() < (0.6 if days else 0.25 if loan.status == "bad" else 0.03)
            days = days + int(rng.choice([1, 29, 30, 30, 31])) if worsens else 0
    ledger = pd.DataFrame(rows, columns=["loan_id", "as_of", "dpd"])
    ledger["as_of"] = pd.PeriodIndex.from_ordinals(ledger.as_of, freq="M").to_timestamp(how="end").normalize()
    ledger = ledger[~ledger.loan_id.str.endswith("77")]
    return pd.concat([ledger, ledger[::50]]).sample(frac=1, random_state=seed, ignore_index=True)


def count_months(dates):
    return dates.dt.year * 12 + dates.dt.month - 1


def describe_loans(book, ledger, days_past_due=90, within_months=12, has_dates=True):
    """Return the book's loans that have rows, with their vintage, age, first month in arrears and label."""
    rows = ledger.assign(month=count_months(ledger.as_of))
    loans = book.set_index("loan_id").join(rows.groupby("loan_id").month.min().rename("vintage"), how="inner")
    if has_dates:
        loans["vintage"] = count_months(loans.opened)
    rows["month_on_book"] = rows.month - rows.loan_id.map(loans.vintage)
    late = rows[(rows.dpd >= days_past_due) & (rows.month_on_book >= 0)]
    loans = loans.assign(age=rows.month.max() - loans.vintage, arrears=late.groupby("loan_id").month_on_book.min())
    return loans.assign(is_bad=(loans.arrears <= within_months).astype("boolean").mask(loans.age < within_months))


def compute_vintages(loans):
    rows = [
        (vintage, month, group.weight.sum(), group.weight[group.arrears <= month].sum())
        for vintage, group in loans.groupby("vintage")
        for month in range(group.age.iloc[0] + 1)
    ]
    vintages = pd.DataFrame(rows, columns=["vintage", "month_on_book", "accounts", "bads"])
    return vintages.assign(bad_rate=vintages.bads / vintages.accounts)


def compute_roll_rates(book, ledger):
    rows = ledger.drop_duplicates().merge(book[["loan_id", "weight"]])
    rows = rows.assign(
        month=count_months(rows.as_of),
        state=pd.cut(rows.dpd, [-np.inf, 1, 30, 60, 90, np.inf], right=False, labels=STATES),
    )
    pairs = rows.merge(rows.assign(month=rows.month - 1), on=["loan_id", "month", "weight"])
    rates = pairs.groupby(["state_x", "state_y"], observed=True).weight.sum().reset_index()
    rates.columns = ["from_state", "to_state", "accounts"]
    rates["share"] = rates.accounts / rates.groupby("from_state", observed=True).accounts.transform("sum")
    return rates.astype({"from_state": str, "to_state": str})

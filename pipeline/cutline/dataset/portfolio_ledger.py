"""The repayments and the cash of the demo's synthetic loans, which pay interest monthly and their amount at the end."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.common.arrays import to_numpy
from cutline.dataset.portfolio import SEED
from cutline.training.predictors import Array

TERM_MONTHS, MONTHLY_INTEREST = 9, 0.035
EARLY_REPAYMENT_SHARE, CURED_SHARE = 0.15, 0.2
# The chances that a bad loan misses its first, second... instalment. It is 90 days past due three months later.
FIRST_MISSED_SHARES = (0.2, 0.26, 0.22, 0.15, 0.1, 0.07)


@dataclass(frozen=True)
class Repayments:
    loans: pa.Table  # with the column `received`
    end_months: Array  # the month in which each loan was repaid or charged off
    ledger: pa.Table

    def get_statuses(self, month: str) -> pa.Table:
        """Return each loan's status and cash at the end of `month`, such as "2026-05"."""
        is_open = self.end_months > np.datetime64(month, "M")
        statuses = np.where(is_open, "Current", self.loans["status"].to_numpy())
        received = pa.array(to_numpy(self.loans["received"]), mask=is_open)
        return (
            self.loans.select(["loan_id", "amount"])
            .append_column("status", [statuses])
            .append_column("received", received)
        )


def generate_repayments(loans: pa.Table, seed: int = SEED) -> Repayments:
    """Draw a history for each of `loans` that agrees with its status."""
    rng, row_count = np.random.default_rng([seed, len(loans)]), len(loans)
    is_bad = loans["status"].to_numpy() == "Charged Off"
    first_missed = 1 + rng.choice(len(FIRST_MISSED_SHARES), row_count, p=FIRST_MISSED_SHARES)
    repaid_after = np.where(
        rng.random(row_count) < EARLY_REPAYMENT_SHARE, rng.integers(4, TERM_MONTHS, row_count), TERM_MONTHS
    )
    last_month = np.where(is_bad, first_missed + 3, repaid_after)
    # Some goods miss up to three instalments, and then catch up.
    cured_count = (rng.random(row_count) < CURED_SHARE) * rng.choice([1, 2, 3], row_count, p=[0.75, 0.18, 0.07])
    missed_count = np.where(is_bad, 4, np.minimum(cured_count, last_month - first_missed))

    index, month_on_book = np.nonzero(np.arange(TERM_MONTHS + 1) <= last_month[:, None])
    months_late = month_on_book - first_missed[index]
    is_late = (months_late >= 0) & (months_late < missed_count[index])
    opened = loans["issued_on"].to_numpy().astype("datetime64[M]")
    ledger = {
        "loan_id": loans["loan_id"].take(index),
        "month": (opened[index] + month_on_book.astype("timedelta64[M]")).astype("datetime64[D]"),
        "days_past_due": is_late * (30 * months_late + rng.integers(1, 30, row_count)[index]),
    }
    multiple = np.where(is_bad, MONTHLY_INTEREST * (first_missed - 1), 1 + MONTHLY_INTEREST * last_month)
    priced = loans.append_column("received", [(multiple * to_numpy(loans["amount"])).round(2)])
    return Repayments(priced, opened + last_month.astype("timedelta64[M]"), pa.table(ledger))

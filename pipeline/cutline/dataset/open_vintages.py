"""Detection of recent vintages that are mostly open. The loans of those that ended early are not a fair sample."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from cutline.common.formatting import format_percent
from cutline.common.notices import Notice
from cutline.engines.tables import Row
from cutline.settings.schema import Settings

# Recent vintages must be more open than earlier ones by this share and this many standard errors, as declined
# applications and lost records leave a similar share without an outcome in every month.
MIN_SHARE_GAP, MIN_STANDARD_ERRORS = 0.2, 3


@dataclass(frozen=True)
class OpenVintages:
    first_month: dt.date
    notice: Notice


def find_open_vintages(vintages: Sequence[Row], settings: Settings) -> OpenVintages | None:
    """`vintages` are the rows of dataset/vintage_outcomes. Return None unless some ended loans must be left out."""
    # The cut maximises the excess of open loans after it, so one thin month cannot move it.
    excesses = [row["open_weight"] - settings.max_open_share * row["weight"] for row in reversed(vintages)]
    totals = list(accumulate(excesses, initial=0.0))
    index = len(vintages) - totals.index(max(totals))
    earlier, recent = vintages[:index], vintages[index:]
    if not (earlier and (ended_count := _sum_column(recent, "ended_count"))):
        return None
    share, earlier_share, book_share = map(_compute_open_share, (recent, earlier, vintages))
    variance = book_share * (1 - book_share) * sum(1 / _sum_column(part, "loan_count") for part in (recent, earlier))
    if share - earlier_share < max(MIN_SHARE_GAP, MIN_STANDARD_ERRORS * variance**0.5):
        return None
    first_month = recent[0]["vintage"]
    message = (
        f"From {first_month:%Y-%m} on, {format_percent(share, 0)} of loans are still open, and those that ended early "
        f"are not a fair sample. So the {ended_count:,.0f} that ended are left out of training and of every figure."
    )
    if settings.test_from and settings.test_from >= first_month:
        message += " That leaves test without outcomes: set an earlier `test_from`."
    return OpenVintages(first_month, Notice("open_vintages", f"{message} See `max_open_share`.", "warning"))


def _compute_open_share(vintages: Sequence[Row]) -> float:
    return _sum_column(vintages, "open_weight") / _sum_column(vintages, "weight")


def _sum_column(rows: Sequence[Row], name: str) -> float:
    return sum(row[name] for row in rows)

"""The dates of a batch and of an outcomes file, and the refusal of a file that is older than what is recorded."""

import calendar
import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress

from cutline.common.errors import CutlineError
from cutline.engines.tables import Row

_DAY_FORMATS = ("%Y-%m-%d", "%d-%b-%Y", "%d-%B-%Y")
_MONTH_FORMATS = ("%Y-%m", "%b-%Y", "%B-%Y", "%Y-%b", "%Y-%B")


def parse_date(text: str, *, is_month_end: bool = False) -> dt.date | None:
    """Parse a day or a month, such as 2026-03-31, 202603 or March 2026. A month gives its first or last day."""
    text = re.sub(r"[\s_./-]+", "-", text.strip())
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)?$", lambda match: "-".join(filter(None, match.groups())), text)
    for date_format in (*_DAY_FORMATS, *_MONTH_FORMATS):
        with suppress(ValueError):
            day = dt.date.strptime(text, date_format)
            is_last = is_month_end and date_format in _MONTH_FORMATS
            return day.replace(day=calendar.monthrange(day.year, day.month)[1]) if is_last else day
    return None


def parse_date_option(value: str | dt.date | None, flag: str, *, is_month_end: bool = False) -> dt.date | None:
    if isinstance(value, dt.date):
        return dt.date(value.year, value.month, value.day)
    if value is None:
        return None
    if day := parse_date(str(value), is_month_end=is_month_end):
        return day
    raise CutlineError(f'{flag}: write a date or a month, such as 2026-03-31 or 2026-03, not "{value}".')


def check_not_stale(batches: Sequence[Row]) -> None:
    """`batches` are the rows of decisions/matched_batches, each with the file's `as_of` and `is_dated`."""
    for batch in batches:
        if batch["is_dated"] and batch["max_dated_as_of"] and batch["as_of"] < batch["max_dated_as_of"]:
            raise CutlineError(
                f'This file is as of {batch["as_of"]}, but batch "{batch["batch"]}" already has outcomes as of '
                f"{batch['max_dated_as_of']}, so nothing was recorded. To load it all the same, use --force."
            )
    # Without two dates to compare, an older file shows by taking back more outcomes than it brings.
    undated = [batch for batch in batches if not (batch["is_dated"] and batch["was_dated"])]
    withdrawn, added = (sum(batch[name] for batch in undated) for name in ("withdrawn_count", "added_count"))
    if withdrawn > max(added, 1):
        raise CutlineError(
            f"This file looks older than the last one, so nothing was recorded: it would turn {withdrawn:,} loans from "
            f"bad to good or from good to open, and adds {added:,} outcomes. If it is a correction, use --force. "
            "With --as-of on every file, their dates decide."
        )


def list_new_dates(batches: Sequence[Row]) -> list[Row]:
    """Return those of `batches` that the file brings to another date. Loading a file again does not age a batch."""
    return [
        batch
        for batch in batches
        if (batch["as_of"], batch["is_dated"]) != (batch["last_as_of"], batch["was_dated"])
        and (batch["is_dated"] or batch["changed_count"] or not batch["last_as_of"])
    ]

"""The settings that describe a ledger of monthly repayments, and the definition of bad that rests on it."""

from pydantic import Field

from cutline.settings.base import Section, Text
from cutline.settings.reading import ReadOptions
from cutline.settings.sources import Location

MAX_MONTHS = 600
# The reading settings that concern cells, as opposed to where a file has them.
PARSING_OPTIONS = {"decimal", "date_order", "date_epoch", "missing", "not_missing"}


class LedgerLayout(ReadOptions):
    id: Text | None = None  # by default, the name of the book's id column
    month: Text
    days_past_due: Text  # SQL over the ledger's columns


class Repayments(LedgerLayout):
    data: Location


class BadWhen(Section):
    days_past_due: int = Field(90, ge=1)
    within_months: int = Field(ge=1, le=MAX_MONTHS)

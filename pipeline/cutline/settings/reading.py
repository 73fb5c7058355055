"""Settings that say how to read a file. Each is needed only where the file is ambiguous."""

from typing import Literal

from pydantic import Field

from cutline.settings.base import Many, Section, Text

Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DateEpoch = Literal["excel", "sas"]


class ReadOptions(Section):
    sheet: Text | None = Field(None, description="Sheet of an Excel workbook, by name or number from 1.")
    table: Text | None = Field(None, description="Table or view to read from a database.")
    query: Text | None = Field(None, description="SQL to run on PostgreSQL, MySQL or SQLite, in place of `table`.")
    separator: str | None = Field(None, description="Character between fields, or tab or space.")
    encoding: str | None = Field(None, description="Text encoding, if not UTF-8, UTF-16 or Windows-1252.")
    header_row: int | None = Field(None, ge=0, description="Line that holds the column names; 0 for none.")
    decimal: Decimal | None = Field(None, description="Decimal mark: point (1,234.5) or comma (1.234,5).")
    date_order: DateOrder | None = Field(None, description="Order of day, month and year in 01/02/2024.")
    date_epoch: DateEpoch | None = Field(None, description="Origin of the day numbers in `date`: excel or sas.")
    missing: Many[Text] = Field([], description="More values that mean missing, such as -999.")
    not_missing: Many[Text] = Field([], description="Values that look missing but are real, such as NA.")

"""The schema inferred from a book, which is all that the parser needs to read a later batch in the same way."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field
lazy import pyarrow as pa

from cutline.common.identifiers import ROW_COLUMN, get_code_column, get_unreadable_column, normalize_name
from cutline.common.notices import Notice
from cutline.settings.reading import DateEpoch, DateOrder, Decimal, ReadOptions

# How a date is held as a number: days from an epoch, or digits without separators such as 980612.
type DateEncoding = DateEpoch | DateOrder


class ColumnSchema(BaseModel, frozen=True, defer_build=True):
    name: str
    type: Literal["number", "text", "date"]
    decimal: Decimal | None = None  # applies only to cells that fit both marks, such as 1,234
    is_plain: bool = False  # the book had no thousands separators here, and no `decimal` setting
    percent: bool = False
    date_order: DateOrder | None = None
    verbatim: bool = False  # an id: letter case counts, and only a blank is missing
    keeps_na: bool = False  # NA is a code here, like EU
    levels: tuple[str, ...] = ()  # the spelling of each category, up to MAX_STORED_CATEGORIES
    letter_codes: tuple[str, ...] = ()  # words that recur among the numbers, which the parser puts in a code column
    date_encoding: DateEncoding | None = None
    currency: str | None = None  # an ISO code, or a sign that has none; a cell in another currency is unreadable
    max_year: int | None = None  # the last year that two digits can mean, if it is not 2068

    def apply_options(self, options: ReadOptions) -> ColumnSchema:
        """Return the column with the options given with a batch, which override what the book showed."""
        overrides = options.model_dump(include={"decimal", "date_order"}, exclude_none=True)
        has_digit_dates = self.date_encoding in ("dmy", "mdy", "ymd")
        if self.type == "date" and (encoding := options.date_epoch or (has_digit_dates and options.date_order)):
            overrides["date_encoding"] = encoding
        return self.model_copy(update=overrides)

    @property
    def sql_type(self) -> str:
        return {"number": "double", "text": "varchar", "date": "date"}[self.type]

    @property
    def read_as(self) -> str:
        """The description that the `column_profile` view shows."""
        if self.type == "text":
            return "text, as written" if self.verbatim else "text"
        if self.date_encoding in ("excel", "sas"):
            return f"date, {'Excel' if self.date_encoding == 'excel' else 'SAS'} day number"
        if self.type == "date":
            order = self.date_encoding or self.date_order
            part_names = {"d": "day", "m": "month", "y": "year"}
            return f"date, {part_names[order[0]]} first" if order else "date"
        number = "percentage, 12.5% as 12.5" if self.percent else "number"
        return f"{number}, decimal comma" if self.decimal == "comma" else number


class DerivedColumn(BaseModel, frozen=True, defer_build=True):
    name: str
    sql: str  # over `loan`
    columns: tuple[str, ...]  # that `sql` reads, which may be derived too


class InputSchema(BaseModel, frozen=True, defer_build=True):
    columns: tuple[ColumnSchema, ...]
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    separator: str | None = None
    keeps_infinity: bool = False  # if false, as in format 1, an infinity is missing
    keeps_special_missing: bool = False  # if false, as in format 1, so are .A to .Z in a SAS or Stata file
    # How some of `columns` are computed, in order. A schema without any is stored as it was before `derive`.
    derived: tuple[DerivedColumn, ...] = Field((), exclude_if=lambda derived: not derived)

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.columns}

    def list_ancestors(self, names: Iterable[str]) -> list[str]:
        """Return `names`, and then every column from which one of them is derived, at any remove."""
        ancestors = dict.fromkeys(names)
        for derived in reversed(self.derived):
            if normalize_name(derived.name) in map(normalize_name, ancestors):
                ancestors |= dict.fromkeys(derived.columns)
        return list(ancestors)

    def list_inputs(self, names: Iterable[str]) -> list[str]:
        """Return the columns that a batch must bring for `names` to be known."""
        derived_keys = {normalize_name(derived.name) for derived in self.derived}
        return [name for name in self.list_ancestors(names) if normalize_name(name) not in derived_keys]

    def list_derived(self, names: Iterable[str]) -> tuple[DerivedColumn, ...]:
        """Return the derivations that `names` need, in order."""
        keys = set(map(normalize_name, self.list_ancestors(names)))
        return tuple(derived for derived in self.derived if normalize_name(derived.name) in keys)


@dataclass(frozen=True)
class ColumnRoles:
    """The columns that the settings name. A name that matches no column is ignored."""

    text: Collection[str] = ()  # kept verbatim
    numbers: Collection[str] = ()  # a cell that is not a number is an error
    dates: Collection[str] = ()  # a cell that is not a date is an error
    used: Collection[str] = ()  # an ambiguous date is an error

    def list_names(self) -> set[str]:
        return {*self.text, *self.numbers, *self.dates, *self.used}

    def normalize_names(self) -> ColumnRoles:
        return ColumnRoles(*(set(map(normalize_name, names)) for names in vars(self).values()))


@dataclass(frozen=True)
class LoadResult:
    schema: InputSchema
    row_counts: tuple[int, ...]  # one per source
    notices: list[Notice]
    unreadable_columns: tuple[str, ...] = ()  # the input columns that have a marker column


def build_arrow_schema(columns: Collection[ColumnSchema], unreadable_columns: Iterable[str]) -> pa.Schema:
    """Return the schema of parsed rows, with code columns, and a marker for each of `unreadable_columns`."""
    types = {"number": pa.float64(), "text": pa.string(), "date": pa.date32()}
    markers = {get_unreadable_column(name): pa.bool_() for name in unreadable_columns}
    codes = {get_code_column(column.name): pa.string() for column in columns if column.letter_codes}
    values = {column.name: types[column.type] for column in columns}
    return pa.schema({ROW_COLUMN: pa.int64()} | values | codes | markers)

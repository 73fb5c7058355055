"""The result of every reader: a SQL relation with columns c0, c1..., each text or natively typed."""

import datetime as dt
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name, quote_literal
from cutline.common.notices import Notice

MAX_COLUMNS = 3_000
READ_ERRORS = (OSError, duckdb.InvalidInputException, duckdb.IOException, duckdb.NotImplementedException)
# The first takes time quadratic in the column count. The second turns a long IN into a join, which reorders rows.
DISABLED_OPTIMIZERS = "common_subexpressions,in_clause"


class RawColumn:
    def __init__(self, sql: str, sql_type: str, is_finite: bool = False) -> None:
        self.sql, self.type, self.is_finite = sql, sql_type, is_finite
        self.is_integer = bool(re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?", sql_type))
        self.is_number = self.is_integer or bool(re.fullmatch(r"DOUBLE|FLOAT|DECIMAL\([\d, ]+\)", sql_type))
        # A double holds 15 digits, so the cast of such a decimal is correctly rounded.
        self.is_short_decimal = bool(re.fullmatch(r"DECIMAL\((\d|1[0-5]), ?\d+\)", sql_type))
        self.is_temporal = bool(re.fullmatch(r"DATE|TIMESTAMP[A-Z_ ]*", sql_type))


@dataclass(frozen=True)
class RawTable:
    file_name: str
    relation: str
    column_names: list[str]
    column_types: list[str]
    duplicate_keys: frozenset[str] = frozenset()  # normalized names that the header repeats
    separator: str | None = None
    sample_rows: list[list[str]] = field(default_factory=list)  # the first rows, if the format has no types
    notices: list[Notice] = field(default_factory=list)
    open_general_reader: Callable[[], RawTable] | None = None  # for a file on which `relation` raises READ_ERRORS
    is_finite: bool = False  # every number is known to be a finite double
    quoted_indexes: frozenset[int] = frozenset()  # columns of digits in quotes, if other numbers are unquoted
    csv_path: Path | None = None  # set for a text file that is read in place and starts with its header

    @cached_property
    def column_indexes(self) -> dict[str, int]:
        return {normalize_name(name): index for index, name in enumerate(self.column_names)}

    @property
    def is_workbook(self) -> bool:
        return self.separator is None and bool(self.sample_rows)

    def get_column(self, name: str) -> RawColumn:
        """Return the column `name`, which is NULL throughout if the file lacks it."""
        if (index := self.column_indexes.get(normalize_name(name))) is None:
            return RawColumn("null::double", "DOUBLE")
        return RawColumn(f"c{index}", self.column_types[index], self.is_finite)

    def has_quoted_digits(self, name: str) -> bool:
        return self.column_indexes.get(normalize_name(name)) in self.quoted_indexes

    def get_sample(self, name: str) -> list[str]:
        index = self.column_indexes.get(normalize_name(name))
        return [] if index is None else [row[index] for row in self.sample_rows]


def build_column_names(file_name: str, labels: Sequence[str]) -> list[str]:
    """Return trimmed, distinct names. An unnamed column is named by its position, and a duplicate gains _2, _3..."""
    if len(labels) > MAX_COLUMNS:
        raise CutlineError(f"{file_name} has {len(labels):,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")
    labels = [re.sub(r"\s*[\r\n]\s*|\u00a0", " ", label).strip(" \t\u200b\ufeff") for label in labels]
    reserved_keys, names = set(map(normalize_name, labels)), dict[str, str]()
    for position, label in enumerate(labels, 1):
        name = stem = label or f"column{position}"
        if normalize_name(stem).startswith("_cutline_"):
            name = stem = stem[1:]
        suffix = 1
        while normalize_name(name) in names or (name != label and normalize_name(name) in reserved_keys):
            suffix += 1
            name = f"{stem}_{suffix}"
        names[normalize_name(name)] = name
    return list(names.values())


def find_duplicate_keys(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(key for key, count in Counter(map(normalize_name, labels)).items() if count > 1)


def open_relation(
    connection: duckdb.DuckDBPyConnection, file_name: str, relation: str, labels: list[str] | None = None
) -> RawTable:
    """Wrap a natively typed relation. `labels` replace its column names."""
    description = connection.execute(f"describe from {relation}").fetchall()
    labels = labels or [row[0] for row in description]
    aliased = f"{relation} as source({', '.join(f'c{index}' for index in range(len(labels)))})"
    types = [row[1] for row in description]
    return RawTable(file_name, aliased, build_column_names(file_name, labels), types, find_duplicate_keys(labels))


@contextmanager
def translate_read_errors(file_name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, *READ_ERRORS) as error:
        raise CutlineError(f"{file_name} cannot be read: {str(error).splitlines()[0]}") from error


@contextmanager
def override_setting(connection: duckdb.DuckDBPyConnection, name: str, value: str) -> Iterator[None]:
    [(previous,)] = connection.execute(f"select current_setting('{name}')::varchar").fetchall()
    connection.execute(f"set {name} = {quote_literal(value)}")
    try:
        yield
    finally:
        connection.execute(f"set {name} = {quote_literal(previous)}")


def format_cell(value: object) -> str:
    """Return a Python value as the text that the `cast_to_text` macro gives."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", str(value).removesuffix(".0"))
    return value.isoformat()[:10] if isinstance(value, dt.date) else str(value)

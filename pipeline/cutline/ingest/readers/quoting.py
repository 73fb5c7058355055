"""Detection of digits in quotes. R and pandas write a category of digits so, and leave a number unquoted."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cutline.common.identifiers import normalize_name
from cutline.ingest.parser import MISSING_NUMBERS

_QUOTE_MARK = "\x01"
_QUOTED_DIGITS = re.compile(rf"{_QUOTE_MARK}-?\d+")
_UNQUOTED_NUMBER = re.compile(r"-?\d+([.,]\d+)?")


def mark_quoted_numbers(lines: Iterable[str]) -> Iterator[str]:
    """Put a mark inside the quotes of each number, as the csv module does not report which fields were quoted."""
    return (re.sub(r'"(?=-?\d[\d.,]*")(?<!\w")', f'"{_QUOTE_MARK}', line) for line in lines)


def find_quoted_indexes(marked_rows: Sequence[list[str]]) -> frozenset[int]:
    """Return the columns that hold only digits in quotes, provided that another holds only unquoted numbers."""
    if not any(_QUOTE_MARK in "".join(row) for row in marked_rows):
        return frozenset()
    columns = [
        {c for c in cells if normalize_name(c) not in MISSING_NUMBERS} for cells in zip(*marked_rows, strict=True)
    ]
    if not any(cells and all(map(_UNQUOTED_NUMBER.fullmatch, cells)) for cells in columns):
        return frozenset()
    return frozenset(
        index for index, cells in enumerate(columns) if cells and all(map(_QUOTED_DIGITS.fullmatch, cells))
    )

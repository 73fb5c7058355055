"""The reader of delimited text. DuckDB scans a clean file in place, and any other through a clean copy."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

from cutline.common.errors import CutlineError
from cutline.common.notices import Notice
from cutline.ingest.layout import Layout, Row, count_head_rows, detect_layout, get_modal_width
from cutline.ingest.queries import render_sql
from cutline.ingest.raw_table import RawTable, find_duplicate_keys
from cutline.ingest.readers.quoting import find_quoted_indexes, mark_quoted_numbers
from cutline.ingest.readers.text import (
    UTF8_ENCODINGS,
    detect_encoding,
    is_gzip,
    read_last_line,
    read_lines,
    verify_gzip,
)
from cutline.ingest.request import ReadRequest
from cutline.ingest.row_filter import NON_DATA_PATTERN, filter_data_rows, may_be_non_data

_HEAD_BYTES, _MAX_ENCODING_BYTES = 1 << 18, 1 << 28
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def open_delimited(path: Path, request: ReadRequest, copy_path: Path) -> RawTable:
    if is_gzip(path):
        verify_gzip(path)
    encoding = request.options.encoding or detect_encoding(path, _HEAD_BYTES, request)
    separator = resolve_separator(path, encoding, request)
    head = list(islice(read_rows(path, encoding, separator), count_head_rows(request)))
    layout = detect_layout(path.name, head, request)
    quoted_indexes = frozenset[int]()
    if not request.is_batch:
        lines = mark_quoted_numbers(read_lines(path, encoding))
        marked_rows = islice(_split_lines(lines, separator, strict=False), layout.data_start, len(head))
        quoted_indexes = find_quoted_indexes([row for row in marked_rows if len(row) == layout.field_count])

    def open_copy() -> RawTable:
        file_encoding = request.options.encoding or detect_encoding(path, _MAX_ENCODING_BYTES, request)
        rows = read_rows(path, file_encoding, separator)
        copy = copy_data_rows(path.name, rows, head, layout, copy_path, separator)
        return replace(copy, quoted_indexes=quoted_indexes)

    has_header = layout.header is not None
    is_clean = layout.data_start == has_header and layout.field_count == len(layout.column_names)
    # A book is read again from its start if a reader fails, so a total at its foot would cost two failed reads.
    is_clean = is_clean and (request.is_batch or not may_be_non_data(read_last_line(path).lstrip('"')))
    # DuckDB would expand these characters in a path as a glob pattern.
    if encoding not in UTF8_ENCODINGS or separator == " " or not is_clean or re.search(r"[*?[]", str(path)):
        return open_copy()
    scan = _render_scan(path, separator, layout.field_count, has_header)
    relation = render_row_check(scan, range(layout.field_count), header=layout.header)
    raw_table = _build_raw_table(path.name, relation, head, layout, separator)
    csv_path = path if has_header else None
    return replace(raw_table, open_general_reader=open_copy, csv_path=csv_path, quoted_indexes=quoted_indexes)


def copy_data_rows(
    file_name: str,
    rows: Iterable[Row],
    head: list[Row],
    layout: Layout,
    copy_path: Path,
    separator: str | None,
    check_row: Callable[[list[str]], list[str]] | None = None,
) -> RawTable:
    """Write the data rows to `copy_path` as clean CSV, and return a raw table that reads it."""
    notices: list[Notice] = []
    with copy_path.open("w", encoding="utf-8", newline="") as file:
        data_rows = filter_data_rows(file_name, rows, layout, notices)
        csv.writer(file, lineterminator="\n").writerows(map(check_row, data_rows) if check_row else data_rows)
    relation = _render_scan(copy_path, ",", len(layout.column_names), has_header=False, is_copy=True)
    raw_table = _build_raw_table(file_name, relation, head, layout, separator)
    return replace(raw_table, notices=raw_table.notices + notices)


def render_row_check(
    relation: str, indexes: Iterable[int], header: list[str] | None = None, number_indexes: Iterable[int] = ()
) -> str:
    """Return a relation that fails at the first row that may not be data."""
    columns = {"indexes": list(indexes), "number_indexes": list(number_indexes), "header": header}
    return f"({render_sql('check_csv_rows', relation=relation, non_data_pattern=NON_DATA_PATTERN, **columns)})"


def _build_raw_table(file_name: str, relation: str, head: list[Row], layout: Layout, separator: str | None) -> RawTable:
    names, duplicate_keys = layout.column_names, find_duplicate_keys(layout.header or [])
    sample_rows = [fields for _, fields in head[layout.data_start :] if len(fields) == layout.field_count]
    message = f"{file_name} has no header, so its columns are column1 to column{len(names)}."
    notices = [Notice("no_header", message)] if layout.header is None else []
    types = ["VARCHAR"] * len(names)
    return RawTable(file_name, relation, names, types, duplicate_keys, separator, sample_rows, notices)


def _render_scan(path: Path, separator: str, field_count: int, has_header: bool, is_copy: bool = False) -> str:
    dialect = {"separator": separator, "field_count": field_count, "has_header": has_header, "is_copy": is_copy}
    return f"({render_sql('scan_csv', path=str(path), is_gzip=is_gzip(path), **dialect)})"


def _split_lines(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    lines = (line.strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def read_rows(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    line, reader = 1, _split_lines(read_lines(path, encoding), separator, strict=True)
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise CutlineError(
            f"{path.name}, line {line}: a quote is misplaced or never closed, or a field is over the "
            f"limit of {csv.field_size_limit():,} characters ({error}). Correct or remove the line."
        ) from error


def resolve_separator(path: Path, encoding: str, request: ReadRequest) -> str:
    """Return the first that applies: the option, a `sep=` line, the hint, or the one that gives most rows one width."""
    if (option := request.options.separator) is not None:
        separator = _SEPARATOR_NAMES.get(option, option)
        if len(separator) != 1 or separator in '"\r\n':
            raise CutlineError(f'separator: give one character, or tab or space, not "{option}".')
        return separator
    lines = list(islice(read_lines(path, encoding), count_head_rows(request)))
    if declaration := re.match(r'"?sep=(.)', lines[0]):
        return declaration[1]

    def split_sample(separator: str) -> list[list[str]]:
        try:
            return [row for row in _split_lines(lines, separator, strict=False) if any(row)]
        except csv.Error:  # a field is over the limit with this separator
            return []

    def score_separator(separator: str) -> float:
        rows = split_sample(separator)
        width = get_modal_width(row for row in rows if len(row) > 1)
        table = list(dropwhile(lambda row: len(row) != width, rows))  # the titles above it do not count
        share = sum(len(row) == width for row in table) / (len(table) + 1)
        return share / 2 if separator == " " else share  # text and dates contain spaces too

    hint_name = request.hints.get("separator") or ""
    hint = _SEPARATOR_NAMES.get(hint_name, hint_name)
    if hint and any(map(request.fits_row, split_sample(hint))):
        return hint
    separator = max("\t|;, ", key=score_separator)
    return separator if score_separator(separator) else ","

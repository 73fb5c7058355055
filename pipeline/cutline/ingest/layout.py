"""Detection of the header and the first data row among the leading rows of a text file or sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.ingest.parser import MISSING_NUMBERS
from cutline.ingest.raw_table import build_column_names
from cutline.ingest.request import ReadRequest, fold_name

MAX_TITLE_ROWS, MAX_HEADER_ROW, HEAD_ROWS = 50, 300, 300
_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\W]*([eE][-+]?\d+|T[\d:.+Z-]+)?|\d*\W?[A-Za-z]{3}\W?\d\d(\d\d)?")
_PLACEHOLDER_NAME = re.compile(r"(x|v|var|col|column|field)\d+|", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|(in )?(k?[%$€£¥₹]|k?(usd|eur|gbp|chf|jpy|inr|cad|aud)|dollars|euros|pounds|currency|percent|pct"
    r"|years|yrs|months|days|count|number|points|ratio|units?|amount)",
    re.IGNORECASE,
)

type Row = tuple[int, list[str]]  # the number of its first line, and its fields


@dataclass(frozen=True)
class Layout:
    column_names: list[str]
    header: list[str] | None
    data_start: int  # the index of the first data row
    field_count: int  # one more than the columns if each row ends with a separator
    starts_with_phrases: bool  # the first column has several words in some rows, so a phrase there may be data


def count_head_rows(request: ReadRequest) -> int:
    """Return how many leading rows `detect_layout` needs."""
    return HEAD_ROWS + min(request.options.header_row or request.hints.get("header_row") or 0, MAX_HEADER_ROW)


def detect_layout(file_name: str, head: Sequence[Row], request: ReadRequest) -> Layout:
    rows = [fields for _, fields in head]
    if not any(map(list_filled, rows)):
        raise CutlineError(f"{file_name} is empty.")
    header_index, data_start = _locate_header(file_name, head, request)
    if not (body := [row for row in rows[data_start:] if any(map(str.strip, row))]):
        raise CutlineError(f"{file_name} has column names but no rows.")
    field_count = get_modal_width(body)
    header = None if header_index is None else rows[header_index]
    labels = [""] * field_count if header is None else list(header)
    if any(len(row) <= len(labels) for row in body):
        field_count = len(labels) - (len(labels) > field_count and not labels[-1].strip())
    elif long_rows := [row for row in head[data_start:] if list_filled(row[1][len(labels) :])]:
        raise build_width_error(file_name, long_rows[0], len(labels))
    # A separator at the end of every line does not start a column.
    while labels and not labels[-1].strip() and not any(list_filled(row[len(labels) - 1 :]) for row in body):
        labels.pop()
    starts_with_phrases = any(is_phrase(row[0]) and count_words(row[:1]) for row in body if list_filled(row[1:]))
    return Layout(build_column_names(file_name, labels), header, data_start, field_count, starts_with_phrases)


def get_modal_width(rows: Iterable[list[str]]) -> int:
    """Return the width of the rows that hold most cells, so that a few loans outweigh many title lines."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(widths, key=lambda width: (widths[width] * width, width), default=0)


def _locate_header(file_name: str, head: Sequence[Row], request: ReadRequest) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and of the first data row."""
    rows = [fields for _, fields in head]
    indexes_by_line = {line: index for index, (line, fields) in enumerate(head) if fields}
    header_row, hint = request.options.header_row, request.hints.get("header_row")
    if header_row is None and (hint == 0 or hint in indexes_by_line):
        labels = rows[indexes_by_line[hint]] if hint else [""] * get_modal_width(rows)
        header_row = hint if request.matches_header(labels) else None
    if header_row is None:
        # A batch may have too few rows to show which columns are numeric, but its column names are known.
        leading_rows = enumerate(rows[: MAX_TITLE_ROWS + 1] if request.required_keys else [])
        named = (i for i, row in leading_rows if _names_any(row, request.required_keys) and request.matches_header(row))
        if (index := next(named, None)) is not None:
            return index, _skip_units(rows, index, request)
        return _detect_header(file_name, rows, request.expected_keys)
    if header_row == 0:
        return None, 0
    if header_row > MAX_HEADER_ROW:
        raise CutlineError(
            f"header_row: the limit is {MAX_HEADER_ROW}. Remove the lines above the header of {file_name}."
        )
    if header_row not in indexes_by_line:
        raise CutlineError(f"header_row: {file_name} has no column names on line {header_row}.")
    return indexes_by_line[header_row], _skip_units(rows, indexes_by_line[header_row], request)


def _names_any(fields: Sequence[str], keys: Collection[str]) -> bool:
    return not set(map(fold_name, keys)).isdisjoint(map(fold_name, fields))


def _skip_units(rows: Sequence[list[str]], header_index: int, request: ReadRequest) -> int:
    """Return the index of the first data row. Other words in numeric columns are an applicant to refer, not units."""
    fields = rows[header_index + 1] if header_index + 1 < len(rows) else []
    cells = zip(request.get_keys(rows[header_index]), fields, strict=False)
    has_unit = any(key in request.number_keys and _UNIT.fullmatch(cell.strip()) for key, cell in cells)
    return header_index + 1 + (has_unit and not _count_numeric(fields))


def _detect_header(file_name: str, rows: Sequence[list[str]], expected_keys: Collection[str]) -> tuple[int | None, int]:
    """A header is a row with words above the columns that hold numbers or dates."""
    width = get_modal_width(dropwhile(lambda row: len(row) < 2 and not _count_numeric(row), rows))
    width = width or get_modal_width(rows)
    body = [row for row in rows if len(row) == width and any(map(str.strip, row))]
    body = body[len(body) // 2 :][:50]
    columns = list(zip(*body, strict=True))
    numeric_indexes = [index for index, cells in enumerate(columns) if _count_numeric(cells) > count_words(cells)]
    max_filled = max(len(list_filled(row)) for row in body)
    numeric_cells = [[row[index] for index in numeric_indexes if index < len(row)] for row in rows]

    def is_title(index: int) -> bool:
        filled_count = len(list_filled(rows[index]))
        is_narrow = 2 * filled_count <= max_filled and not _count_numeric(numeric_cells[index])
        return not filled_count or is_narrow or rows[index][0].startswith("sep=")

    def is_label_row(index: int) -> bool:
        has_category = any(count_words([c]) and c in cells for c, cells in zip(rows[index], columns, strict=False))
        return count_words(numeric_cells[index]) > 0 and not _count_numeric(numeric_cells[index]) and not has_category

    def score_header(index: int) -> tuple[int, int]:
        keys = set(map(normalize_name, rows[index]))
        expected_count = len(set(map(fold_name, keys)).intersection(map(fold_name, expected_keys)))
        return expected_count, sum(not _PLACEHOLDER_NAME.fullmatch(key) for key in keys)

    candidates = range(min(len(rows), MAX_TITLE_ROWS + 1))
    for index in candidates:
        if is_label_row(index) and not is_title(index):
            later_indexes = range(index, min(len(rows), index + MAX_TITLE_ROWS))
            data_start = next((later for later in later_indexes if not is_label_row(later)), index + 1)
            return max(range(index, data_start), key=score_header), data_start
        if len(list_filled(rows[index])) > max(2, max_filled / 2) and _count_numeric(numeric_cells[index]):
            break
    index = next((index for index in range(len(rows)) if not is_title(index)), 0)
    if index > MAX_TITLE_ROWS:
        raise CutlineError(
            f"{file_name} has no header in its first lines, and the limit is {MAX_TITLE_ROWS} rows above the header. "
            f"Set `header_row`, up to {MAX_HEADER_ROW}."
        )
    is_header = not numeric_indexes or count_words(numeric_cells[index]) or score_header(index)[0]
    return (index, index + 1) if is_header else (None, index)


def _count_numeric(cells: Iterable[str]) -> int:
    return sum(bool(_NUMBER_OR_DATE.fullmatch(cell.strip())) for cell in cells)


def count_words(cells: Sequence[str]) -> int:
    return sum(normalize_name(cell) not in MISSING_NUMBERS for cell in cells) - _count_numeric(cells)


def is_phrase(text: str) -> bool:
    return " " in text.strip()


def list_filled(fields: list[str]) -> list[str]:
    return [text for text in fields if text.strip()]


def format_excerpt(fields: list[str]) -> str:
    text = " ".join(", ".join(list_filled(fields)).split())
    return text if len(text) <= 60 else text[:57] + "..."


def build_width_error(file_name: str, row: Row, expected_count: int) -> CutlineError:
    line, fields = row
    return CutlineError(
        f"{file_name}, line {line} has {len(fields)} fields where {expected_count} are expected: "
        f'"{format_excerpt(fields)}". Correct or remove the line; a value that contains the separator needs quotes. '
        "If the file has another layout, set `separator` or `header_row`."
    )

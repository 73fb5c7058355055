"""The reader of a short table that a person maintains in a text file or a workbook."""

from collections.abc import Sequence
from pathlib import Path

lazy from python_calamine import CalamineError, CalamineWorkbook

from cutline.common.errors import CutlineError
from cutline.ingest.layout import Row
from cutline.ingest.raw_table import format_cell, translate_read_errors
from cutline.ingest.readers.delimited import read_rows, resolve_separator
from cutline.ingest.readers.signatures import TEXT, WORKBOOK, detect_format
from cutline.ingest.readers.text import detect_encoding
from cutline.ingest.request import ReadRequest, fold_name
from cutline.settings.reading import ReadOptions

MAX_BYTES = 20_000_000


def read_small_table(path: Path, required_columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return the line number and trimmed cells, by folded column name, of each non-empty row below the header."""
    with translate_read_errors(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise CutlineError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB for such a table.")
        sheets = _read_sheets(path, ReadRequest(ReadOptions(), required_columns))
    for rows in sheets:
        for index, (_, fields) in enumerate(rows):
            if set(keys := list(map(fold_name, fields))) >= set(required_columns):
                blank = dict.fromkeys(keys, "")
                records = [
                    (line, dict(zip(keys, map(str.strip, row), strict=False))) for line, row in rows[index + 1 :]
                ]
                return [(line, blank | cells) for line, cells in records if any(cells.values())]
    raise CutlineError(f"{path.name} needs a header with the columns {', '.join(required_columns)}.")


def _read_sheets(path: Path, request: ReadRequest) -> list[list[Row]]:
    if (file_format := detect_format(path)) == TEXT:
        encoding = detect_encoding(path, MAX_BYTES, request)
        return [list(read_rows(path, encoding, resolve_separator(path, encoding, request)))]
    if file_format != WORKBOOK:
        raise CutlineError(f"{path.name} is {file_format}. Save it as CSV or as an Excel workbook.")
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
        grids = [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    except CalamineError as error:
        raise CutlineError(f"{path.name} cannot be read as a workbook: {error}. Save it again.") from error
    return [[(line, list(map(format_cell, row))) for line, row in enumerate(grid, 1)] for grid in grids]

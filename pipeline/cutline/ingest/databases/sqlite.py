"""The reader of SQLite files. A column has no fixed type there, so a first pass finds the types of its values."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow as pa

from cutline.common.errors import CutlineError
from cutline.common.templates import read_query, render_query
from cutline.ingest.databases.selection import build_select
from cutline.ingest.raw_table import format_cell
from cutline.ingest.snapshot import Snapshot, write_snapshot
from cutline.settings.reading import ReadOptions

BLOCK_CELLS = 500_000
# By the result of databases/sqlite_types.
_ARROW_TYPES = (pa.int64(), pa.float64(), pa.string())


def fetch_sqlite(path: Path, options: ReadOptions, stack: ExitStack) -> Snapshot:
    label = path.name
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, autocommit=False)) as database:
            catalog_query = read_query("databases/sqlite_tables")
            label, select = build_select(label, options, lambda: database.execute(catalog_query), '"', is_server=False)
            cursor = database.execute(select)
            if not (names := [column[0] for column in cursor.description or ()]):
                raise CutlineError(f"{label} must be a select.")
            ranks = database.execute(render_query("databases/sqlite_types", select=select, count=len(names))).fetchone()
            types = [_ARROW_TYPES[rank or 0] for rank in ranks]
            return write_snapshot(label, names, _read_blocks(cursor, names, types), stack)
    except sqlite3.Error as error:
        raise CutlineError(f"{label} cannot be read: {error}.") from error


def _read_blocks(cursor: sqlite3.Cursor, names: list[str], types: Sequence[pa.DataType]) -> Iterator[pa.Table]:
    while rows := cursor.fetchmany(BLOCK_CELLS // len(names)):
        yield pa.Table.from_arrays(list(map(_convert_column, zip(*rows, strict=True), types, strict=True)), names)


def _convert_column(values: Sequence[object], data_type: pa.DataType) -> pa.Array:
    if data_type == pa.string():
        values = [value if value is None or isinstance(value, str) else _format_value(value) for value in values]
    return pa.array(values, data_type)


def _format_value(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else format_cell(value)

"""Streaming of a later batch with the book's schema. Nothing is inferred from it, so no row depends on another."""

from collections.abc import Collection, Generator, Iterator, Mapping, Sequence, Sized
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from cutline.common.arrays import from_numpy
from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import ROW_COLUMN, normalize_name
from cutline.common.notices import Notice
from cutline.ingest.ambiguity import report_ambiguous_cells
from cutline.ingest.parser import MissingValueRules, parse_rows
from cutline.ingest.raw_table import DISABLED_OPTIMIZERS, READ_ERRORS, RawTable, translate_read_errors
from cutline.ingest.readers.arrow_csv import open_arrow_reader
from cutline.ingest.request import ReadRequest
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.ingest.scratch import MAX_SMALL_ROWS, open_scratch_cursor
from cutline.ingest.sources import Source, open_sources
from cutline.settings.reading import ReadOptions


@dataclass(frozen=True)
class Batch:
    schema: InputSchema  # the required columns, and the optional ones that are present
    rows: Iterator[pa.RecordBatch]  # a block may omit a marker column that is false throughout
    notices: list[Notice]  # complete once `rows` is exhausted


@contextmanager
def open_batch(
    source: Source,
    schema: InputSchema,
    options: ReadOptions,
    *,
    required: Collection[str],
    optional: Collection[str] = (),
    layout_hints: Mapping[str, Any] = frozendict(),
) -> Iterator[Batch]:
    """Open `source`. Each of the book's `layout_hints` applies if the file fits it and `options` leave it unset."""
    request = build_batch_request(schema, options, required, optional, layout_hints)
    with _connect_for_source(source) as connection, open_sources(connection, [source], request) as [raw_tables]:
        schema = select_columns(raw_tables, schema, required, optional)
        notices: list[Notice] = []
        with closing(_stream_rows(connection, raw_tables, schema, request, notices)) as rows:
            yield Batch(schema, rows, notices)


def build_batch_request(
    schema: InputSchema,
    options: ReadOptions,
    required: Collection[str],
    optional: Collection[str],
    layout_hints: Mapping[str, Any] = frozendict(),
) -> ReadRequest:
    required_keys = frozenset(map(normalize_name, required))
    number_keys = {normalize_name(column.name) for column in schema.columns if column.type == "number"}
    expected_keys = {*required_keys, *map(normalize_name, optional)}
    return ReadRequest(options, expected_keys, number_keys, schema, required_keys, layout_hints)


def select_columns(
    raw_tables: Sequence[RawTable], schema: InputSchema, required: Collection[str], optional: Collection[str]
) -> InputSchema:
    """Return the schema of the requested columns that are present. A name that the book lacks is verbatim text."""
    known = {normalize_name(column.name): column for column in schema.columns}
    requested = {
        normalize_name(name): known.get(normalize_name(name)) or ColumnSchema(name=name, type="text", verbatim=True)
        for name in (*required, *optional)
    }
    for raw_table in raw_tables:
        if absent := [name for name in required if normalize_name(name) not in raw_table.column_indexes]:
            raise CutlineError(
                f"{raw_table.file_name} lacks columns that are needed: {format_list(absent, len(absent))}. "
                f"It has: {format_list(raw_table.column_names, 20)}."
            )
        unexpected = {key for key in raw_table.duplicate_keys if f"{key}_2" not in known | requested}
        if duplicates := [name for name in required if normalize_name(name) in unexpected]:
            raise CutlineError(f"{raw_table.file_name} has more than one column named {format_list(duplicates)}.")
    columns = (column for key, column in requested.items() if any(key in raw.column_indexes for raw in raw_tables))
    return schema.model_copy(update={"columns": tuple(columns)})


def merge_missing_rules(schema: InputSchema, options: ReadOptions) -> MissingValueRules:
    added, removed = (*schema.missing, *options.missing), (*schema.not_missing, *options.not_missing)
    return MissingValueRules(added, removed, schema.keeps_infinity)


def _connect_for_source(source: Source) -> duckdb.DuckDBPyConnection:
    """A file's reader may change the database's settings, and a large DataFrame gains from its threads."""
    if isinstance(source, Sized) and not isinstance(source, str) and len(source) <= MAX_SMALL_ROWS:
        return open_scratch_cursor()
    connection = duckdb.connect(config={"disabled_optimizers": DISABLED_OPTIMIZERS})
    return connection.execute("set enable_progress_bar = false")


def _stream_rows(
    connection: duckdb.DuckDBPyConnection,
    raw_tables: Sequence[RawTable],
    schema: InputSchema,
    request: ReadRequest,
    notices: list[Notice],
) -> Generator[pa.RecordBatch]:
    rules, row_count = merge_missing_rules(schema, request.options), 0
    for raw_table in raw_tables:
        columns = [_adapt_column(column, raw_table, schema, request.options) for column in schema.columns]
        notices += report_ambiguous_cells(raw_table, columns)
        with closing(_parse_file(connection, raw_table, columns, rules, notices)) as blocks:
            for block in blocks:
                # Numbering rows in SQL would limit the reader to one thread.
                yield block.set_column(0, ROW_COLUMN, from_numpy(np.arange(len(block)) + row_count + 1))
                row_count += len(block)
    if not row_count:
        raise CutlineError(f"{raw_tables[0].file_name} has column names but no rows.")


def _parse_file(
    connection: duckdb.DuckDBPyConnection,
    raw_table: RawTable,
    columns: Sequence[ColumnSchema],
    rules: MissingValueRules,
    notices: list[Notice],
) -> Generator[pa.RecordBatch]:
    """Yield each row once. If a reader fails, the more general one continues after the rows already yielded."""
    names, yielded_count = [column.name for column in columns], 0
    number_names = [column.name for column in columns if (column.type, column.decimal) == ("number", "point")]
    with (
        translate_read_errors(raw_table.file_name),
        open_arrow_reader(connection, raw_table, names, number_names, rules, is_streaming=True) as reader,
    ):
        while True:
            try:
                with closing(parse_rows(connection, reader, columns, rules)) as blocks:
                    read_count = 0
                    for block in blocks:
                        read_count += len(block)
                        if read_count > yielded_count:
                            yield block[yielded_count - read_count :]
                            yielded_count = read_count
                notices += reader.notices
                return
            except READ_ERRORS:
                if not reader.open_general_reader:
                    raise
            reader = reader.open_general_reader()


def _adapt_column(column: ColumnSchema, raw_table: RawTable, schema: InputSchema, options: ReadOptions) -> ColumnSchema:
    """Apply `options`. A separator other than the book's may mean another decimal mark."""
    mark = column.decimal
    if raw_table.is_workbook and column.is_plain:
        mark = None  # of the text cells only: a numeric cell is never ambiguous
    elif raw_table.separator != schema.separator:
        is_ambiguous = raw_table.separator == ";" or mark == "comma"
        mark = "point" if raw_table.separator == "," else None if is_ambiguous else mark
    return column.model_copy(update={"decimal": mark}).apply_options(options)

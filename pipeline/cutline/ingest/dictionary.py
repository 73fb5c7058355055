"""Reading of a long file with few distinct values, such as a ledger: each distinct combination is parsed once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice
from cutline.ingest.batch import select_columns
from cutline.ingest.book import load_book
from cutline.ingest.queries import load_macros, render_sql
from cutline.ingest.raw_table import READ_ERRORS, RawColumn, RawTable, translate_read_errors
from cutline.ingest.request import ReadRequest
from cutline.ingest.schema import ColumnRoles, InputSchema, LoadResult
from cutline.ingest.sources import Source, open_sources
from cutline.settings.ledger import PARSING_OPTIONS
from cutline.settings.reading import ReadOptions


@dataclass(frozen=True)
class DictionaryTable:
    """Describes the relations of `cutline_read`, a database in memory.

    `raw_rows` has the unparsed key as v0 and the other columns as v1, v2... `cells` has each distinct combination of
    those others, with a row number. After `parse_cells`, `parsed` has their values by that number.
    """

    connection: duckdb.DuckDBPyConnection
    file_name: str
    cells: list[str]  # v1, v2...
    key_sql: str  # the parsed text of v0
    notices: list[Notice]
    path: Path
    options: ReadOptions

    def parse_cells(self, roles: ColumnRoles) -> LoadResult:
        self.connection.execute("drop table if exists cutline_read.parsed")
        return load_book(self.connection, "cutline_read.parsed", [self.path], self.options, roles)


@contextmanager
def open_dictionary_table(
    connection: duckdb.DuckDBPyConnection, source: Source, options: ReadOptions, key: str, names: Sequence[str]
) -> Iterator[DictionaryTable]:
    columns, cells = [key, *names], [f"v{index + 1}" for index in range(len(names))]
    schema = InputSchema(columns=())
    keys = frozenset(map(normalize_name, columns))
    with ExitStack() as stack:
        [raw_tables] = stack.enter_context(
            open_sources(connection, [source], ReadRequest(options, keys, (), schema, keys))
        )
        select_columns(raw_tables, schema, columns, ())  # raises if one is absent or repeated
        file_name = raw_tables[0].file_name
        # The parser names this file in its errors, whose row numbers are not those of the source.
        path = Path(stack.enter_context(TemporaryDirectory(prefix="cutline-")), "The list of its distinct values")
        connection.execute("attach ':memory:' as cutline_read")
        stack.callback(connection.execute, "detach cutline_read")
        with translate_read_errors(file_name):
            raw_tables = _stage_rows(connection, raw_tables, columns)
            connection.execute(render_sql("distinct_cells", cells=cells, names=names, path=str(path)))
        if not connection.execute("from cutline_read.cells limit 1").fetchall():
            raise CutlineError(f"{file_name} has column names but no rows.")
        macros, raw_key = load_macros(), RawColumn("v0", str(connection.sql("from cutline_read.raw_rows").types[0]))
        notices = [notice for raw_table in raw_tables for notice in raw_table.notices]
        parsing = ReadOptions(**options.model_dump(include=PARSING_OPTIONS))
        key_sql = macros.parse_verbatim(macros.cast_to_text(raw_key))
        yield DictionaryTable(connection, file_name, cells, key_sql, notices, path, parsing)


def _stage_rows(
    connection: duckdb.DuckDBPyConnection, raw_tables: list[RawTable], names: Sequence[str]
) -> list[RawTable]:
    """Create cutline_read.raw_rows, and return the raw tables as read. Text is copied, to scan it once."""
    text_names = [name for name in names if len({raw.get_column(name).type for raw in raw_tables}) > 1]
    kind = "table" if any(raw_table.sample_rows for raw_table in raw_tables) else "view"
    while True:
        select = render_sql("stage_columns", raw_tables=raw_tables, names=names, text_names=text_names)
        try:
            connection.execute(f"create {kind} cutline_read.raw_rows as {select}")
            return raw_tables
        except READ_ERRORS:
            if not any(raw_table.open_general_reader for raw_table in raw_tables):
                raise
        raw_tables = [raw.open_general_reader() if raw.open_general_reader else raw for raw in raw_tables]

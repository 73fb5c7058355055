"""Loading of one of a project's `sources` as a table for sql/prepare/."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import duckdb

from cutline.common.errors import CutlineError
from cutline.common.identifiers import quote_identifier
from cutline.common.notices import Notice
from cutline.ingest.book import load_book
from cutline.ingest.queries import render_sql
from cutline.ingest.raw_table import translate_read_errors
from cutline.ingest.readers.signatures import DUCKDB, PARQUET
from cutline.ingest.request import ReadRequest
from cutline.ingest.schema import ColumnRoles
from cutline.ingest.snapshot import Snapshot
from cutline.ingest.sources import Source, list_formats, open_sources
from cutline.settings.sources import SourceSettings

_PARSER_SETTINGS = {"decimal", "date_order", "missing", "not_missing", "text"}
# The parser finds these again in the joined rows.
_REPEATED_CODES = ("quoted_digits", "codes_detected")


@dataclass(frozen=True)
class SourceTable:
    name: str
    relation: str
    notices: list[Notice]
    untyped_columns: Collection[str] = ()  # numbers or dates that stay text, as parsing them would lose some cells
    quoted_columns: Collection[str] = ()  # digits that are categories, as the file has them in quotes

    def list_untyped(self) -> list[str]:
        return [f"{self.name}.{column}" for column in self.untyped_columns]


def load_source_table(
    connection: duckdb.DuckDBPyConnection, name: str, source: Source, settings: SourceSettings, ids: Collection[str]
) -> SourceTable:
    """A typed source keeps its types, unless `settings` are for the parser. A parsed one keeps `ids` as written."""
    relation = f"cutline_sources.{quote_identifier(name)}"
    is_typed = isinstance(source, Snapshot) or {PARQUET, DUCKDB} >= (list_formats(source) or {""})
    if is_typed and not settings.model_dump(include=_PARSER_SETTINGS, exclude_defaults=True):
        _copy_rows(connection, relation, source, settings)
        return SourceTable(name, relation, [])
    return _parse_rows(connection, SourceTable(name, relation, []), source, settings, ids)


def _copy_rows(connection: duckdb.DuckDBPyConnection, relation: str, source: Source, settings: SourceSettings) -> None:
    with open_sources(connection, [source], ReadRequest(settings, ())) as [raw_tables]:
        with translate_read_errors(raw_tables[0].file_name):
            [(row_count,)] = connection.execute(render_sql("copy_source", table=relation, parts=raw_tables)).fetchall()
        if not row_count:
            raise CutlineError(f"{raw_tables[0].file_name} has column names but no rows.")


def _parse_rows(
    connection: duckdb.DuckDBPyConnection,
    table: SourceTable,
    source: Source,
    settings: SourceSettings,
    ids: Collection[str],
) -> SourceTable:
    # Any column may be a join key, in which letter case counts.
    roles = ColumnRoles(text=[*ids, *settings.text])
    loaded = load_book(connection, table.relation, [source], settings, roles, unifies_spellings=False)
    coded = [column.name for column in loaded.schema.columns if column.letter_codes]
    if untyped := list(dict.fromkeys([*loaded.unreadable_columns, *coded])):
        roles = ColumnRoles(text=[*roles.text, *untyped])
        loaded = load_book(connection, table.relation, [source], settings, roles, unifies_spellings=False)
    connection.execute(render_sql("drop_row_column", table=table.relation))
    notices = [notice for notice in loaded.notices if notice.code not in _REPEATED_CODES]
    quoted = [*notice.columns for notice in loaded.notices if notice.code == "quoted_digits"]
    return replace(table, notices=notices, untyped_columns=untyped, quoted_columns=quoted)

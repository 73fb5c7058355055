"""Publish views as the tables of a PostgreSQL schema, in one transaction.

A table is emptied and refilled, never dropped, so its grants, its indexes and the views on it stay.
"""

import io
from collections.abc import Mapping, Sequence

import duckdb
import psycopg
from psycopg.sql import SQL, Identifier, Literal
from pyarrow import csv

from cutline.common.errors import CutlineError, WarehouseBusyError
from cutline.common.formatting import format_list
from cutline.common.identifiers import quote_identifier
from cutline.common.postgres import ServerConnection, open_connection
from cutline.common.templates import read_query
from cutline.export.query import ExportQuery

# Only a table whose comment ends with this text is overwritten.
COMMENT_SUFFIX = "Written by cutline export."
LOCK_TIMEOUT = "30s"
MAX_NAME_BYTES = 63
_BATCH_ROWS = 100_000
# The PostgreSQL catalog's name for each DuckDB type. Any other type is exported as text.
_TYPES = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"], "bigint"),
    **dict.fromkeys(["float", "double"], "double precision"),
    **dict.fromkeys(["decimal", "hugeint", "ubigint", "uhugeint"], "numeric"),
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp without time zone",
    "timestamp with time zone": "timestamp with time zone",
}


def publish_tables(
    connection: duckdb.DuckDBPyConnection, queries: Sequence[ExportQuery], url: str, schema: str
) -> None:
    with open_connection(url) as server:
        try:
            with server.transaction():
                _lock_schema(server, schema)
                for query in queries:
                    _publish_table(connection, server, query, schema)
        except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected) as error:
            raise WarehouseBusyError(
                f"Another session holds a lock in schema {schema}, so nothing was exported. Try again later."
            ) from error
        except psycopg.Error as error:
            raise CutlineError(f"PostgreSQL refused the export, so nothing changed: {error}") from error


def _lock_schema(server: ServerConnection, schema: str) -> None:
    server.execute(SQL("set local lock_timeout = {}").format(Literal(LOCK_TIMEOUT)))
    # Concurrent exports would not delete each other's rows.
    if server.execute(read_query("export/postgres_lock_schema"), [schema]).fetchone() != (True,):
        raise WarehouseBusyError(f"Another export is writing to schema {schema}. Wait for it to end.")
    # Even `if not exists` needs the CREATE privilege on the database, which the role may lack.
    if not server.execute(read_query("export/postgres_find_schema"), [schema]).rowcount:
        server.execute(SQL("create schema {}").format(Identifier(schema)))


def _publish_table(
    connection: duckdb.DuckDBPyConnection, server: ServerConnection, query: ExportQuery, schema: str
) -> None:
    result, table = connection.sql(query.select), Identifier(schema, query.name)
    types = {name: _TYPES.get(data_type.id, "text") for name, data_type, *_ in result.description}
    for name in (schema, query.name, *types):
        if len(name.encode()) > MAX_NAME_BYTES:
            raise CutlineError(f'"{name}" is longer than the {MAX_NAME_BYTES} bytes of a PostgreSQL name. Shorten it.')
    _clear_table(server, schema, query.name)
    try:
        _sync_columns(server, table, types)
    except (psycopg.errors.DependentObjectsStillExist, psycopg.errors.FeatureNotSupported) as error:
        raise CutlineError(
            f"{query.name} has lost a column or changed its type, but {error.diag.message_detail}. "
            "Nothing was exported. Change or drop what depends on it, and export again."
        ) from error
    _copy_rows(server, result, table)
    server.execute(SQL("comment on table {} is {}").format(table, f"{query.description} {COMMENT_SUFFIX}".strip()))
    comments = [
        SQL("comment on column {} is {}").format(Identifier(schema, query.name, name), query.column_comments.get(name))
        for name in types
    ]
    server.execute(SQL(";").join(comments))


def _clear_table(server: ServerConnection, schema: str, name: str) -> None:
    table = Identifier(schema, name)
    row = server.execute(read_query("export/postgres_table_comment"), [table.as_string(server)]).fetchone()
    if row is None:
        server.execute(SQL("create table {} ()").format(table))
    elif not (row[0] or "").endswith(COMMENT_SUFFIX):
        raise CutlineError(
            f"PostgreSQL already has a {schema}.{name} that Cutline did not create, so nothing was exported. "
            "Choose another --schema."
        )
    _check_delete_actions(server, schema, name)
    if server.execute(read_query("export/postgres_lacks_replica_identity"), [table.as_string(server)]).rowcount:
        server.execute(SQL("alter table {} replica identity full").format(table))
    # Unlike truncate, this neither blocks on readers nor shows them an empty table.
    server.execute(SQL("delete from only {}").format(table))


def _check_delete_actions(server: ServerConnection, schema: str, name: str) -> None:
    table = Identifier(schema, name)
    # The lock keeps out a new foreign key or trigger until the export commits.
    server.execute(SQL("lock table only {} in row exclusive mode").format(table))
    rows = server.execute(read_query("export/postgres_delete_actions"), {"table": table.as_string(server)}).fetchall()
    if rows:
        raise CutlineError(
            f"An export deletes every row of {schema}.{name}, which may delete or change your own rows through "
            f"{format_list([action for (action,) in rows])}. Nothing was exported. Drop it, or choose another "
            "--schema. A foreign key can be `on delete no action deferrable initially deferred`."
        )


def _sync_columns(server: ServerConnection, table: Identifier, types: Mapping[str, str]) -> None:
    current_types = dict(server.execute(read_query("export/postgres_columns"), [table.as_string(server)]).fetchall())
    changes = [SQL("drop column {}").format(Identifier(name)) for name in current_types if name not in types]
    for name, data_type in types.items():
        if current_types.get(name) != data_type:
            change = "alter column {} type {} using null" if name in current_types else "add column {} {}"
            changes.append(SQL(change).format(Identifier(name), SQL(data_type)))
    if changes:
        server.execute(SQL("alter table {} {}").format(table, SQL(", ").join(changes)))


def _copy_rows(server: ServerConnection, result: duckdb.DuckDBPyRelation, table: Identifier) -> None:
    casts = ", ".join(f"cast({quote_identifier(name)} as varchar)" for name in result.columns)
    command = SQL("copy {} ({}) from stdin (format csv)").format(table, SQL(", ").join(map(Identifier, result.columns)))
    with server.cursor().copy(command) as copy:
        for batch in result.project(casts).to_arrow_reader(_BATCH_ROWS):
            csv.write_csv(batch, buffer := io.BytesIO(), csv.WriteOptions(include_header=False))
            copy.write(buffer.getbuffer())

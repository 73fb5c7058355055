"""The reader of one table of a DuckDB file."""

import hashlib
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

import duckdb

from cutline.common.identifiers import quote_identifier, quote_literal
from cutline.ingest.queries import render_sql
from cutline.ingest.raw_table import RawTable, open_relation
from cutline.ingest.request import ReadRequest, choose_table


def open_database(
    connection: duckdb.DuckDBPyConnection, path: Path, request: ReadRequest, stack: ExitStack
) -> RawTable:
    attached = connection.execute("select path, database_name from duckdb_databases() where path <> ''").fetchall()
    database = next((name for file, name in attached if Path(file).resolve() == path.resolve()), None)
    if database is None:
        database = f"source_{uuid4().hex}"
        connection.execute(f"attach {quote_literal(str(path))} as {database} (read_only)")
        stack.callback(connection.execute, f"detach {database}")
    rows = connection.execute(render_sql("list_tables", database=database)).fetchall()
    tables = {f"{schema}.{name}".removeprefix("main."): (database, schema, name) for schema, name in rows}
    name = choose_table(path.name, tables, request.options.table, request.hints.get("table"))
    return open_relation(connection, path.name, ".".join(map(quote_identifier, tables[name])))


def hash_external_state(path: Path) -> bytes:
    """Return a hash of what the file's bytes omit: its write-ahead log, and the rows of its views over other files."""
    parts: list[bytes] = []
    with suppress(FileNotFoundError), Path(f"{path}.wal").open("rb") as file:
        parts.append(hashlib.file_digest(file, "sha256").digest())
    attach = f"attach {quote_literal(str(path))} as source (read_only); use source"
    # The reader reports a file that cannot be attached, and a broken view if it is the one to read.
    with suppress(duckdb.Error), duckdb.connect() as connection, duckdb.connect() as isolated_connection:
        connection.execute(attach)
        isolated_connection.execute(f"{attach}; set enable_external_access = false")
        for names in connection.execute(render_sql("list_tables", database="source")).fetchall():
            relation = ".".join(map(quote_identifier, ("source", *names)))
            if _reads_other_files(isolated_connection, relation):
                with suppress(duckdb.Error):
                    parts.append(
                        repr(connection.execute(render_sql("hash_rows", relation=relation)).fetchall()).encode()
                    )
    return b"".join(parts)


def _reads_other_files(isolated_connection: duckdb.DuckDBPyConnection, relation: str) -> bool:
    try:
        isolated_connection.execute(f"from {relation} limit 0")
    except duckdb.Error:
        return True
    return False

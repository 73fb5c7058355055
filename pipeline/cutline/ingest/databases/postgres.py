"""The reader of PostgreSQL: COPY sends CSV, and Arrow converts each block with the types that the server declares."""

import selectors
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

import psycopg
import pyarrow as pa
from psycopg import postgres, pq
from pyarrow import csv

from cutline.common.errors import CutlineError
from cutline.common.postgres import ServerConnection, open_connection
from cutline.common.templates import read_query, render_query
from cutline.ingest.databases.selection import build_select
from cutline.ingest.snapshot import Snapshot, write_snapshot
from cutline.settings.reading import ReadOptions

BLOCK_BYTES = 1 << 23
# Any other type is read as text. A real is sent as its shortest decimal, so 2.8 stays 2.8.
_ARROW_TYPES = {
    **dict.fromkeys(["int2", "int4"], pa.int32()),
    **dict.fromkeys(["float4", "float8"], pa.float64()),
    **dict.fromkeys(["timestamp", "timestamptz"], pa.timestamp("us")),
    "int8": pa.int64(),
    "bool": pa.bool_(),
    "date": pa.date32(),
}


def fetch_postgres(url: str, options: ReadOptions, stack: ExitStack) -> Snapshot:
    with closing(open_connection(url)) as server:
        label = database = f"PostgreSQL database {server.info.dbname}"
        try:
            server.execute(read_query("databases/postgres_session"))
            catalog_query = read_query("databases/postgres_tables")
            label, select = build_select(database, options, lambda: server.execute(catalog_query).fetchall(), '"')
            # A prepared statement cannot hold a second statement.
            cursor = server.execute(render_query("databases/postgres_describe", select=select), prepare=True)
            columns = cursor.description or []
            type_names = [info.name if (info := _find_type(column)) else "" for column in columns]
            types = list(map(_get_arrow_type, columns, type_names, strict=True))
            statement = render_query("databases/postgres_copy", select=select, type_names=type_names)
            with ThreadPoolExecutor(1) as executor:
                blocks = executor.map(partial(_convert_block, types), _copy_blocks(server, statement), buffersize=1)
                snapshot = write_snapshot(label, [column.name for column in columns], blocks, stack)
        except psycopg.Error as error:
            raise _build_error(label, error, server) from error
    numeric_texts = [i for i, name in enumerate(type_names) if name in ("numeric", "money") and types[i] == pa.string()]
    return replace(snapshot, numeric_text_indexes=numeric_texts)


def _find_type(column: psycopg.Column) -> psycopg.types.TypeInfo | None:
    """psycopg's registry also finds a type by the OID of its array."""
    info = postgres.types.get(column.type_code)
    return info if info and info.oid == column.type_code else None


def _get_arrow_type(column: psycopg.Column, type_name: str) -> pa.DataType:
    if type_name == "numeric" and column.precision and 0 <= (column.scale or 0) <= column.precision <= 38:
        return pa.decimal128(column.precision, column.scale or 0)
    return _ARROW_TYPES.get(type_name, pa.string())


def _copy_blocks(server: ServerConnection, statement: str) -> Iterator[bytearray]:
    """Yield blocks of whole rows. libpq is called directly, as `cursor.copy` takes four times the CPU per row."""
    connection, block = server.pgconn, bytearray()
    result = connection.exec_(statement.encode())
    if result.status == pq.ExecStatus.COPY_OUT:
        with selectors.DefaultSelector() as selector:
            selector.register(connection.socket, selectors.EVENT_READ)
            while True:
                size, row = connection.get_copy_data(1)
                if size > 0:
                    block += row
                    if len(block) >= BLOCK_BYTES:
                        yield block
                        block = bytearray()
                elif size == 0:
                    selector.select()
                    connection.consume_input()
                else:
                    break
        result = connection.get_result() or result
    if result.status != pq.ExecStatus.COMMAND_OK:
        raise psycopg.errors.error_from_result(result)
    if block:
        yield block


def _convert_block(types: list[pa.DataType], block: bytearray) -> pa.Table:
    """An unquoted empty field is NULL, and a quoted one is an empty string."""
    column_types = {f"c{index}": data_type for index, data_type in enumerate(types)}
    return csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(use_threads=False, column_names=list(column_types), block_size=len(block) + 1),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=column_types,
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            true_values=["t"],
            false_values=["f"],
        ),
    )


def _build_error(label: str, error: psycopg.Error, server: ServerConnection) -> CutlineError:
    reason = (error.diag.message_primary or str(error)).splitlines()[0].rstrip(".")
    if server.closed or error.diag.severity_nonlocalized == "FATAL":
        return CutlineError(f"{label}: the connection was lost, so nothing was changed. Try again. Cause: {reason}.")
    return CutlineError(f"{label} cannot be read: {reason}. {error.diag.message_hint or ''}".strip())

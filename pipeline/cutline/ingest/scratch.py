"""An in-memory database that the process shares for queries on one block, as starting one takes longer than they do."""

import warnings
from functools import cache, lru_cache

import duckdb
import pyarrow as pa

from cutline.common.identifiers import quote_literal
from cutline.common.templates import read_query

MAX_SMALL_ROWS = 10_000


def open_scratch_cursor() -> duckdb.DuckDBPyConnection:
    """Its queries run in the calling thread, which keeps a block's rows in order."""
    return _get_shared_connection().cursor()


def query_block(select: str, view: str, block: pa.RecordBatch | pa.Table) -> pa.Table:
    """Return the result of `select`, which reads `block` as `view`."""
    with open_scratch_cursor() as cursor:
        # A bare stream, as DuckDB imports pandas to scan an Arrow table.
        cursor.register(view, block.__arrow_c_stream__())
        # `sql` parses and plans the query again, and `execute` copies its rows once more.
        if len(block) > MAX_SMALL_ROWS:
            return cursor.sql(select).to_arrow_table()
        warnings.filterwarnings("ignore", "Arrow output on a DB-API result")
        return cursor.execute(_parse_select(select)).to_arrow_table()


@lru_cache(32)
def _parse_select(select: str) -> duckdb.Statement:
    with open_scratch_cursor() as cursor:
        (statement,) = cursor.extract_statements(select)
    return statement


@cache
def _get_shared_connection() -> duckdb.DuckDBPyConnection:
    return connect_single_threaded()


def connect_single_threaded() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    [(optimizers,)] = connection.execute(read_query("ingest/unneeded_optimizers")).fetchall()
    connection.execute(f"set disabled_optimizers = {quote_literal(optimizers)}")
    return connection

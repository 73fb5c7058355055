"""The engine that keeps every table in the warehouse."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import duckdb
import numpy as np
import pyarrow as pa

from cutline.common.arrays import THREAD_COUNT, to_numpy
from cutline.common.errors import CutlineError, QueryError
from cutline.engines.protocol import BatchRequest, BlockTransform, Engine, Materialized, ParsedBatch, Role, RowSource
from cutline.engines.tables import Row
from cutline.ingest.blocks import read_blocks, regroup_blocks
from cutline.ingest.schema import ColumnRoles, InputSchema, LoadResult
from cutline.ingest.sources import Source, hash_sources
from cutline.settings.reading import ReadOptions
lazy from cutline.ingest.batch import open_batch
lazy from cutline.ingest.book import load_book
lazy from cutline.ingest.profile import profile_columns


class DuckDBEngine(Engine):
    def __init__(self, connection: duckdb.DuckDBPyConnection, max_sessions: int = 1) -> None:
        self._connection, self.max_sessions = connection, max_sessions
        self._cursors: set[duckdb.DuckDBPyConnection] = set()

    @contextmanager
    def open_session(self) -> Iterator[Engine]:
        with self._connection.cursor() as cursor:
            self._cursors.add(cursor)
            try:
                yield DuckDBEngine(cursor.execute("set enable_progress_bar = false"))
            finally:
                self._cursors.remove(cursor)

    def interrupt_sessions(self) -> None:
        for cursor in self._cursors.copy():
            with suppress(duckdb.ConnectionException):  # it has just closed
                cursor.interrupt()

    def hash_sources(self, sources: Sequence[Source], executor: Executor) -> Future[str]:
        return executor.submit(hash_sources, sources)

    def load_book(self, table: str, sources: Sequence[Source], options: ReadOptions, roles: ColumnRoles) -> LoadResult:
        return load_book(self._connection, table, sources, options, roles)

    def profile_columns(self, relation: str, schema: InputSchema) -> list[Row]:
        return profile_columns(self._connection, relation, schema)

    @contextmanager
    def open_batch(self, source: Source, request: BatchRequest) -> Iterator[ParsedBatch]:
        with open_batch(source, **vars(request)) as batch:
            yield ParsedBatch(batch.schema, batch.rows, batch.notices)

    def fetch_table(self, select: str) -> pa.Table:
        with _translate_query_errors():
            return self._connection.sql(select).to_arrow_table()

    def fetch_rows(self, select: str) -> list[Row]:
        with _translate_query_errors():
            result = self._connection.execute(select)
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def localize_query(self, select: str) -> str:
        return select

    def create_relation(self, relation: str, select: str, kind: Materialized = "table", role: Role = "step") -> None:
        with _translate_query_errors():
            try:
                self._connection.execute(f"create {kind} {relation} as {select}")
            except duckdb.CatalogException as error:
                if "already exists" in str(error):
                    raise build_name_conflict_error(relation) from error
                raise

    def write_table(self, relation: str, table: pa.Table) -> None:
        self._connection.execute(f"drop table if exists {relation}")
        self._connection.from_arrow(table).create(relation)

    def append_table(self, relation: str, table: pa.Table) -> None:
        self._connection.from_arrow(table).insert_into(relation)

    def append_query(self, relation: str, select: str) -> None:
        self._connection.execute(f"insert into {relation} by name {select}")

    def write_blocks(self, relation: str, rows: RowSource, schema: pa.Schema, transform: BlockTransform | None) -> None:
        self.write_table(relation, pa.Table.from_batches([], schema))
        with ExitStack() as stack:
            if isinstance(rows, str):
                rows = read_blocks(stack.enter_context(self._connection.cursor()), rows)
            executor = stack.enter_context(ThreadPoolExecutor(THREAD_COUNT))
            tables = executor.map(transform or pa.table, rows, buffersize=THREAD_COUNT)
            for table in regroup_blocks(tables):
                self.append_table(relation, table)

    def has_unique_values(self, relation: str, column: str) -> bool:
        """Sort the hashes, which is much faster than grouping by text."""
        hashes = self.fetch_table(f"select case when {column} is not null then hash({column}) end from {relation}")[0]
        return not hashes.null_count and bool(np.diff(np.sort(to_numpy(hashes))).all())


def build_name_conflict_error(relation: str) -> CutlineError:
    return CutlineError(f"The warehouse holds your own {relation}, a name that Cutline needs. Rename yours.")


@contextmanager
def _translate_query_errors() -> Iterator[None]:
    """Raise QueryError for an error in the SQL or the data, but not for a full disk or exhausted memory."""
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise QueryError(str(error)) from error

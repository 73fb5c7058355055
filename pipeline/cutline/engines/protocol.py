"""Everything that callers use of a SQL engine. All SQL is written in DuckDB's dialect."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import pyarrow as pa

from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.engines.tables import Row, build_table
from cutline.ingest.schema import ColumnRoles, InputSchema, LoadResult
from cutline.ingest.sources import Source
from cutline.settings.reading import ReadOptions

type Materialized = Literal["table", "view"]
# Where Spark keeps a relation: an account-level step or result in the lake, and a summary in the warehouse.
type Role = Literal["step", "accounts", "summary"]
# A query, or a stream of Arrow blocks.
type RowSource = str | Iterable[pa.RecordBatch]
# Spark pickles it to its executors.
type BlockTransform = Callable[[pa.RecordBatch], pa.Table]


@dataclass(frozen=True)
class BatchRequest:
    """The columns to parse from a batch or an outcomes file, and how."""

    schema: InputSchema
    options: ReadOptions
    required: Collection[str]
    optional: Collection[str]
    layout_hints: Mapping[str, Any]


@dataclass(frozen=True)
class ParsedBatch:
    schema: InputSchema  # of the requested columns that the source has
    rows: RowSource
    notices: Sequence[Notice]  # complete once `rows` has been read


class Engine(Protocol):
    max_sessions: int = 1  # how many threads may run queries at once, each in a session

    def open_session(self) -> AbstractContextManager[Engine]:
        """Return an engine on the same relations, for use by one other thread."""
        return nullcontext(self)

    def interrupt_sessions(self) -> None:
        """Make the running query of each open session fail."""
        return

    def hash_sources(self, sources: Sequence[Source], executor: Executor) -> Future[str]:
        """Start to hash the contents of `sources`."""

    def load_book(self, table: str, sources: Sequence[Source], options: ReadOptions, roles: ColumnRoles) -> LoadResult:
        """Infer the schema of `sources`, and parse them into `table`."""

    def profile_columns(self, relation: str, schema: InputSchema) -> list[Row]: ...

    def open_batch(self, source: Source, request: BatchRequest) -> AbstractContextManager[ParsedBatch]: ...

    def fetch_table(self, select: str) -> pa.Table:
        """Return a result that fits in this process's memory."""

    def fetch_rows(self, select: str) -> list[Row]: ...

    def localize_query(self, select: str) -> str:
        """Return a query with the same result that the warehouse's own connection can run."""

    def create_relation(self, relation: str, select: str, kind: Materialized = "table", role: Role = "step") -> None:
        """Raise QueryError for an error in `select`."""

    def write_table(self, relation: str, table: pa.Table) -> None:
        """Create or replace a small table in the warehouse."""

    def append_table(self, relation: str, table: pa.Table) -> None: ...

    def append_query(self, relation: str, select: str) -> None: ...

    def write_blocks(self, relation: str, rows: RowSource, schema: pa.Schema, transform: BlockTransform | None) -> None:
        """Create or replace `relation` with `transform` of each block of `rows`, in bounded memory."""

    def has_unique_values(self, relation: str, column: str) -> bool:
        """Return True only if no value is NULL or repeated. False is inconclusive."""

    def run_query(self, name: str, /, **parameters: Any) -> list[Row]:
        """Return the rows of sql/queries/`name`.sql."""
        return self.fetch_rows(render_query(name, **parameters))

    def write_rows(self, relation: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self.write_table(relation, build_table(relation, rows))

    def append_rows(self, relation: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self.append_table(relation, build_table(relation, rows))

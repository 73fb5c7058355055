"""The engine that keeps account-level tables in the lake, and delegates everything else to a DuckDB engine.

A query runs on Spark if it reads the lake. For each relation in the lake, the warehouse has a stub view with the same
columns, so that DuckDB can bind any query and supply the names and types of its result.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import reduce

import duckdb
import pyarrow as pa
lazy from pyspark.sql import DataFrame

from cutline.common.identifiers import quote_identifier
from cutline.common.templates import render_query
from cutline.engines.duckdb import DuckDBEngine
from cutline.engines.protocol import BatchRequest, BlockTransform, Engine, Materialized, ParsedBatch, Role, RowSource
from cutline.engines.spark.dialect import find_relations, get_view_name, translate_query
from cutline.engines.spark.lake import WORK_SCHEMA, Lake, list_positional_names, map_blocks
from cutline.engines.spark.parsing import profile_rows, read_batch, read_book
from cutline.engines.spark.session import translate_spark_errors
from cutline.engines.spark.sources import hash_spark_sources, is_spark_source
from cutline.engines.tables import Row
from cutline.ingest.schema import ColumnRoles, InputSchema, LoadResult, build_arrow_schema
from cutline.ingest.sources import Source
from cutline.settings.reading import ReadOptions

BROADCAST_ROWS = 100_000


class SparkEngine(Engine):
    def __init__(self, connection: duckdb.DuckDBPyConnection, lake: Lake, entries: list[Row]) -> None:
        """`entries` are the rows of `raw.lake`: each table's location, and each view's definition."""
        self._connection, self._local, self._lake, self._entries = connection, DuckDBEngine(connection), lake, entries
        self._registered: set[str] = set()

    def hash_sources(self, sources: Sequence[Source], executor: Executor) -> Future[str]:
        result: Future[str] = Future()
        result.set_result(hash_spark_sources(self._lake, sources))
        return result

    def load_book(self, table: str, sources: Sequence[Source], options: ReadOptions, roles: ColumnRoles) -> LoadResult:
        rows, result = read_book(self._lake, sources, options, roles)
        self._save_table(table, rows, build_arrow_schema(result.schema.columns, result.unreadable_columns))
        return result

    def profile_columns(self, relation: str, schema: InputSchema) -> list[Row]:
        return profile_rows(self._read_relation(relation), schema)

    @contextmanager
    def open_batch(self, source: Source, request: BatchRequest) -> Iterator[ParsedBatch]:
        if not is_spark_source(source):
            with self._local.open_batch(source, request) as batch:
                yield batch
            return
        rows, schema, unreadable_columns = read_batch(
            self._lake, source, request.schema, request.options, required=request.required, optional=request.optional
        )
        self._save_table(f"{WORK_SCHEMA}.parsed", rows, build_arrow_schema(schema.columns, unreadable_columns))
        yield ParsedBatch(schema, f"select * from {WORK_SCHEMA}.parsed", [])

    def fetch_table(self, select: str) -> pa.Table:
        if not self._reads_lake(select):
            return self._local.fetch_table(select)
        schema = self._bind_query(select)
        with translate_spark_errors():
            rows = self._run_aligned(select, schema).toArrow()
        return rows.rename_columns(schema.names).cast(schema, safe=False)

    def fetch_rows(self, select: str) -> list[Row]:
        return self.fetch_table(select).to_pylist() if self._reads_lake(select) else self._local.fetch_rows(select)

    def localize_query(self, select: str) -> str:
        if not self._reads_lake(select):
            return select
        self._connection.register("_cutline_fetched", self.fetch_table(select))
        return "from _cutline_fetched"

    def create_relation(self, relation: str, select: str, kind: Materialized = "table", role: Role = "step") -> None:
        self._unregister(relation)
        # A view in `main` only publishes a model of `core`.
        if relation.startswith("main.") or not self._reads_lake(select):
            self._local.create_relation(relation, select, kind)
        elif role == "summary":
            self._local.create_relation(relation, self.localize_query(select))
        elif kind == "view" and role == "step":
            self._create_stub(relation, self._bind_query(select), None, select)
        else:
            schema = self._bind_query(select)
            with translate_spark_errors():
                self._save_table(relation, self._run_aligned(select, schema).toDF(*schema.names), schema)

    def write_table(self, relation: str, table: pa.Table) -> None:
        self._unregister(relation)
        self._local.write_table(relation, table)

    def append_table(self, relation: str, table: pa.Table) -> None:
        self._registered.clear()
        self._local.append_table(relation, table)

    def append_query(self, relation: str, select: str) -> None:
        if self._reads_lake(select):
            location = self._lake.save_table(relation, self._run_query(select))
            self._entries.append({"relation": relation, "location": location, "definition": None})
        else:
            self._local.append_query(relation, select)
        self._registered.clear()

    def write_blocks(self, relation: str, rows: RowSource, schema: pa.Schema, transform: BlockTransform | None) -> None:
        if not (isinstance(rows, str) and self._reads_lake(rows)):
            self._unregister(relation)
            self._local.write_blocks(relation, rows, schema, transform)
        elif transform is None:
            self.create_relation(relation, rows, "view")
        else:
            with translate_spark_errors():
                self._save_table(relation, map_blocks(self._run_query(rows), transform, schema), schema)

    def has_unique_values(self, relation: str, column: str) -> bool:
        return not self._get_entries(relation) and self._local.has_unique_values(relation, column)

    def save_entries(self) -> None:
        """Write `raw.lake`. The new locations become current when the warehouse is published."""
        relations = {f"{row['schema_name']}.{row['table_name']}" for row in self.run_query("warehouse/list_relations")}
        self.write_rows("raw.lake", [entry for entry in self._entries if entry["relation"] in relations])

    def _save_table(self, relation: str, rows: DataFrame, schema: pa.Schema) -> None:
        self._create_stub(relation, schema, self._lake.save_table(relation, rows), None)

    def _create_stub(self, relation: str, schema: pa.Schema, location: str | None, definition: str | None) -> None:
        self._unregister(relation)
        self._entries.append({"relation": relation, "location": location, "definition": definition})
        types = dict(zip(schema.names, self._connection.from_arrow(schema.empty_table()).types, strict=True))
        stub = render_query("warehouse/lake_stub", name=relation.removeprefix("core."), types=types, location=location)
        self._local.create_relation(relation, stub, "view")

    def _unregister(self, relation: str) -> None:
        if relation.startswith(f"{WORK_SCHEMA}.") and self._get_entries(relation):
            self._connection.execute(f"drop view if exists {relation}")
        self._entries = [entry for entry in self._entries if entry["relation"] != relation]
        self._registered.discard(relation)

    def _get_entries(self, relation: str) -> list[Row]:
        return [entry for entry in self._entries if entry["relation"] == relation]

    def _reads_lake(self, select: str) -> bool:
        return any(map(self._get_entries, find_relations(select)))

    def _bind_query(self, select: str) -> pa.Schema:
        return self._local.fetch_table(f"select * from ({select}\n) limit 0").schema

    def _run_query(self, select: str) -> DataFrame:
        for relation in find_relations(select) - self._registered:
            self._read_relation(relation).createOrReplaceTempView(get_view_name(relation))
            self._registered.add(relation)
        return self._lake.session.sql(translate_query(select))

    def _run_aligned(self, select: str, schema: pa.Schema) -> DataFrame:
        """Return the result as c0, c1... in DuckDB's order. Under `*`, Spark moves the columns of `using` first."""
        rows, aliases = self._run_query(select), list_positional_names(len(schema))
        actual, expected = ([name.lower() for name in names] for names in (rows.columns, schema.names))
        alias_by_name = {name: alias for name, alias in zip(actual, aliases, strict=True) if actual.count(name) == 1}
        unmatched = (alias for alias in aliases if alias not in map(alias_by_name.get, expected))
        ordered = (alias_by_name.get(name) or next(unmatched) for name in expected)
        return rows.toDF(*aliases).select(*ordered).toDF(*aliases)

    def _read_relation(self, relation: str) -> DataFrame:
        entries = self._get_entries(relation)
        if entries and entries[0]["definition"]:
            return self._run_query(entries[0]["definition"])
        parts = [self._lake.read_table(entry["location"]) for entry in entries]
        # A history table has one part per batch, and the parts of locally read batches are in the warehouse.
        if not parts or relation.startswith("history."):
            table = self._local.fetch_table(f"from {'.'.join(map(quote_identifier, relation.split('.', 1)))}")
            sent = self._lake.send_table(table)
            parts.insert(0, sent.hint("broadcast") if len(table) <= BROADCAST_ROWS else sent)
        # A part that an earlier format wrote lacks the later columns.
        return reduce(lambda rows, part: rows.unionByName(part, allowMissingColumns=True), parts)

"""The relations in a warehouse: which of them Cutline owns, and the public views in `main`."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow as pa

from cutline.common.arrays import THREAD_COUNT
from cutline.common.identifiers import quote_identifier, quote_literal
from cutline.common.templates import read_query, render_query
from cutline.engines.duckdb import DuckDBEngine, build_name_conflict_error
from cutline.engines.tables import get_table_schemas
from cutline.runner.descriptions import Description
from cutline.runner.graph import Plan
from cutline.warehouse.reader import FORMAT_VERSION

# Replacements for types that BI drivers mishandle.
_PORTABLE_TYPES = {"hugeint": "bigint", "uhugeint": "bigint", "decimal": "double", "enum": "varchar"}

type Relation = tuple[str, str, str]  # schema, name, and "table" or "view"


class Catalog:
    """Tracks the relations that Cutline built, so that a refresh drops only those."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        connection.execute(render_query("warehouse/initialize", format_version=FORMAT_VERSION))
        existing = {f"{schema}.{name}" for schema, name, _ in self._list_relations()}
        for relation, schema in get_table_schemas().items():
            if relation.startswith("history.") and relation not in existing:
                self._create_history_table(relation, schema)
        user_views = connection.execute(read_query("warehouse/list_user_views")).fetchall()
        built = set(connection.execute("from history.built").fetchall()) - set(user_views)
        self._preserved = {relation: oid for relation, oid in self._list_relations().items() if relation not in built}

    def drop_built(self, schemas: Collection[str] | None = None, names: Collection[str] | None = None) -> None:
        """Drop the relations that Cutline built, or only those in `schemas` and among `names`."""
        drops = "".join(
            f"drop {kind} {quote_identifier(schema)}.{quote_identifier(name)};"
            for schema, name, kind in self._list_built()
            if (schemas is None or schema in schemas) and (names is None or name in names)
        )
        # The checkpoint frees their blocks for reuse, so that the file does not grow.
        self._connection.execute(f"begin; {drops} commit; checkpoint")

    def drop_book(self) -> None:
        """Drop what the last run built, except `raw.lake`, which locates the decisions that were made on Spark."""
        self.drop_built(names={name for _, name, _ in self._list_built()} - {"lake"})

    def list_user_views(self) -> list[str]:
        return [f"{schema}.{name}".lower() for schema, name, kind in self._preserved if kind == "view"]

    def publish_views(self, plan: Plan) -> None:
        """Create a commented view in `main` for each public model. It works under any name of the database."""
        names = [name for name, model in plan.models.items() if model.file.is_public]
        with ThreadPoolExecutor(THREAD_COUNT) as executor:
            list(executor.map(self._publish_view, names, map(plan.descriptions.__getitem__, names)))

    def record_built(self) -> None:
        """Check that no relation of the user's was replaced, and rewrite `history.built`."""
        relations = self._list_relations()
        history = {name for name in (*get_table_schemas(), "history.built", "history.format") if "history." in name}
        for (schema, name, kind), oid in self._preserved.items():
            if relations.get((schema, name, kind)) != oid and f"{schema}.{name}" not in history:
                raise build_name_conflict_error(f"{schema}.{name}")
        self._connection.execute("delete from history.built")
        if values := ", ".join(f"({', '.join(map(quote_literal, relation))})" for relation in self._list_built()):
            self._connection.execute(f"insert into history.built values {values}")

    def _publish_view(self, name: str, description: Description) -> None:
        with self._connection.cursor() as cursor:
            model = cursor.begin().sql(f"from core.{name}")
            view, columns = f"main.{quote_identifier(name)}", list(map(quote_identifier, model.columns))
            selected = (
                f"cast({column} as {_PORTABLE_TYPES[type.id]}) as {column}" if type.id in _PORTABLE_TYPES else column
                for column, type in zip(columns, model.types, strict=True)
            )
            DuckDBEngine(cursor).create_relation(view, f"select {', '.join(selected)} from core.{name}", "view")
            comments = {f"view {view}": description.text} | {
                f"column {view}.{quote_identifier(column)}": description.columns.get(column) for column in model.columns
            }
            statements = (f"comment on {key} is {quote_literal(text)};" for key, text in comments.items() if text)
            cursor.execute(f"{''.join(statements)} commit")

    def _create_history_table(self, relation: str, schema: pa.Schema) -> None:
        types = self._connection.from_arrow(pa.Table.from_batches([], schema)).types
        columns = dict(zip(schema.names, types, strict=True))
        self._connection.execute(render_query("warehouse/create_history_table", relation=relation, columns=columns))

    def _list_built(self) -> list[Relation]:
        return sorted(self._list_relations().keys() - self._preserved.keys())

    def _list_relations(self) -> dict[Relation, int]:
        rows = self._connection.execute(read_query("warehouse/list_relations")).fetchall()
        return {(schema, name, kind): oid for schema, name, kind, oid in rows}

"""The tables that Python writes, with the columns that sql/staging declares for them."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.json

from cutline.common.templates import BUILT_IN_SQL
from cutline.settings.yaml_loader import read_yaml

type Row = dict[str, Any]


@cache
def get_table_schemas() -> dict[str, pa.Schema]:
    """Return the schema of each source table that declares its columns, by qualified name."""
    aliases = {"bigint": "int64", "date": "date32", "timestamp": "timestamp[us]", "varchar": "string"}
    return {
        f"{source['name']}.{table['name']}": pa.schema(
            (column["name"], aliases.get(column["data_type"], column["data_type"])) for column in table["columns"]
        )
        for path in sorted((BUILT_IN_SQL / "staging").glob("*sources.yml"))
        for source in read_yaml(path)["sources"]
        for table in source["tables"]
        if "columns" in table
    }


def build_table(relation: str, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    """Convert `rows` to the schema of `relation`. It goes through JSON, as `Table.from_pylist` imports pandas."""
    schema = get_table_schemas()[relation]
    lines = "\n".join(json.dumps({name: row.get(name) for name in schema.names}, default=str) for row in rows).encode()
    if not lines:
        return pa.Table.from_batches([], schema)
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines))
    # Arrow's JSON reader parses an ISO date only as a timestamp.
    fields = [field.with_type(pa.timestamp("s")) if field.type == pa.date32() else field for field in schema]
    parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(fields))
    table = pyarrow.json.read_json(pa.BufferReader(lines), options, parsing)
    return table if table.schema == schema else table.cast(schema)

"""A snapshot: the result of a query in a temporary Parquet file, which is hashed and parsed without querying again."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name, quote_literal
from cutline.common.notices import Notice
from cutline.ingest.queries import render_sql
from cutline.ingest.raw_table import RawTable, open_relation
from cutline.ingest.schema import InputSchema


@dataclass(frozen=True)
class Snapshot:
    label: str  # for messages. It has no password.
    path: Path  # its columns are c0, c1...
    column_names: Sequence[str]
    numeric_text_indexes: Sequence[int] = ()  # numbers of unknown precision, which are stored as text
    quoted_indexes: frozenset[int] = frozenset()  # as in RawTable
    notices: Sequence[Notice] = ()
    # Of the result of sql/prepare/: the hash of its sources and SQL, and the lineage of both.
    input_hash: str = ""
    lineage: Mapping[str, Any] = frozendict()


def write_snapshot(label: str, column_names: Sequence[str], blocks: Iterable[pa.Table], stack: ExitStack) -> Snapshot:
    """Write `blocks`, which share a schema, to a private directory that is removed when `stack` closes."""
    path, writer = Path(stack.enter_context(TemporaryDirectory(prefix="cutline-")), "rows.parquet"), None
    # The file is read once or twice, so any encoding would cost more than it saves.
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    try:
        with ExitStack() as writers:
            for block in filter(len, blocks):
                block = block.rename_columns([f"c{index}" for index in range(len(column_names))])
                writer = writer or writers.enter_context(
                    pq.ParquetWriter(path, block.schema, store_decimal_as_integer=True, **options)
                )
                writer.write_table(block)
    except OSError as error:
        raise CutlineError(
            f"{label} could not be copied to {path.parent.parent}: {error}. Set TMPDIR to a directory with room."
        ) from error
    if writer is None:
        raise CutlineError(f"{label} has no rows, so nothing was changed. Check its conditions and its source.")
    return Snapshot(label, path, column_names)


def open_snapshot(connection: duckdb.DuckDBPyConnection, snapshot: Snapshot, schema: InputSchema | None) -> RawTable:
    """`schema` is the book's, if the snapshot is a later batch."""
    relation = f"read_parquet({quote_literal(glob.escape(str(snapshot.path)))}, hive_partitioning = false)"
    raw_table = open_relation(connection, snapshot.label, relation, list(snapshot.column_names))
    number_indexes = _list_double_indexes(connection, relation, snapshot.numeric_text_indexes)
    # MySQL and SQLite store true and false as 1 and 0.
    boolean_indexes = [
        raw_table.column_indexes[normalize_name(column.name)]
        for column in (schema.columns if schema else ())
        if column.levels and set(column.levels) <= {"true", "false"} and raw_table.get_column(column.name).is_integer
    ]
    if number_indexes or boolean_indexes:
        select = render_sql("retype_snapshot", relation=relation, numbers=number_indexes, booleans=boolean_indexes)
        raw_table = open_relation(connection, snapshot.label, f"({select})", list(snapshot.column_names))
    return replace(raw_table, notices=list(snapshot.notices), quoted_indexes=snapshot.quoted_indexes)


def _list_double_indexes(connection: duckdb.DuckDBPyConnection, relation: str, indexes: Sequence[int]) -> list[int]:
    """Return those of `indexes` whose numbers keep every whole digit as doubles. The others may be account numbers."""
    if not indexes:
        return []
    (fits,) = connection.execute(render_sql("fits_double", relation=relation, indexes=indexes)).fetchall()
    return [index for index, is_exact in zip(indexes, fits, strict=True) if is_exact]

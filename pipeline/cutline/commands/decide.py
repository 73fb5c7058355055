"""`Warehouse.decide`: decide applications with the promoted model, and write nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import duckdb
import pandas as pd

from cutline.decisions.batches import DECIDED_TABLE, decide_batch, render_output_query
from cutline.decisions.promotion import Promotion, get_current_promotion_id, load_promotion
from cutline.engines.duckdb import DuckDBEngine
from cutline.ingest.scratch import connect_single_threaded
from cutline.ingest.sources import Source
from cutline.settings.project import Options
from cutline.warehouse.reader import open_warehouse
from cutline.warehouse.transaction import FileVersion, get_file_version

_THREAD_STATE = threading.local()


def decide_applications(warehouse_path: Path, source: Source, options: Options) -> pd.DataFrame:
    promotion = _load_current_promotion(warehouse_path, get_file_version(warehouse_path))
    with _open_workspace() as connection:
        decide_batch(DuckDBEngine(connection), promotion, source, promotion.id, options, requires_id=False)
        decisions = connection.execute(render_output_query(None)).df()
    return decisions.set_axis(source.index) if isinstance(source, pd.DataFrame) else decisions


@lru_cache(8)
def _load_current_promotion(warehouse_path: Path, version: FileVersion) -> Promotion:
    """`version` is only part of the cache key. Every refresh replaces the file, and so changes it."""
    with open_warehouse(warehouse_path) as reader:
        return load_promotion(reader, get_current_promotion_id(reader))


@contextmanager
def _open_workspace() -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield this thread's in-memory database, which keeps no decision between calls."""
    if not hasattr(_THREAD_STATE, "connection"):
        _THREAD_STATE.connection = connect_single_threaded().execute("create schema cutline_work")
    try:
        yield _THREAD_STATE.connection
    finally:
        _THREAD_STATE.connection.execute(f"drop table if exists {DECIDED_TABLE}")

"""Loading a table of 30 columns from PostgreSQL, beside `pandas.read_sql`.

    CUTLINE_POSTGRES=$(.ci/postgres.sh start) python benchmarks/postgres_load.py [ROW_COUNT...]

Each side runs in its own process, and is timed from its connection to its last row, without imports.
"""

import os
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from measure import Timing, alternate_sides, check_agreement, print_comparison, time_python

TABLE, REPEATS, MEMORY_LIMIT = "cutline_benchmark", 3, "300MB"
COLUMNS = [
    "number::bigint as loan_id",
    *(f"round(random()::numeric * 100, 3)::float8 as ratio_{index}" for index in range(10)),
    *(f"(random() * 100)::integer as count_{index}" for index in range(10)),
    *(f"(random() * 10000)::numeric(12, 2) as money_{index}" for index in range(4)),
    *(f"(array['north', 'south', 'east'])[1 + (random() * 2)::integer] as category_{index}" for index in range(3)),
    "date '2020-01-01' + (random() * 900)::integer as issued_on",
    "random() < 0.2 as is_bad",
]


def load_with_pandas(url: str) -> tuple[float, float]:
    import pandas as pd
    import psycopg

    warnings.filterwarnings("ignore", "pandas only supports SQLAlchemy")
    start = time.perf_counter()
    with psycopg.connect(url) as connection:
        frame = pd.read_sql(f"select * from {TABLE}", connection)
    return time.perf_counter() - start, frame.money_0.sum()


def load_with_cutline(url: str, is_parsed: bool) -> tuple[float, float]:
    """Copy the rows to a snapshot. With `is_parsed`, also infer their types and store them, as `cutline run` does."""
    import duckdb

    from cutline.ingest.book import load_book
    from cutline.ingest.databases.postgres import fetch_postgres
    from cutline.ingest.schema import ColumnRoles
    from cutline.ingest.snapshot import open_snapshot
    from cutline.settings.reading import ReadOptions

    options = ReadOptions(table=TABLE)
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "warehouse.duckdb")
        connection = stack.enter_context(duckdb.connect(path, config={"memory_limit": MEMORY_LIMIT}))
        connection.execute("set enable_progress_bar = false")
        start = time.perf_counter()
        snapshot = fetch_postgres(url, options, stack)
        if is_parsed:
            load_book(connection, "book", [snapshot], options, ColumnRoles())
        seconds = time.perf_counter() - start
        raw_table = open_snapshot(connection, snapshot, None)
        column, relation = (
            ("money_0", "book") if is_parsed else (raw_table.get_column("money_0").sql, raw_table.relation)
        )
        return seconds, connection.execute(f"select sum({column})::double from {relation}").fetchall()[0][0]


def time_loader(name: str, expected_sum: float) -> Timing:
    timing = time_python(Path(__file__).resolve(), name)
    seconds, actual_sum = map(float, timing.output.split())
    check_agreement(f"the sum that {name} loaded", actual_sum, expected_sum, 1e-9)
    return Timing(seconds, timing.gigabytes)


def compare_loaders(url: str, row_count: int) -> None:
    import psycopg

    with psycopg.connect(url, autocommit=True) as server:
        server.execute(
            f"create table {TABLE} as select {', '.join(COLUMNS)} from generate_series(1, {row_count}) number"
        )
        try:
            server.execute(f"vacuum {TABLE}")
            [(expected_sum,)] = server.execute(f"select sum(money_0)::float8 from {TABLE}").fetchall()
            # pandas would need over 8 GB for more rows.
            names = ["copy", "parse", *(["pandas"] if row_count <= 2_000_000 else [])]
            timings = alternate_sides({name: partial(time_loader, name, expected_sum) for name in names}, REPEATS)
        finally:
            server.execute(f"drop table {TABLE}")
    for first, other in (("copy", "parse"), ("parse", "copy")):
        print_comparison(f"{row_count:,} rows", {name: timings[name] for name in (first, *timings) if name != other})


if __name__ == "__main__":
    server_url = os.environ["CUTLINE_POSTGRES"]
    match sys.argv[1:]:
        case ["pandas"]:
            print(*load_with_pandas(server_url))
        case ["copy" | "parse" as loader]:
            print(*load_with_cutline(server_url, is_parsed=loader == "parse"))
        case row_counts:
            for count in map(int, row_counts or (1_000_000, 4_000_000)):
                compare_loaders(server_url, count)

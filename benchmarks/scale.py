"""What grows with the book: a run on 10M accounts, reading its views, and deciding beside them."""

from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import cutline
from books import BookSpec
from cutline.warehouse.reader import open_warehouse
from measure import Timing, alternate_sides, create_directory, print_comparison, print_timing, time_call, time_cutline
from side_by_side import COLUMN_FLAGS, MAIN_MODELS, TEN_MILLION

STORED_BATCHES, BATCH_ROWS = 100, 1_000


def benchmark_scale(data_directory: Path, temp_directory: Path) -> None:
    def run_book(spec: BookSpec, directory: Path) -> Timing:
        timing = time_cutline("run", spec.write_csv(data_directory), *COLUMN_FLAGS, *MAIN_MODELS, directory=directory)
        cutline.promote("four", folder=directory, force=True)
        return timing

    small_directory, large_directory = create_directory(temp_directory), create_directory(temp_directory)
    applications = replace(TEN_MILLION, accounts=BATCH_ROWS).write_csv(data_directory)
    for directory in (small_directory, large_directory):
        run_book(replace(TEN_MILLION, accounts=5_000), directory)
    # The history carries over to the next run, and is much faster to record beside the small book.
    for number in range(STORED_BATCHES):
        cutline.score(applications, batch=f"stored {number}", folder=large_directory)
    print_timing("10M accounts, whole process", run_book(TEN_MILLION, large_directory))
    _time_views(large_directory)
    print_timing("cutline --help", time_cutline("--help", directory=large_directory, repeats=7))
    print_timing("cutline query", time_cutline("query", "from strategy", directory=large_directory, repeats=7))
    _time_scoring(applications, small_directory, large_directory)


def _time_views(directory: Path) -> None:
    with open_warehouse(directory / "warehouse.duckdb") as warehouse:
        large_views = {name for name, model in warehouse.read_lineage().items() if model["is_account_level"]}
        times = {
            name: time_call(partial(warehouse.fetch_rows, f"from {name}"))[0]
            for name in warehouse.list_views()
            if name not in large_views
        }
    slowest = max(times, key=lambda name: times[name].seconds)
    print_timing(f"The slowest of {len(times)} summary views, read cold, {slowest}", times[slowest])


def _time_scoring(applications: Path, small_directory: Path, large_directory: Path) -> None:
    names = (f"batch {number}" for number in count())

    def time_score(directory: Path) -> Timing:
        return time_cutline("score", applications, "--batch", next(names), directory=directory)

    gigabytes = (large_directory / "warehouse.duckdb").stat().st_size / 1e9
    sides = {
        "with 5,000 accounts": partial(time_score, small_directory),
        f"with 10M accounts and {STORED_BATCHES} batches ({gigabytes:.2f} GB)": partial(time_score, large_directory),
    }
    print_comparison(f"`score` of {BATCH_ROWS:,} applications", alternate_sides(sides, 5))

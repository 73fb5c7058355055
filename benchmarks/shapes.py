"""Every command on books of other shapes, to expose disproportionate costs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from books import BookSpec
from measure import create_directory, print_timing, time_cutline, time_python
from side_by_side import COLUMN_FLAGS, TEN_MILLION

BUREAU = "{name: bureau, kind: imported, column: bureau, scale: higher_is_safer}"
WIDE, WITHOUT_BOOSTING = BookSpec(100_000, 299, seed=3), ("--models", "logistic,four,scorecard")
# Each is run with the default models, unless it names its own.
SHAPES: dict[str, tuple[BookSpec, tuple[str, ...]]] = {
    "5,000 accounts, 30 predictors": (BookSpec(5_000, 29, seed=2), ()),
    "1M accounts, 30 predictors": (BookSpec(1_000_000, 29, seed=2), ()),
    "100,000 accounts, 300 predictors": (WIDE, ()),
    "500,000 accounts, 12 categories of 100 levels": (BookSpec(500_000, 4, categories=12, seed=4), ()),
    "500,000 accounts, 60% missing": (BookSpec(500_000, 29, missing=0.6, seed=5), ()),
    "1M accounts, 50 segments": (BookSpec(1_000_000, 9, categories=1, levels=50, seed=6), ("--segments", "c1")),
    "An imported score of 10M values": (BookSpec(10_000_000, 4, has_bureau_score=True, seed=7), ("--model", BUREAU)),
}
CAPPED_FLAGS = ("--models", "logistic,four", "--memory-limit", "700MB", "--max-train-rows", "300000")


def generate_books(data_directory: Path) -> Iterator[tuple[str, Path, tuple[str, ...]]]:
    """Yield the name, the file and the extra flags of each book."""
    for name, (spec, flags) in SHAPES.items():
        yield name, spec.write_csv(data_directory), flags
    workbook = data_directory / "book.xlsx"
    if not workbook.exists():
        pd.read_csv(BookSpec(50_000, 29, seed=8).write_csv(data_directory)).to_excel(
            workbook, index=False, engine="xlsxwriter"
        )
    yield "Excel, 50,000 accounts", workbook, ()


def list_commands(file: Path, flags: tuple[str, ...]) -> list[tuple[object, ...]]:
    return [
        ("run", file, *COLUMN_FLAGS, *flags),
        ("build", "--gain", "0.25 * amount", "--loss", "amount"),
        ("promote",),
        ("score", file, "--batch", "again"),
        ("report",),
        ("export", "--to", "views.xlsx"),
    ]


def benchmark_shapes(data_directory: Path, temp_directory: Path) -> None:
    print("| Book | run | build | promote | score | report | export | Python `view` |\n" + "|---" * 8 + "|")
    for name, file, flags in generate_books(data_directory):
        directory = create_directory(temp_directory)
        timings = [time_cutline(*command, directory=directory) for command in list_commands(file, flags)]
        timings.append(time_python("-c", "import cutline; cutline.connect().view('gains')", directory=directory))
        cells = [name, str(timings[0]), *(f"{timing.seconds:.1f} s" for timing in timings[1:])]
        print(f"| {' | '.join(cells)} |", flush=True)


def benchmark_wide(data_directory: Path, temp_directory: Path) -> None:
    for spec in (WIDE, replace(WIDE, numbers=999)):
        file, directory = spec.write_csv(data_directory), create_directory(temp_directory)
        timing = time_cutline("run", file, *COLUMN_FLAGS, *WITHOUT_BOOSTING, directory=directory)
        print_timing(f"{spec.accounts:,} accounts, {spec.numbers + 1:,} predictors, without boosting", timing)


def benchmark_capped(data_directory: Path, temp_directory: Path) -> None:
    """A run whose peak memory stays below the size of its file."""
    file = TEN_MILLION.write_csv(data_directory)
    timing = time_cutline("run", file, *COLUMN_FLAGS, *CAPPED_FLAGS, directory=create_directory(temp_directory))
    print_timing(f"A file of {file.stat().st_size / 1e9:.2f} GB with memory_limit: 700MB", timing)

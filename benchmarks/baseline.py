"""Times the command-line jobs on this Cutline and on another installation, alternating between them."""

import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import decide
import shapes
from measure import Timing, create_directory, get_median, time_process
from side_by_side import (
    COLUMN_FLAGS,
    ECONOMICS_FLAGS,
    MAIN_MODELS,
    MILLION,
    STORED_SCORE_FLAGS,
    TEN_MILLION,
    write_hmeq,
    write_stored_scores,
)

JOBS = ("whole", "decide", "views", "hmeq", "scale", "capped", "wide", "shapes")
_READ_COMMANDS = (("--help",), ("query", "select * from strategy"), ("report",), ("export", "--to", "out"))

type Command = tuple[object, ...]


def compare_job(job: str, baseline_python: Path, data_directory: Path, repeats: int) -> None:
    """Print each command's median timings, and the median ratio of the paired runs. Above 1 is slower."""
    for name, commands in _generate_scenarios(job, data_directory):
        timings = _time_commands(commands, (Path(sys.executable), baseline_python), repeats)
        print(f"{name}:")
        for index, command in enumerate(commands):
            current, baseline = timings[index, 0], timings[index, 1]
            ratio = statistics.median(new.seconds / old.seconds for new, old in zip(current, baseline, strict=True))
            print(f"    {command[0]}: {get_median(current)}; baseline {get_median(baseline)}; ratio {ratio:.2f}")
        sys.stdout.flush()


def _time_commands(
    commands: Sequence[Command], executables: Sequence[Path], repeats: int
) -> dict[tuple[int, int], list[Timing]]:
    """Return the timings by command index and executable index. Each repeat starts in empty directories."""
    timings = defaultdict(list)
    for repeat in range(repeats):
        with tempfile.TemporaryDirectory() as parent:
            sides = [(side, executable, create_directory(Path(parent))) for side, executable in enumerate(executables)]
            for index, command in enumerate(commands):
                # The order alternates, so that neither side always finds the input in the page cache.
                for side, executable, directory in reversed(sides) if repeat % 2 else sides:
                    timing = time_process(executable, "-m", "cutline", *command, directory=directory)
                    timings[index, side].append(timing)
    return timings


def _generate_scenarios(job: str, data_directory: Path) -> Iterator[tuple[str, Sequence[Command]]]:
    match job:
        case "whole":
            yield "1M accounts", [("run", MILLION.write_csv(data_directory), *COLUMN_FLAGS, *MAIN_MODELS)]
        case "decide":
            decide.write_inputs(data_directory)
            flags = ("--target", "status", "--bad", "Charged Off", "--id", "loan_id", "--amount", "amount")
            run = ("run", data_directory / "loans.csv", *flags, *ECONOMICS_FLAGS, "--models", "scorecard")
            score = ("score", data_directory / "applications.csv", "--batch", "benchmark")
            yield "1M applications", [run, ("promote",), score]
        case "views":
            run = ("run", write_stored_scores(data_directory), *COLUMN_FLAGS, *STORED_SCORE_FLAGS)
            yield "10M stored scores", [run, ("build",)]
        case "hmeq":
            yield "hmeq.csv", [("run", write_hmeq(data_directory), *COLUMN_FLAGS, *MAIN_MODELS), *_READ_COMMANDS]
        case "scale":
            run = ("run", TEN_MILLION.write_csv(data_directory), *COLUMN_FLAGS, *MAIN_MODELS)
            yield "10M accounts", [run, *_READ_COMMANDS]
        case "capped":
            run = ("run", TEN_MILLION.write_csv(data_directory), *COLUMN_FLAGS, *shapes.CAPPED_FLAGS)
            yield "10M accounts with memory_limit: 700MB", [run]
        case "wide":
            run = ("run", shapes.WIDE.write_csv(data_directory), *COLUMN_FLAGS, *shapes.WITHOUT_BOOSTING)
            yield "100,000 accounts, 300 predictors, without boosting", [run]
        case "shapes":
            for name, file, flags in shapes.generate_books(data_directory):
                yield name, shapes.list_commands(file, flags)

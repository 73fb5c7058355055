"""Timing of processes and function calls."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
# A child inherits its parent's peak RSS, so a small intermediate process starts the command.
_TIMER_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit}")
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float = 0.0  # peak resident memory
    output: str = ""

    def __str__(self) -> str:
        duration = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{1000 * self.seconds:.1f} ms"
        return duration + (f", {self.gigabytes:.2f} GB" if self.gigabytes else "")


def time_process(*command: object, directory: Path = BENCHMARK_DIRECTORY, repeats: int = 1) -> Timing:
    """Return the median of `repeats` runs of a command, start-up included."""
    timings = []
    for _ in range(repeats):
        timer_command = [sys.executable, "-c", _TIMER_SCRIPT, *map(str, command)]
        stdout = subprocess.run(timer_command, cwd=directory, stdout=subprocess.PIPE, text=True, check=True).stdout
        output, _, measurements = stdout.rstrip().rpartition("\n")
        seconds, gigabytes = map(float, measurements.split())
        timings.append(Timing(seconds, gigabytes, output))
    return get_median(timings)


def get_median(timings: list[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def time_python(*arguments: object, directory: Path = BENCHMARK_DIRECTORY, repeats: int = 1) -> Timing:
    return time_process(sys.executable, *arguments, directory=directory, repeats=repeats)


def time_cutline(*arguments: object, directory: Path, repeats: int = 1) -> Timing:
    return time_python("-m", "cutline", *arguments, directory=directory, repeats=repeats)


def time_peer(*arguments: object, directory: Path = BENCHMARK_DIRECTORY) -> Timing:
    if not (executable := os.environ.get("CUTLINE_PEER_PYTHON")):
        raise SystemExit("Set CUTLINE_PEER_PYTHON to the Python of the peers' environment. `make peers` creates it.")
    return time_process(Path(executable).absolute(), *arguments, directory=directory)


def create_directory(parent: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=parent))


def time_call[T](function: Callable[[], T]) -> tuple[Timing, T]:
    start = time.perf_counter()
    result = function()
    return Timing(time.perf_counter() - start), result


def print_timing(job: str, timing: Timing) -> None:
    print(f"{job}: {timing}", flush=True)


def alternate_sides(sides: Mapping[str, Callable[[], Timing]], repeats: int) -> dict[str, list[Timing]]:
    """Time each side in turn, so that a change in the machine's speed affects all of them."""
    timings: dict[str, list[Timing]] = {name: [] for name in sides}
    for _ in range(repeats):
        for name, time_side in sides.items():
            timings[name].append(time_side())
    return timings


def print_comparison(job: str, timings: Mapping[str, list[Timing]]) -> None:
    """Print median timings, and the median ratio of each side's time to the first side's in the same turn."""
    (first_name, first), *others = timings.items()
    print(f"{job}: {first_name} {get_median(first)}")
    for name, other in others:
        ratio = statistics.median(a.seconds / b.seconds for a, b in zip(other, first, strict=True))
        print(f"    {name}: {get_median(other)}; ratio {ratio:.2f}", flush=True)


def check_agreement(metric: str, actual: object, expected: object, tolerance: float = 0.0) -> None:
    """Exit unless both results agree within the relative `tolerance`."""
    if isinstance(actual, float) and isinstance(expected, float):
        is_same = abs(actual - expected) <= tolerance * abs(expected)
    else:
        is_same = actual == expected
    if not is_same:
        raise SystemExit(f"The results differ on {metric}: Cutline has {actual}, and the peer {expected}.")

"""What ten rules add to `cutline build` and to `cutline score`.

python benchmarks/rules.py [--rows N] [--repeats N]

Each command runs in its own process, start-up included, under a policy without the rules and then with them.
"""

import argparse
import json
import resource
import shutil
import tempfile
from functools import partial
from pathlib import Path

from books import BookSpec
from measure import Timing, alternate_sides, print_comparison, time_cutline

RULES = [
    ("x1 > 5.5", "reject"),
    ("x2 < -2", "reject"),
    ("x3 > 450 and x5 > 3", "reject"),
    ("c1 in ('level 97', 'level 98')", "reject"),
    ("x4 / amount > 1.5", "refer"),
    ("x6 < 0 or x7 > 600", "refer"),
    ("c1 = 'level 50' and x9 < 2", "accept"),
    ("coalesce(x10, 0) > 45", "reject"),
    ("score between 520 and 523", "refer"),
    ("grade = 'C' and amount > 35000", "reject"),
]


def write_settings(directory: Path, book: Path, rules: list[tuple[str, str]]) -> None:
    named = [{"name": f"rule_{index}", "when": when, "then": then} for index, (when, then) in enumerate(rules, 1)]
    settings = {
        **{"data": str(book), "target": "bad", "bad": 1, "id": "loan_id", "split_column": "part", "amount": "amount"},
        **{"gain": "0.3 * amount", "loss": "amount", "grades": {"A": 0.05, "B": 0.15, "C": 0.3, "D": 1}},
        **{"policy": "own", "policies": {"own": {"model": "scorecard", "score": 520, "rules": named}}},
    }
    (directory / "cutline.yml").write_text(json.dumps(settings))


def time_command(directory: Path, *arguments: object) -> Timing:
    """Time a command on a copy of the project, and keep its CPU seconds as the output."""
    with tempfile.TemporaryDirectory(dir=directory.parent) as parent:
        copy = shutil.copytree(directory, Path(parent) / "project")
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        timing = time_cutline(*arguments, directory=copy)
        return Timing(
            timing.seconds, timing.gigabytes, str(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        book = BookSpec(options.rows, categories=1).write_csv(parent := Path(name))
        projects = {"no rules": parent / "plain", "ten rules": parent / "ruled"}
        plain, ruled = projects.values()
        plain.mkdir()
        write_settings(plain, book, [])
        time_cutline("run", directory=plain)
        write_settings(shutil.copytree(plain, ruled), book, RULES)
        for directory in projects.values():
            time_cutline("build", directory=directory)
            time_cutline("promote", "--force", directory=directory)
        for job, arguments in {"build": ["build"], "score": ["score", book, "--batch", "all"]}.items():
            sides = {side: partial(time_command, directory, *arguments) for side, directory in projects.items()}
            print_comparison(job, timings := alternate_sides(sides, options.repeats))
            cpu_timings = {side: [Timing(float(item.output)) for item in items] for side, items in timings.items()}
            print_comparison(f"{job}, CPU time", cpu_timings)


if __name__ == "__main__":
    main()

"""Run the benchmarks: `python benchmarks/run.py [JOB ...]`. docs/speed.md explains each job."""

import argparse
import tempfile
from pathlib import Path

import baseline
import decide
import scale
import shapes
import side_by_side

JOBS = {
    "whole": side_by_side.benchmark_whole,
    "whole-card": side_by_side.benchmark_whole_with_scorecard,
    "selection": side_by_side.benchmark_selection,
    "scorecard": side_by_side.benchmark_scorecard,
    "decide": decide.benchmark_decide,
    "applicant": decide.benchmark_applicant,
    "views": side_by_side.benchmark_views,
    "hmeq": side_by_side.benchmark_hmeq,
    "scale": scale.benchmark_scale,
    "capped": shapes.benchmark_capped,
    "wide": shapes.benchmark_wide,
    "shapes": shapes.benchmark_shapes,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)}; default: all")
    parser.add_argument("--books", type=Path, help="a directory in which to cache the generated files")
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PYTHON",
        help=f"compare with the Cutline of this Python instead of the peers; jobs: {', '.join(baseline.JOBS)}",
    )
    parser.add_argument("--repeats", type=int, default=3, help="with --baseline: runs of each side; default: 3")
    arguments = parser.parse_args()
    job_names = list(baseline.JOBS if arguments.baseline else JOBS)
    if unknown := set(arguments.jobs) - set(job_names):
        parser.error(f"no such job: {', '.join(unknown)}. Choose from {', '.join(job_names)}.")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    with tempfile.TemporaryDirectory() as default_directory:
        data_directory = (arguments.books or Path(default_directory)).resolve()
        data_directory.mkdir(parents=True, exist_ok=True)
        for name in arguments.jobs or job_names:
            if arguments.baseline:
                baseline.compare_job(name, arguments.baseline.absolute(), data_directory, arguments.repeats)
                continue
            with tempfile.TemporaryDirectory() as temp_directory:
                JOBS[name](data_directory, Path(temp_directory))

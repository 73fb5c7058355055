"""Cutline beside its peers, on the same files. Each job checks that the results agree."""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from books import BookSpec
from cutline import connect
from cutline.settings.recipes import LogisticRecipe, ScorecardRecipe, Select
from cutline.training.logistic.fitting import LogisticPath
from cutline.training.model import FitResult
from cutline.training.predictors import Sample, build_sample
from cutline.training.scorecard.fitting import fit_scorecard
from measure import (
    BENCHMARK_DIRECTORY,
    Timing,
    alternate_sides,
    check_agreement,
    create_directory,
    print_comparison,
    time_call,
    time_cutline,
    time_peer,
)

# With `amount`, these books have 30 predictors.
MILLION, TEN_MILLION = BookSpec(1_000_000, 29), BookSpec(10_000_000, 29)
ECONOMICS_FLAGS = ("--gain", "0.3 * amount", "--loss", "amount")
COLUMN_FLAGS = (
    "--target",
    "bad",
    "--bad",
    "1",
    "--id",
    "loan_id",
    "--amount",
    "amount",
    "--split-column",
    "part",
    *ECONOMICS_FLAGS,
)
MAIN_MODELS = ("--models", "logistic,four")
STORED_SCORE_FLAGS = ("--clusters", "0", "--model", "{name: stored, kind: imported, column: pd, scale: pd}")


def benchmark_whole(data_directory: Path, temp_directory: Path) -> None:
    file, fitters = MILLION.write_csv(data_directory), ["scikit-learn", "statsmodels"]
    _compare_with_scripts("1M accounts, whole process", file, temp_directory, fitters, 3)


def benchmark_whole_with_scorecard(data_directory: Path, temp_directory: Path) -> None:
    job, file = "1M accounts with a scorecard too, whole process", MILLION.write_csv(data_directory)
    _compare_with_scripts(job, file, temp_directory, ["scikit-learn"], 3, "scorecard")


def write_hmeq(data_directory: Path) -> Path:
    loans = pd.read_csv(Path(os.environ["CUTLINE_DATA"]) / "hmeq.csv").rename(columns={"BAD": "bad", "LOAN": "amount"})
    part = np.where(np.random.default_rng(1).random(len(loans)) < 0.3, "validation", "train")
    loans.assign(loan_id=loans.index, part=part).to_csv(data_directory / "hmeq.csv", index=False)
    return data_directory / "hmeq.csv"


def benchmark_hmeq(data_directory: Path, temp_directory: Path) -> None:
    file, fitters = write_hmeq(data_directory), ["scikit-learn", "statsmodels"]
    _compare_with_scripts("hmeq.csv, whole process", file, temp_directory, fitters, 5)


def _compare_with_scripts(
    job: str, file: Path, temp_directory: Path, fitters: list[str], repeats: int, *extra_models: str
) -> None:
    directories: list[Path] = []

    def time_run() -> Timing:
        directories.append(create_directory(temp_directory))
        models = ",".join([MAIN_MODELS[1], *extra_models])
        return time_cutline("run", file, *COLUMN_FLAGS, "--models", models, directory=directories[-1])

    script = (BENCHMARK_DIRECTORY / "peer.py", file, "bad", "amount")
    peers = {f"the script with {name}": partial(time_peer, *script, name, *extra_models) for name in fitters}
    timings = alternate_sides({"Cutline": time_run} | peers, repeats)
    actual = connect(directories[0]).query("from model_comparison join models using (model)").set_index("model")
    for name in peers:
        results = json.loads(timings[name][0].output.splitlines()[-1])
        if card := results.pop("scorecard", None):  # each side chooses its own bins, so the cards can only be alike
            check_agreement("scorecard's auc", actual.auc["scorecard"], card["validation"]["auc"], 0.02)
        for model, expected in results.items():
            predictors = sorted(actual.predictor_names[model].split(", "))
            check_agreement(f"{model}'s predictors", predictors, expected["predictors"])
            for metric in ("auc", "ks", "profit_per_1000"):
                check_agreement(f"{model}'s {metric}", actual[metric][model], expected["validation"][metric], 1e-3)
    print_comparison(job, timings)


def _generate_training_data() -> tuple[pa.Table, np.ndarray]:
    book = pa.concat_tables(BookSpec(700_000, 29).generate_chunks())
    return book.drop(["loan_id", "part", "bad"]), book["bad"].to_numpy()


def _build_training_sample(predictors: pa.Table, bad: np.ndarray) -> Sample:
    return build_sample(predictors, bad, np.ones(len(bad)), np.random.default_rng(1).random(len(bad)))


def _write_training_data(predictors: pa.Table, bad: np.ndarray, temp_directory: Path) -> Path:
    pyarrow.parquet.write_table(predictors.append_column("bad", [bad]), file := temp_directory / "train.parquet")
    return file


def _time_peer_fit(library: str, file: Path) -> Timing:
    """Return the time of the fit alone, as the peer's process measures it, with its JSON result as the output."""
    output = time_peer(BENCHMARK_DIRECTORY / "peer_fits.py", file, library).output.splitlines()[-1]
    return Timing(json.loads(output)["seconds"], output=output)


def _time_fit(fit: Callable[[], FitResult], results: list[FitResult]) -> Timing:
    with threadpool_limits(1, user_api="blas"):  # as in a run
        timing, result = time_call(fit)
    results.append(result)
    return timing


def benchmark_selection(data_directory: Path, temp_directory: Path) -> None:
    predictors, bad = _generate_training_data()
    file, results = _write_training_data(predictors, bad, temp_directory), list[FitResult]()
    recipe = LogisticRecipe(name="four", kind="logistic", select=Select(predictors=4))

    def select_predictors() -> FitResult:
        return LogisticPath(_build_training_sample(predictors, bad), [], {}).fit_recipe(recipe)

    peers = {name: partial(_time_peer_fit, name, file) for name in ("scikit-learn", "statsmodels", "glum")}
    timings = alternate_sides({"Cutline": partial(_time_fit, select_predictors, results)} | peers, 3)
    removed = [step["removed"] for step in results[0].tables["selection_steps"]]
    for name in peers:
        check_agreement("the order of removal", removed, json.loads(timings[name][0].output)["removed"])
    print_comparison("Backward selection, 30 predictors to 4, 700,000 rows", timings)


def benchmark_scorecard(data_directory: Path, temp_directory: Path) -> None:
    predictors, bad = _generate_training_data()
    file, results = _write_training_data(predictors, bad, temp_directory), list[FitResult]()

    def fit_card(keep: Sequence[str] = ()) -> FitResult:
        recipe = ScorecardRecipe(name="card", kind="scorecard", keep=list(keep))
        return fit_scorecard(recipe, _build_training_sample(predictors, bad))

    sides = {
        "Cutline": partial(_time_fit, fit_card, results),
        "optbinning": partial(_time_peer_fit, "optbinning", file),
    }
    timings = alternate_sides(sides, 3)
    columns = {name: values.to_numpy(float) for name, values in predictors.to_pandas().items()}
    # optbinning selects nothing, so the AUC is compared with every predictor kept.
    with_selection, without_selection = (
        roc_auc_score(bad, fitted.model.predict(columns)[0]) for fitted in (results[0], fit_card(list(columns)))
    )
    peer_auc = json.loads(timings["optbinning"][0].output)["auc"]
    check_agreement("the AUC", without_selection, peer_auc, 0.01)
    print_comparison("Scorecard fit, 700,000 rows", timings)
    print(f"    train AUC {with_selection:.3f}, or {without_selection:.3f} with every predictor kept; ", end="")
    print(f"optbinning {peer_auc:.3f}")
    ebm = json.loads(_time_peer_fit("ebm", file).output)
    outcome = "finished in" if ebm["is_finished"] else "was stopped after"
    print(f"    the EBM, on one core, {outcome} {ebm['seconds']:.0f} s")


def write_stored_scores(data_directory: Path) -> Path:
    file = data_directory / "scores.parquet"
    if not file.exists():
        book = pa.concat_tables(BookSpec(10_000_000, 6, has_bureau_score=True).generate_chunks())
        scores = (1 / (1 + np.exp((book["bureau"].to_numpy() - 600) / 40))).round(6)
        pyarrow.parquet.write_table(
            book.select(["loan_id", "part", "bad", "amount"]).append_column("pd", [scores]), file
        )
    return file


def benchmark_views(data_directory: Path, temp_directory: Path) -> None:
    file, directory = write_stored_scores(data_directory), create_directory(temp_directory)
    time_cutline("run", file, *COLUMN_FLAGS, *STORED_SCORE_FLAGS, directory=directory)
    sides = {
        "Cutline": partial(time_cutline, "build", directory=directory),
        "the script": partial(time_peer, BENCHMARK_DIRECTORY / "peer_views.py", file),
    }
    timings = alternate_sides(sides, 3)
    actual = connect(directory).view("model_comparison").iloc[0]
    expected = json.loads(timings["the script"][0].output)["validation"]
    for metric in ("auc", "auc_se", "ks", "profit_per_1000"):
        check_agreement(metric, actual[metric], expected[metric], 1e-9)
    print_comparison("All views from 10M stored scores (`cutline build`)", timings)

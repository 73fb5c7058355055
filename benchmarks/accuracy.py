"""Validation AUC of Cutline's scorecard and boosting beside their peers', on the same splits of real files.

CUTLINE_PEER_PYTHON=PYTHON CUTLINE_DATA=DIRECTORY python benchmarks/accuracy.py
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cutline.settings.recipes import BoostingRecipe, ScorecardRecipe, Select
from cutline.training.logistic import selection
from cutline.training.logistic.design import Design
from cutline.training.predictors import Array, build_sample, encode_columns
from cutline.training.trainer import Trainer
from measure import time_peer

VALIDATION_SHARE = 0.3
RECIPES = {
    "Scorecard": ScorecardRecipe(name="card", kind="scorecard"),
    "Scorecard, WoE": ScorecardRecipe(name="card", kind="scorecard", fit="woe"),
    "Scorecard, 4": ScorecardRecipe(name="card", kind="scorecard", select=Select(predictors=4)),
    "Boosting": BoostingRecipe(name="boosting", kind="boosting"),
}
COLUMNS = ["Scorecard", "EBM", "optbinning", "Scorecard, WoE", "Scorecard, 4", "optbinning, 4", "Boosting", "LightGBM"]


def load_datasets(directory: Path) -> Iterator[tuple[str, pd.DataFrame, Array]]:
    """Yield each file's name, predictors and outcomes."""

    def split_target(name: str, loans: pd.DataFrame, target: str, bad: object) -> tuple[str, pd.DataFrame, Array]:
        return name, loans.drop(columns=target), (loans[target] == bad).to_numpy(dtype=int)

    german = pd.read_csv(directory / "german.data", sep=" ", names=[f"column{i}" for i in range(1, 22)])
    yield split_target("german", german, "column21", 2)
    yield split_target("thomas", pd.read_csv(directory / "thomas.csv", sep=";"), "BAD", 1)
    auto = pd.read_csv(directory / "auto_loans.csv").drop(columns=["app_id", "weight"])
    yield split_target("auto_loans", auto, "bad", 1)
    yield split_target("hmeq", pd.read_csv(directory / "hmeq.csv"), "BAD", 1)
    halves = [pd.read_csv(directory / f"datacamp_{half}.csv", index_col=0) for half in ("train", "test")]
    yield split_target("datacamp", pd.concat(halves, ignore_index=True), "loan_status", 1)
    taiwan = pd.read_csv(directory / "taiwan.csv", header=1).drop(columns="ID")
    yield split_target("taiwan", taiwan, "default payment next month", 1)
    club = pd.read_csv(directory / "lending_club_2007.csv")
    club["revol_util"] = club["revol_util"].str.rstrip("%").astype(float)
    yield split_target("lending_club_2007", club, "loan_status", "Charged Off")


def predict_cutline(loans: pd.DataFrame, is_bad: Array, is_train: Array) -> dict[str, Array]:
    """Return the pds of every loan under each recipe."""
    table, draw = pa.Table.from_pandas(loans, preserve_index=False), np.random.default_rng(0).random(is_train.sum())
    sample = build_sample(table.filter(is_train), is_bad[is_train], np.ones(len(draw)), draw)
    columns, trainer = encode_columns(sample.predictors.values(), table), Trainer(sample, seed=1)
    return {name: trainer.fit_model(recipe, list(loans)).model.predict(columns)[0] for name, recipe in RECIPES.items()}


def run_peers(directory: Path, loans: pd.DataFrame, is_bad: Array, train_masks: list[Array]) -> dict[str, Array]:
    """Return the results of peer_accuracy.py, which runs unless `directory` has them already."""
    if not (directory / "results.npz").exists():
        directory.mkdir(parents=True, exist_ok=True)
        loans.to_parquet(directory / "loans.parquet")
        np.savez(directory / "splits.npz", is_bad=is_bad, is_train=train_masks)
        time_peer("peer_accuracy.py", directory.absolute())
    return dict(np.load(directory / "results.npz"))


def predict_from_woe(woe: pd.DataFrame, is_bad: Array, is_train: Array) -> dict[str, Array]:
    """Return the pds with all predictors, and with the four that backward selection keeps."""
    train, outcomes = woe[is_train], is_bad[is_train]
    design = Design({name: [train[name].to_numpy()] for name in train}, outcomes.astype(float), np.ones(len(train)))
    four_predictors, _ = selection.BackwardSelection(design).select_fit(Select(predictors=4), "optbinning")
    return {
        model: LogisticRegression(max_iter=1000).fit(train[names], outcomes).predict_proba(woe[names])[:, 1]
        for model, names in (("optbinning", list(woe)), ("optbinning, 4", list(four_predictors.names)))
    }


def compute_mean_aucs(directory: Path, loans: pd.DataFrame, is_bad: Array, split_count: int) -> Array:
    seeds = range(1, split_count + 1)
    train_masks = [np.random.default_rng(seed).random(len(loans)) >= VALIDATION_SHARE for seed in seeds]
    peers, aucs = run_peers(directory, loans, is_bad, train_masks), []
    for index, is_train in enumerate(train_masks):
        pds = predict_cutline(loans, is_bad, is_train)
        pds |= predict_from_woe(pd.DataFrame(peers["woe"][index], columns=loans.columns), is_bad, is_train)
        pds |= {"EBM": peers["ebm"][index], "LightGBM": peers["lightgbm"][index]}
        aucs.append([roc_auc_score(is_bad[~is_train], pds[name][~is_train]) for name in COLUMNS])
    return np.mean(aucs, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5, help="random 70/30 splits of each file")
    parser.add_argument("--peer-results", type=Path, help="a directory in which to keep and reuse the peers' results")
    arguments = parser.parse_args()
    if "CUTLINE_DATA" not in os.environ:
        parser.error("set CUTLINE_DATA to the directory of real credit files")

    def print_row(name: str, aucs: Array) -> None:
        print(f"| {name} | " + " | ".join(f"{auc:.4f}" for auc in aucs) + " |", flush=True)

    print(f"| File | {' | '.join(COLUMNS)} |\n" + "|---" * (len(COLUMNS) + 1) + "|")
    table = []
    with tempfile.TemporaryDirectory() as temp_directory:
        for name, loans, is_bad in load_datasets(Path(os.environ["CUTLINE_DATA"])):
            directory = Path(arguments.peer_results or temp_directory, f"{name}-{arguments.splits}")
            table.append(compute_mean_aucs(directory, loans, is_bad, arguments.splits))
            print_row(name, table[-1])
    print_row("Mean", np.mean(table, axis=0))


if __name__ == "__main__":
    main()

"""The peers' side of accuracy.py. It runs in the peers' environment.

Usage: peer_accuracy.py DIRECTORY. Reads loans.parquet and splits.npz. Writes results.npz, which has, by split and row,
optbinning's WoE of each column, and the pds of the EBM and of LightGBM.
"""

import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from optbinning import BinningProcess

LIGHTGBM_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 15,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 5,
    "num_threads": 1,
    "verbose": -1,
}


def compute_woe(loans: pd.DataFrame, is_bad: np.ndarray, is_train: np.ndarray) -> np.ndarray:
    categorical = list(loans.select_dtypes(exclude="number"))
    loans = loans.astype(dict.fromkeys(categorical, object))
    process = BinningProcess(list(loans), categorical_variables=categorical).fit(loans[is_train], is_bad[is_train])
    return process.transform(loans, metric_missing="empirical").to_numpy(dtype=float)


def predict_ebm(loans: pd.DataFrame, is_bad: np.ndarray, is_train: np.ndarray) -> np.ndarray:
    model = ExplainableBoostingClassifier(interactions=0)
    return model.fit(loans[is_train], is_bad[is_train]).predict_proba(loans)[:, 1]


def predict_lightgbm(loans: pd.DataFrame, is_bad: np.ndarray, is_train: np.ndarray) -> np.ndarray:
    """The number of rounds is chosen by three folds."""
    loans = loans.astype(dict.fromkeys(loans.select_dtypes(exclude="number"), "category"))
    train = lightgbm.Dataset(loans[is_train], is_bad[is_train], free_raw_data=False)
    losses = lightgbm.cv(
        LIGHTGBM_PARAMETERS, train, 2000, nfold=3, callbacks=[lightgbm.early_stopping(50, verbose=False)]
    )
    return lightgbm.train(LIGHTGBM_PARAMETERS, train, len(losses["valid binary_logloss-mean"])).predict(loans)


def main() -> None:
    directory = Path(sys.argv[1])
    loans, splits = pd.read_parquet(directory / "loans.parquet"), np.load(directory / "splits.npz")
    functions = {"woe": compute_woe, "ebm": predict_ebm, "lightgbm": predict_lightgbm}
    results = {
        name: [function(loans, splits["is_bad"], is_train) for is_train in splits["is_train"]]
        for name, function in functions.items()
    }
    np.savez(directory / "results.npz", **results)


if __name__ == "__main__":
    main()

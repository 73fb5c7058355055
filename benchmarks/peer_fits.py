"""Times one fit by a peer library, excluding start-up and reading.

Usage: peer_fits.py FILE.parquet LIBRARY, where the file holds the predictors and `bad`. Prints JSON.
LIBRARY is optbinning or ebm for a scorecard, or a fitter of peer.py for backward selection.
"""

import json
import os
import sys
import threading
import time
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import peer

EBM_TIMEOUT = 20


def time_selection(frame: pd.DataFrame, bad: np.ndarray, fitter: peer.Fitter) -> dict[str, Any]:
    fitter(np.ones((2, 1)), np.array([0, 1]), np.zeros(1))  # imports the library before the timer starts
    start = time.perf_counter()
    x, predictors = peer.build_design(frame, np.ones(len(frame), dtype=bool))
    steps = [set(predictors[used]) for used, _, _ in peer.select_backward(x, bad, predictors, fitter)]
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "removed": [(before - after).pop() for before, after in pairwise(steps)]}


def time_scorecard(frame: pd.DataFrame, bad: np.ndarray) -> dict[str, Any]:
    import_module("optbinning")  # before the timer starts
    start = time.perf_counter()
    scorecard = peer.fit_scorecard(frame, bad)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "auc": roc_auc_score(bad, scorecard.predict_proba(frame)[:, 1])}


def time_ebm(frame: pd.DataFrame, bad: np.ndarray) -> dict[str, Any]:
    """Exit after EBM_TIMEOUT, which is then a lower bound."""
    from interpret.glassbox import ExplainableBoostingClassifier

    def exit_unfinished() -> None:
        print(json.dumps({"seconds": EBM_TIMEOUT, "is_finished": False}), flush=True)
        os._exit(0)

    timer, start = threading.Timer(EBM_TIMEOUT, exit_unfinished), time.perf_counter()
    timer.start()
    ExplainableBoostingClassifier(interactions=0, n_jobs=1).fit(frame, bad)
    timer.cancel()
    return {"seconds": time.perf_counter() - start, "is_finished": True}


if __name__ == "__main__":
    path, library = sys.argv[1:]
    frame = pd.read_parquet(path)
    bad = frame.pop("bad").to_numpy()
    time_card = {"optbinning": time_scorecard, "ebm": time_ebm}.get(library)
    print(json.dumps(time_card(frame, bad) if time_card else time_selection(frame, bad, peer.FITTERS[library])))

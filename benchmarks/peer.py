"""Cutline's main job as a script, with pandas and a choice of fitter.

Usage: peer.py FILE TARGET AMOUNT FITTER [scorecard]. The file has a `loan_id` and a `part` column. Prints JSON.
It runs on the peers' Python 3.12, so each fitter imports its library inside the function.
"""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit

# From a design with a constant first, the outcome and a starting point: the estimates and their covariance.
Fitter = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def compute_covariance(x: np.ndarray, beta: np.ndarray) -> np.ndarray:
    p = expit(x @ beta)
    scaled = x * np.sqrt(p * (1 - p))[:, None]
    return np.linalg.inv(scaled.T @ scaled)


def fit_scikit_learn(x: np.ndarray, y: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(alpha=0.0, solver="newton-cholesky", fit_intercept=False, warm_start=True, tol=1e-6)
    model.coef_ = start[None, :]
    beta = model.fit(x, y).coef_[0]
    return beta, compute_covariance(x, beta)


def fit_statsmodels(x: np.ndarray, y: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from statsmodels.discrete.discrete_model import Logit

    fit = Logit(y, x, check_rank=False).fit(start_params=start, disp=0, tol=1e-6)
    return fit.params, fit.cov_params()


def fit_glum(x: np.ndarray, y: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(family="binomial", fit_intercept=False, start_params=start, gradient_tol=1e-6)
    beta = model.fit(x, y).coef_
    return beta, compute_covariance(x, beta)


FITTERS: dict[str, Fitter] = {"scikit-learn": fit_scikit_learn, "statsmodels": fit_statsmodels, "glum": fit_glum}


def build_design(frame: pd.DataFrame, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A standardised design, and the predictor behind each of its columns."""
    columns, term_predictors = [np.ones(len(frame))], ["intercept"]
    for name, values in frame.items():
        if values.dtype.kind in "if":
            terms = [values]
            if values.hasnans:
                terms = [values.fillna(values[train].quantile(0.5, interpolation="lower")), values.isna()]
        else:
            terms = [flags for _, flags in pd.get_dummies(values.fillna("missing"), drop_first=True).items()]
        arrays = [term.to_numpy(float) for term in terms]
        columns += [(array - array.mean()) / array.std() for array in arrays]
        term_predictors += [name] * len(terms)
    return np.array(columns).T, np.array(term_predictors)


def select_backward(
    x: np.ndarray, y: np.ndarray, term_predictors: np.ndarray, fit: Fitter
) -> Iterator[tuple[Any, Any, float]]:
    """At each size down to four: the columns in use, their estimates, and the largest p-value."""
    used, beta = np.arange(len(term_predictors)), np.zeros(len(term_predictors))
    while True:
        beta, cov = fit(x[:, used], y, beta)
        tests = {}
        for name in dict.fromkeys(term_predictors[used][1:]):
            is_own_term = term_predictors[used] == name
            chi2 = beta[is_own_term] @ np.linalg.solve(cov[np.ix_(is_own_term, is_own_term)], beta[is_own_term])
            tests[name] = (chdtrc(is_own_term.sum(), chi2), -chi2)
        weakest = max(tests, key=tests.__getitem__)
        yield used, beta, tests[weakest][0]
        if len(tests) <= 4:
            return
        is_kept = term_predictors[used] != weakest
        used, beta = used[is_kept], beta[is_kept]


def evaluate_scores(pd_: np.ndarray, bad: np.ndarray, amount: np.ndarray, cluster: np.ndarray | None) -> dict[str, Any]:
    """AUC, KS, gains, strategy, and profit by confusion category and cluster."""
    from sklearn.metrics import auc, roc_curve

    fpr, tpr, _ = roc_curve(bad, pd_)
    book = pd.DataFrame({"pd": pd_, "bad": bad, "earns": np.where(bad, -amount, 0.3 * amount)})
    gains = book.groupby(pd.qcut(-book.pd, 10, labels=False, duplicates="drop")).bad.agg(["size", "sum", "mean"])
    gains["capture"] = gains["sum"].cumsum() / gains["sum"].sum()
    bands = book.groupby(pd.qcut(book.pd, 20, labels=False, duplicates="drop"))
    strategy = bands.agg(accounts=("bad", "size"), bads=("bad", "sum"), profit=("earns", "sum")).cumsum()
    accepted = book.pd <= 0.3 / 1.3
    book["profit"] = book.earns * accepted
    confusion = book.groupby([accepted, "bad"]).profit.agg(["size", "sum"])
    tables = [gains, strategy, confusion]
    if cluster is not None:
        tables.append(book.groupby([cluster, accepted, "bad"]).profit.agg(["size", "sum"]))
    metrics = {"auc": auc(fpr, tpr), "ks": np.max(tpr - fpr), "profit_per_1000": 1000 * book.profit.mean()}
    return metrics | {"tables": [table.to_numpy().tolist() for table in tables]}


def fit_scorecard(frame: pd.DataFrame, bad: np.ndarray) -> Any:
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    return Scorecard(BinningProcess(list(frame.columns)), LogisticRegression(solver="newton-cholesky")).fit(frame, bad)


def run_peer(path: str, target: str, amount: str, fitter: str, *extra_models: str) -> None:
    from sklearn.cluster import KMeans

    frame = pd.read_csv(path, engine="pyarrow").drop(columns="loan_id")
    train = (frame.pop("part") == "train").to_numpy()
    bad, amounts = frame.pop(target).to_numpy(), frame[amount].to_numpy()
    x, term_predictors = build_design(frame, train)
    steps = list(select_backward(x[train], bad[train], term_predictors, FITTERS[fitter]))
    models = {"logistic": next((step for step in steps if step[2] < 0.05), steps[-1]), "four": steps[-1]}

    last = frame[list(dict.fromkeys(term_predictors[steps[-1][0]][1:]))].select_dtypes("number")
    low, high = last[train].quantile(0.01), last[train].quantile(0.99)
    scaled = ((last.fillna(last[train].median()) - low) / (high - low)).clip(0, 1).to_numpy()
    cluster = KMeans(3, random_state=1).fit(scaled[train]).predict(scaled)

    scored = {name: (term_predictors[used][1:], expit(x[:, used] @ beta)) for name, (used, beta, _) in models.items()}
    if "scorecard" in extra_models:
        scored["scorecard"] = frame.columns, fit_scorecard(frame[train], bad[train]).predict_proba(frame)[:, 1]

    results = {}
    for name, (predictors, pd_) in scored.items():
        results[name] = {"predictors": sorted(set(predictors))} | {
            split: evaluate_scores(pd_[rows], bad[rows], amounts[rows], cluster[rows])
            for split, rows in (("train", train), ("validation", ~train))
        }
    print(json.dumps(results))


if __name__ == "__main__":
    run_peer(*sys.argv[1:])

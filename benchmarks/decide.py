"""Applications decided by Cutline's scorecard and scored by optbinning's: a million from a CSV file, and one at a time.

Both models are already fitted, on the same loans and predictors. Cutline also gives reasons and flags and, for a file,
measures drift, records the batch and rewrites the report.
"""

import shutil
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.csv

import cutline
import measure
from cutline.dataset.portfolio import generate_applications, generate_loans

APPLICATIONS = 1_000_000
PEER_FIT = """
import sys, pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression
loans, names = pd.read_csv("loans.csv"), sys.argv[1:]
scale = {"pdo": 20, "odds": 50, "scorecard_points": 600}
card = Scorecard(BinningProcess(names), LogisticRegression(), scaling_method="pdo_odds", scaling_method_params=scale)
card.fit(loans[names], loans.status == "Charged Off", metric_missing="empirical").save("peer.pickle")
"""
PEER_SCORE = """
import sys, pandas as pd
from optbinning import Scorecard
applicants = pd.read_csv("applications.csv", engine=sys.argv[1])
applicants["score"] = Scorecard.load("peer.pickle").score(applicants)
for path in sys.argv[2:]:
    applicants[["loan_id", "score"]].to_csv(path, index=False)
"""
PEER_SCORE_ONE = """
import statistics, time, pandas as pd
from optbinning import Scorecard
card, applicants, times = Scorecard.load("peer.pickle"), pd.read_csv("applications.csv"), []
for index in range(len(applicants)):
    applicant = applicants[index : index + 1]
    start = time.perf_counter()
    card.score(applicant)
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""
PEERS = {
    "optbinning, scores left in memory": ["c"],
    "optbinning, scores saved": ["c", "scores.csv"],
    "optbinning with the pyarrow reader, scores left in memory": ["pyarrow"],
}


def write_inputs(directory: Path, application_count: int = APPLICATIONS) -> None:
    applications = generate_applications("2026-01", application_count).drop_columns("status")
    pyarrow.csv.write_csv(generate_loans(), directory / "loans.csv")
    pyarrow.csv.write_csv(applications, directory / "applications.csv")


def _fit_both_cards(temp_directory: Path) -> tuple[cutline.Warehouse, list[str]]:
    settings = {"target": "status", "bad": "Charged Off", "id": "loan_id", "amount": "amount", "models": "scorecard"}
    settings |= {"gain": "0.3 * amount", "loss": "amount"}
    warehouse = cutline.run(temp_directory / "loans.csv", folder=temp_directory, **settings)
    names = cutline.promote(folder=temp_directory).promotion["predictor_names"].split(", ")
    measure.time_peer("-c", PEER_FIT, *names, directory=temp_directory)
    return warehouse, names


def benchmark_applicant(data_directory: Path, temp_directory: Path) -> None:
    write_inputs(temp_directory, 200)
    warehouse, names = _fit_both_cards(temp_directory)
    applicants = pd.read_csv(temp_directory / "applications.csv")

    def time_decisions() -> measure.Timing:
        calls = (partial(warehouse.decide, applicants[index : index + 1]) for index in range(len(applicants)))
        return measure.get_median([measure.time_call(call)[0] for call in calls])

    def time_peer_scores() -> measure.Timing:
        output = measure.time_peer("-c", PEER_SCORE_ONE, directory=temp_directory).output
        return measure.Timing(float(output.splitlines()[-1]))

    timings = measure.alternate_sides({"Cutline": time_decisions, "optbinning": time_peer_scores}, 3)
    measure.print_comparison(f"One applicant, warm, a scorecard of {len(names)} predictors", timings)


def benchmark_decide(data_directory: Path, temp_directory: Path) -> None:
    write_inputs(temp_directory)
    warehouse, names = _fit_both_cards(temp_directory)
    promoted = shutil.copy(warehouse.path, temp_directory / "promoted.duckdb")

    def time_score() -> measure.Timing:
        shutil.copy(promoted, warehouse.path)
        return measure.time_cutline("score", "applications.csv", "--batch", "benchmark", directory=temp_directory)

    time_peer = partial(measure.time_peer, "-c", PEER_SCORE, directory=temp_directory)
    peers = {name: partial(time_peer, *arguments) for name, arguments in PEERS.items()}
    timings = measure.alternate_sides({"Cutline": time_score} | peers, 5)
    scores = warehouse.query("select account_id, score from decisions").set_index("account_id").score
    peer_scores = pd.read_csv(temp_directory / "scores.csv", index_col="loan_id").score
    measure.check_agreement("the number of applications", len(scores), len(peer_scores))
    # Each side chooses its own bins, so the scores can only be alike.
    measure.check_agreement("the correlation of the scores", scores.corr(peer_scores), 1.0, 0.03)
    measure.print_comparison(f"1M applications, a scorecard of {len(names)} predictors", timings)

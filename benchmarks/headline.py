"""The headline's bias, and its interval's coverage, on simulated books whose true profit is known.

python benchmarks/headline.py --books 200 --loans 2000
"""

import argparse
import json
import tempfile

import numpy as np
import pandas as pd
import pyarrow as pa

import cutline
from cutline.training.loading import load_model
from cutline.training.predictors import encode_columns

GAIN, PREDICTOR_COUNT, POPULATION_SIZE = 0.3, 12, 100_000


def generate_loans(book_seed: int, sample_seed: int, loan_count: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return loans and their true pds. Each `book_seed` has its own slopes, a curve and an interaction."""
    truth, rng = np.random.default_rng([book_seed, 0]), np.random.default_rng([book_seed, sample_seed])
    slopes = truth.uniform(0.35, 0.7) * 0.75 ** np.arange(PREDICTOR_COUNT) * truth.choice([-1, 1], PREDICTOR_COUNT)
    curve, interaction = truth.uniform(0, 0.25, 2)
    x = 0.4 * rng.normal(size=loan_count) + 0.92 * rng.normal(size=(PREDICTOR_COUNT, loan_count))
    true_pd = 1 / (1 + np.exp(1.7 - slopes @ x - curve * (x[1] ** 2 - 1) - interaction * x[0] * x[2]))
    loans = pd.DataFrame({f"x{index + 1}": values.round(3) for index, values in enumerate(x)})
    loans["amount"] = rng.lognormal(8.5, 0.5, loan_count).round(-2)
    return loans.assign(bad=(rng.random(loan_count) < true_pd).astype(int)), true_pd


def measure_book(seed: int, loan_count: int, folds: int | None) -> dict[str, float]:
    """Return the headline, and the true profit of the champion and of the model that validation would choose."""
    loans = generate_loans(seed, 1, loan_count)[0]
    settings = {"target": "bad", "amount": "amount", "exclude": "amount", "gain": f"{GAIN} * amount", "loss": "amount"}
    with tempfile.TemporaryDirectory() as directory:
        warehouse = cutline.run(loans, folder=directory, bad=1, clusters=0, folds=folds, **settings)
        headline, models = warehouse["headline"].iloc[0], warehouse["model_comparison"]
        definitions = dict(warehouse.query("select model, definition from raw.models where not is_hidden").values)
    population, true_pd = generate_loans(seed, 2, POPULATION_SIZE)
    expected_profit = population.amount * (GAIN * (1 - true_pd) - true_pd)

    def compute_true_profit(name: str) -> float:
        model = load_model(json.loads(definitions[name]))
        pds = model.predict(encode_columns(model.predictors, pa.Table.from_pandas(population)))[0]
        return 1000 * (expected_profit * (pds <= GAIN / (1 + GAIN))).mean()

    near_best = models[models.gap_to_best_per_1000 <= models.gap_se + 1e-8]
    rival = near_best.sort_values("predictor_count", kind="stable").iloc[0]
    truth = compute_true_profit(headline.model)
    return {
        "headline": headline.profit_per_1000,
        "truth": truth,
        "is_below": truth < headline.profit_ci_lower,
        "is_above": truth > headline.profit_ci_upper,
        "rival_headline": rival.profit_per_1000,
        "rival_truth": truth if rival.model == headline.model else compute_true_profit(rival.model),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=200)
    parser.add_argument("--loans", type=int, default=2000)
    parser.add_argument("--folds", type=int)
    arguments = parser.parse_args()
    books = pd.DataFrame(measure_book(seed, arguments.loans, arguments.folds) for seed in range(arguments.books))

    def format_gap(left: str, right: str) -> str:
        gaps = (books[left] - books[right]) / books[right].mean()
        return f"{gaps.mean():+.1%} (standard error {gaps.sem():.1%})"

    print(f"{arguments.books} books of {arguments.loans:,} loans")
    print(f"Headline against the champion's true profit: {format_gap('headline', 'truth')}")
    print(
        f"The truth is below the 95% interval in {books.is_below.sum()} books, and above it in {books.is_above.sum()}"
    )
    if not arguments.folds:
        print(f"The same headline, had validation chosen the champion: {format_gap('rival_headline', 'rival_truth')}")
        print(f"The champion's true profit against that model's: {format_gap('truth', 'rival_truth')}")


if __name__ == "__main__":
    main()

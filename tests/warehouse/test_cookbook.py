"""Each query in docs/cookbook.md, compared with pandas on the demo's input file and scores."""

import re
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from pytest import approx

import cutline

PAGE = (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8")
QUERIES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))
BREAK_EVEN = 0.3 / 1.3


@pytest.fixture(scope="module")
def loans(demo_directory):
    """Return the validation loans with the champion's pd and the profit if accepted."""
    scores = cutline.query(
        "select account_id, pd from scores join headline using (model, split)", folder=demo_directory
    )
    loans = pd.read_csv(demo_directory / "demo_loans.csv").merge(scores, left_on="loan_id", right_on="account_id")
    loans["is_bad"] = loans.status == "Charged Off"
    loans["earns"] = loans.received - loans.amount
    loans["at_break_even"] = loans.earns * (loans.pd <= BREAK_EVEN)
    return loans


@pytest.fixture
def run_cookbook_query(demo_directory):
    def run_cookbook_query(title_fragment, directory=demo_directory):
        (sql,) = (sql for question, sql in QUERIES.items() if title_fragment in question)
        return cutline.query(sql, folder=directory)

    return run_cookbook_query


def test_every_question_has_a_query_and_a_test():
    tested_fragments = re.findall(r'run_cookbook_query\("([^"]+)"', Path(__file__).read_text("utf-8"))
    assert len(QUERIES) == PAGE.count("\n## ") == PAGE.count("```sql")
    assert all(any(title_fragment in question for title_fragment in tested_fragments) for question in QUERIES)


def test_max_accept_rate_query_respects_bad_rate_limit(run_cookbook_query, loans):
    cumulative_counts = loans.groupby("pd").is_bad.agg(["sum", "size"]).cumsum()
    max_accept_rate = cumulative_counts["size"][
        cumulative_counts["sum"] / cumulative_counts["size"] <= 0.08
    ].max() / len(loans)
    actual = run_cookbook_query("at most 8%").iloc[0]
    assert actual.accept_rate == approx(max_accept_rate, abs=0.005)
    assert loans.is_bad[loans.pd <= actual.cutoff].mean() == approx(actual.bad_rate)
    assert actual.bad_rate <= 0.08


def test_cutoff_query_matches_pandas(run_cookbook_query, loans):
    accepted = loans.pd <= 0.15
    assert list(run_cookbook_query("cut-off of 0.15").iloc[0]) == approx(
        [accepted.mean(), 1000 * (loans.earns * accepted).mean()]
    )


def test_margin_query_matches_pandas(run_cookbook_query, loans):
    expected = [
        1000 * ((margin * loans.amount).mask(loans.is_bad, -loans.amount) * (loans.pd <= margin / (1 + margin))).mean()
        for margin in (0.1, 0.2, 0.3)
    ]
    assert list(run_cookbook_query("margin").profit_per_1000) == approx(expected)


def test_growth_steps_sum_to_accept_all_profit(run_cookbook_query, loans):
    steps = run_cookbook_query("growth").step_per_1000
    assert steps.sum() == approx(1000 * loans.earns.mean())
    assert steps.iloc[0] > 0 > steps.iloc[-1]


def test_best_segment_query_returns_most_profitable_segment(run_cookbook_query, loans):
    profits = 1000 * loans.groupby("region").at_break_even.mean()
    best = run_cookbook_query("Which segment").set_index("segmentation").loc["region"]
    assert (best.segment, best.profit_per_1000) == (profits.idxmax(), approx(profits.max()))


def test_channel_profit_query_matches_pandas(run_cookbook_query, loans):
    profits = 1000 * loans.groupby("channel").at_break_even.mean()
    assert dict(run_cookbook_query("Which channel").to_numpy()) == approx(profits.to_dict())


def test_misclassification_cost_query_matches_pandas(run_cookbook_query, loans):
    accepted_bads = loans[loans.is_bad & (loans.pd <= BREAK_EVEN)]
    assert list(run_cookbook_query("mistakes").iloc[0])[1:] == approx([len(accepted_bads), accepted_bads.earns.sum()])


def test_model_comparison_query_uses_equal_accept_rates(run_cookbook_query, loans):
    actual = run_cookbook_query("bureau score")
    assert actual.model[1] == "bureau"
    assert actual.bad_rate[0] == approx(loans.is_bad[loans.pd <= loans.pd.quantile(0.7)].mean(), abs=0.001)


def test_top_quintile_capture_rate_matches_pandas(run_cookbook_query, loans):
    share = loans.is_bad[loans.pd > loans.pd.quantile(0.8)].sum() / loans.is_bad.sum()
    assert run_cookbook_query("riskiest fifth").capture_rate[0] == approx(share, abs=0.003)


def test_monthly_query_matches_pandas(run_cookbook_query, loans):
    expected = loans.groupby(loans.issued_on.str[:7])[["pd", "is_bad"]].mean()
    assert run_cookbook_query("each month").set_index("month").to_numpy() == approx(expected.to_numpy())


def test_month_over_month_query_compares_last_run_of_each_month(run_cookbook_query, demo_directory, tmp_path):
    with duckdb.connect(shutil.copy(demo_directory / "warehouse.duckdb", tmp_path)) as connection:
        connection.execute(
            "delete from history.runs; insert into history.runs (run_id, finished_at, auc, profit_per_1000) values "
            "(1, '2025-05-01', 0.9, 900), (2, '2025-05-31', 0.8, 500), (3, '2025-06-30', 0.75, 540)"
        )
    latest = run_cookbook_query("compare with last", tmp_path).iloc[0]
    assert (latest.month, latest.auc_change, latest.profit_change_per_1000) == ("2025-06", approx(-0.05), 40)

"""Label a ledger of 20M rows, with its vintages and roll rates, in Cutline and in tuned pandas.

python benchmarks/ledger.py [--rows N] [--shuffled]

Each side runs in its own process, from the files to the three results, and the results must agree.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import numpy as np

from measure import Timing, alternate_sides, check_agreement, print_comparison, time_python

MONTHS_PER_LOAN, DAYS_PAST_DUE, WITHIN_MONTHS = 20, 90, 12
GENERATE_SQL = """
create table loans as
select number, printf('L%08d', number) as loan_id, (date '2020-01-01' + to_months(number % 48))::date as opened
from (select range::integer as number from range({loan_count}));

create table ledger as
select
    loan_id,
    last_day(opened + to_months(age)) as as_of,
    (case when hash(number, age // 4) % 25 = 0 then 30 * (age % 4) + hash(number) % 29 else 0 end)::integer as dpd
from loans, (select range::integer as age from range(33))
where as_of < date '2024-01-01' and age < 33 - hash(number, 1) % 12 and hash(number, age, 2) % 50 > 0
order by {order}
limit {row_count};

copy (select loan_id, opened from loans) to 'loans.parquet';
copy ledger to 'ledger.parquet';
copy ledger to 'ledger.csv';
"""


def read_clocks() -> np.ndarray:
    """Return the elapsed seconds, and the CPU seconds of all threads."""
    return np.array([time.perf_counter(), time.process_time()])


def run_cutline(ledger_path: Path) -> tuple[np.ndarray, list[float]]:
    """Time the steps that `repayments` and `bad_when` add to `cutline run`, on a warehouse file."""
    from cutline.common.templates import render_query
    from cutline.dataset.repayments import load_repayments
    from cutline.engines.duckdb import DuckDBEngine
    from cutline.ingest.schema import ColumnRoles
    from cutline.runner.project import SqlProject
    from cutline.runner.templates import Renderer
    from cutline.settings.schema import Settings

    repayments = {"data": ledger_path.name, "month": "as_of", "days_past_due": "dpd"}
    bad_when = {"days_past_due": DAYS_PAST_DUE, "within_months": WITHIN_MONTHS}
    settings = Settings.model_validate(
        {"id": "loan_id", "date": "opened", "repayments": repayments, "bad_when": bad_when}
    )
    with tempfile.TemporaryDirectory() as directory, duckdb.connect(Path(directory, "warehouse.duckdb")) as connection:
        engine, project = DuckDBEngine(connection.execute("create schema raw")), SqlProject({})
        renderer, roles = Renderer(project, {"has_ledger": True}), ColumnRoles(text=["loan_id"], dates=["opened"])
        loaded = engine.load_book("raw.input", [ledger_path.with_name("loans.parquet")], settings, roles)

        start = read_clocks()
        load_repayments(connection, ledger_path, settings, loaded.schema)
        is_bad = render_query("ledger/outcome", table="loans", within_months=WITHIN_MONTHS)
        engine.create_relation(
            "raw.book", f"select row_id, 1e0 as weight, {is_bad} as is_bad from raw.ledger_loans loans"
        )
        for name in ("vintages", "roll_rates"):
            engine.create_relation(name, renderer.compile_file(project.models[name]).sql)
        seconds = read_clocks() - start

        [labels] = connection.sql("select count(is_bad), sum(is_bad::integer) from raw.book").fetchall()
        [vintages] = connection.sql("select count(*), sum(accounts), sum(bads) from vintages").fetchall()
        return seconds, [
            *labels,
            *vintages,
            *(row[0] for row in connection.sql("select accounts from roll_rates").fetchall()),
        ]


def run_pandas(ledger_path: Path) -> tuple[np.ndarray, list[float]]:
    """Arrow's threaded readers, integer codes for the ids, one sort of one integer key, and no Python loop."""
    import pandas as pd

    def count_months(dates: pd.Series) -> pd.Series:
        return (dates.dt.year * 12 + dates.dt.month).astype("int32")

    loans = pd.read_parquet(ledger_path.with_name("loans.parquet"), dtype_backend="pyarrow")
    start = read_clocks()
    read_file = pd.read_csv if ledger_path.suffix == ".csv" else pd.read_parquet
    ledger = read_file(ledger_path, engine="pyarrow", dtype_backend="pyarrow")
    codes, ids = pd.factorize(ledger.loan_id)
    rows = pd.DataFrame({"loan": codes, "month": count_months(ledger.as_of), "dpd": ledger.dpd.astype("int16")})
    del ledger, codes
    rows = rows.assign(key=rows.loan * 100_000 + rows.month).sort_values("key", ignore_index=True)
    step = rows.key.diff()
    if ((step == 0) & (rows.dpd != rows.dpd.shift())).any():
        raise SystemExit("An account and month is repeated with different values.")

    vintage = count_months(loans.opened).set_axis(loans.loan_id).reindex(ids).reset_index(drop=True)
    late = rows[rows.dpd >= DAYS_PAST_DUE]
    late = late.assign(month_on_book=late.month - late.loan.map(vintage))
    accounts = pd.DataFrame(
        {"vintage": vintage, "arrears": late[late.month_on_book >= 0].groupby("loan").month_on_book.min()}
    )
    last_month = rows.month.max()
    is_bad = (accounts.arrears <= WITHIN_MONTHS)[last_month - accounts.vintage >= WITHIN_MONTHS]

    opened = accounts.groupby("vintage").size()
    new_bads = accounts.groupby(["vintage", "arrears"]).size().unstack(fill_value=0)
    bads = new_bads.reindex(index=opened.index, columns=range(last_month - vintage.min() + 1), fill_value=0).cumsum(
        axis=1
    )
    vintages = bads.stack().rename_axis(["vintage", "month_on_book"]).reset_index(name="bads")
    vintages = vintages[vintages.vintage + vintages.month_on_book <= last_month]

    state = pd.Series(np.searchsorted([1, 30, 60, 90], rows.dpd, side="right").astype("int8"))
    roll_counts = (5 * state.shift(fill_value=0) + state)[step == 1].value_counts().sort_index()
    seconds = read_clocks() - start
    totals = [len(is_bad), is_bad.sum(), len(vintages), vintages.vintage.map(opened).sum(), vintages.bads.sum()]
    return seconds, [*totals, *roll_counts]


def compare_sides(row_count: int, is_shuffled: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        order = "hash(loan_id, as_of)" if is_shuffled else "as_of, loan_id"
        sql = GENERATE_SQL.format(loan_count=row_count // (MONTHS_PER_LOAN - 1), order=order, row_count=row_count)
        with duckdb.connect() as connection:
            connection.execute(sql.replace(" to '", f" to '{directory}/"))
            [(row_count, loan_count)] = connection.sql(
                "select count(*), count(distinct loan_id) from ledger"
            ).fetchall()
        for name in ("ledger.parquet", "ledger.csv"):
            sides = {side: partial(time_side, side, Path(directory, name)) for side in ("Cutline", "pandas")}
            timings = alternate_sides(sides, repeats=3)
            check_agreement("the totals", timings["Cutline"][0].output, timings["pandas"][0].output)
            print_comparison(f"{name}, {row_count:,} rows of {loan_count:,} loans", timings)


def time_side(side: str, path: Path) -> Timing:
    process = time_python(__file__, "--side", side, "--file", path)
    (seconds, cpu_seconds), totals = json.loads(process.output)
    print(f"    {side}, {path.name}: {seconds:.2f} s, {cpu_seconds:.2f} CPU s", flush=True)
    return Timing(seconds, process.gigabytes, str(totals))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--shuffled", action="store_true", help="Default: by month, as extracts are appended.")
    parser.add_argument("--side", choices=["Cutline", "pandas"], help=argparse.SUPPRESS)
    parser.add_argument("--file", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        seconds, results = (run_cutline if arguments.side == "Cutline" else run_pandas)(arguments.file)
        print(json.dumps([seconds.tolist(), list(map(float, results))]))
    else:
        compare_sides(arguments.rows, arguments.shuffled)

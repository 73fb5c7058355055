"""`repayments` and `bad_when`, against plain pandas."""

import duckdb
import pandas as pd
import pytest

import cutline
from cutline.common.errors import CutlineError
from cutline.dataset.ledger import open_ledger
from cutline.settings.ledger import LedgerLayout
from helpers import ECONOMICS, fetch_row, invoke_cli
from ledgers import (
    compute_roll_rates,
    compute_vintages,
    count_months,
    describe_loans,
    generate_dated_book,
    generate_ledger,
)

BOOK = generate_dated_book()
LEDGER = generate_ledger(BOOK)
LAYOUT = {"month": "as_of", "days_past_due": "dpd"}
SETTINGS = {"id": "loan_id", "date": "opened", "weight": "weight", "models": ["logistic"], "clusters": 0} | ECONOMICS
SETTINGS["bad_when"] = {"days_past_due": 90, "within_months": 12}


def run_ledger(directory, ledger=LEDGER, layout=frozendict(), **settings):
    ledger.to_csv(directory / "monthly.csv", index=False)
    repayments = {"data": "monthly.csv"} | LAYOUT | dict(layout)
    book = BOOK if "target" in settings else BOOK.drop(columns="status")
    return cutline.run(book, folder=directory, repayments=repayments, **SETTINGS | settings)


def assert_matches_pandas(warehouse, book, loans, *, has_labels=True):
    if has_labels:
        labels = warehouse["accounts"].set_index("account_id").is_bad.astype("boolean")
        assert labels.to_dict() == loans.is_bad.reindex(book.loan_id).to_dict()
    vintages = warehouse["vintages"]
    if vintages.vintage.dtype.kind == "M":
        vintages["vintage"] = count_months(vintages.vintage)
    pd.testing.assert_frame_equal(vintages, compute_vintages(loans), check_dtype=False)
    pd.testing.assert_frame_equal(warehouse["roll_rates"], compute_roll_rates(book, LEDGER), check_dtype=False)


def read_histories(source, **layout):
    with (
        duckdb.connect() as connection,
        open_ledger(connection, source, LedgerLayout(**LAYOUT | layout), "loan_id", 90),
    ):
        return connection.execute("from cutline_read.histories order by all").fetchall()


def test_labels_vintages_and_roll_rates_match_pandas(tmp_path):
    warehouse, loans = run_ledger(tmp_path), describe_loans(BOOK, LEDGER)
    assert_matches_pandas(warehouse, BOOK, loans)
    assert (loans.is_bad.isna() & loans.arrears.notna()).any(), "a young loan that is already late"
    assert {11, 12} <= set(loans.age) and {12, 13} <= set(loans.arrears), "both sides of each boundary"
    message = fetch_row(warehouse, "notices", code="ledger_labels").message
    assert f"{loans.is_bad.sum()} loans reached 90 days" in message
    assert f"{loans.is_bad.isna().sum()} are too young to tell, and {len(BOOK) - len(loans)} have no rows" in message


@pytest.mark.slow
def test_numbered_months_open_a_loan_at_its_first_row(tmp_path):
    offset = 2025 * 12 + 7  # so that some numbers are negative
    ledger = LEDGER.assign(as_of=count_months(LEDGER.as_of) - offset).rename(columns={"loan_id": "account"})
    bad_when, where = {"days_past_due": 45, "within_months": 6}, "tenure > 30"
    warehouse = run_ledger(tmp_path, ledger, {"id": "account"}, date=None, bad_when=bad_when, where=where)
    loans = describe_loans(book := BOOK.query(where), LEDGER, **bad_when, has_dates=False)
    assert_matches_pandas(warehouse, book, loans.assign(vintage=loans.vintage - offset))


@pytest.mark.slow
def test_months_on_book_are_counted_from_the_date(tmp_path):
    opened = LEDGER.loan_id.map(BOOK.set_index("loan_id").opened)
    warehouse = run_ledger(tmp_path, LEDGER.assign(as_of=count_months(LEDGER.as_of) - count_months(opened)))
    assert_matches_pandas(warehouse, BOOK, describe_loans(BOOK, LEDGER))


@pytest.mark.slow
def test_ledger_beside_a_target_changes_no_label_and_is_part_of_the_input(tmp_path, monkeypatch):
    settings = {"bad_when": None, "target": "status", "bad": "bad", "if_changed": True}
    warehouse = run_ledger(tmp_path, **settings)
    assert_matches_pandas(warehouse, BOOK, describe_loans(BOOK, LEDGER), has_labels=False)
    assert warehouse["accounts"].is_bad.sum() == (BOOK.status == "bad").sum()
    assert run_ledger(tmp_path, **settings).was_skipped
    assert not run_ledger(tmp_path, LEDGER[1:], **settings).was_skipped
    monkeypatch.chdir(tmp_path)
    assert invoke_cli("build").exit_code == 0
    cutline.promote(force=True)
    with pytest.raises(CutlineError, match=r"monthly\.csv"):
        cutline.score(BOOK, "next", to="monthly.csv")


@pytest.mark.slow
def test_arrears_before_opening_are_ignored_and_a_late_start_is_reported(tmp_path):
    earlier = BOOK.assign(as_of=BOOK.opened - pd.DateOffset(months=1), dpd=120)[LEDGER.columns]
    ledger = pd.concat([LEDGER, earlier]).query("as_of >= '2023-07-01'")
    warehouse = run_ledger(tmp_path, ledger)
    labels = warehouse["accounts"].set_index("account_id").is_bad.astype("boolean").dropna()
    assert labels.to_dict() == describe_loans(BOOK, ledger).is_bad.dropna().to_dict()
    messages = warehouse.query("select message from notices where code = 'ledger_coverage'").message
    assert messages.str.contains("lacks their first months").any() and messages.str.contains("before their date").any()


SMALL = LEDGER[:300]


@pytest.mark.parametrize(
    ("changes", "layout"),
    [
        ({"as_of": SMALL.as_of.dt.strftime("%d/%m/%Y")}, {}),
        ({"as_of": SMALL.as_of.dt.strftime("%Y%m").astype(int)}, {}),
        ({"as_of": SMALL.as_of.dt.strftime("%b-%Y"), "loan_id": " " + SMALL.loan_id}, {}),
        ({"as_of": (SMALL.as_of - pd.Timestamp("1899-12-30")).dt.days}, {"date_epoch": "excel"}),
        ({"dpd": SMALL.dpd.where(SMALL.dpd > 0)}, {"days_past_due": "coalesce(dpd, 0)"}),
        (
            {"dpd": 7, "due": SMALL.as_of - pd.to_timedelta(SMALL.dpd, "D")},
            {"days_past_due": "date_diff('day', due, as_of)"},
        ),
    ],
)
@pytest.mark.slow
def test_formats_give_the_same_histories(tmp_path, changes, layout):
    SMALL.assign(**changes).to_csv(tmp_path / "monthly.csv", index=False)
    assert read_histories(tmp_path / "monthly.csv", **layout) == read_histories(SMALL)


def test_files_of_different_formats_are_one_ledger(tmp_path):
    SMALL[:100].to_parquet(tmp_path / "part1.parquet")
    (tmp_path / "part2.csv").write_text(SMALL[100:].to_csv(index=False) + "Total,,\n")
    assert read_histories(tmp_path / "part*") == read_histories(SMALL)


@pytest.mark.parametrize(
    ("rows", "layout", "message"),
    [
        ("A,2024-01-31,5\nA,2024-01-15,10", {}, 'account "A" has rows with 5 and 10 days past due in month 2024-01'),
        ("7,3,0\n7.0,3,90", {}, 'account "7" has rows with 0 and 90 days past due in month 3'),
        ("A,2024-01-31,5\nB,2024-02-29,", {}, r'`dpd` is not a number in 1 rows.*"B".*coalesce'),
        ("A,2024-01-31,5\nB,,0", {}, r'column "as_of" is not a date or a whole number in 1 rows.*"B"'),
        ("A,1,5\nB,1.5,0", {}, "not a date or a whole number"),
        ("A,2024-01-31,5\n,2024-02-29,0", {}, "the id is empty in 1 rows"),
        ("A,2024-01-31,Late\nB,2024-02-29,Current", {}, "is not a number.*\n.*case status"),
        ("A,01/02/2024,0\nA,01/03/2024,0", {}, "date_order.*inside `repayments`"),
        ("A,2024-01-31,5", {"month": "period"}, "lacks columns that are needed: period"),
        ("".join(f"A,{n},{n}\n" for n in range(99)) + "B,1,90+", {"days_past_due": "coalesce(dpd, 0)"}, r'"90\+"'),
    ],
)
def test_invalid_ledger_is_refused_with_the_row(tmp_path, rows, layout, message):
    (tmp_path / "monthly.csv").write_text(f"loan_id,as_of,dpd\n{rows}\n")
    with pytest.raises(CutlineError, match=message):
        read_histories(tmp_path / "monthly.csv", **layout)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "status"}, "bad_when and target each decide"),
        ({"id": None}, "repayments needs `id`"),
        ({"spark": "local[1]", "lake": "lake"}, "repayments is not supported on Spark"),
        ({"bad_when": {"within_months": 60}}, "models need bads and goods.*month 41 on book"),
        ({"ledger": LEDGER.assign(loan_id=LEDGER.loan_id.str.lower())}, 'No id of monthly.csv, such as "l0-000000"'),
    ],
)
@pytest.mark.slow
def test_invalid_settings_are_refused(tmp_path, settings, message):
    with pytest.raises(CutlineError, match=message):
        run_ledger(tmp_path, **settings)

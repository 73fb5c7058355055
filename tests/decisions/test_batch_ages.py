"""Dated applications and outcomes, and young batches judged by their age."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.common.errors import CutlineError
from cutline.dataset.labels import OutcomeMapping, list_new_statuses
from cutline.decisions.dates import parse_date
from decisions.projects import copy_project, train_models
from helpers import ECONOMICS, fetch_row, generate_book, invoke_cli
from ledgers import count_months, describe_loans, generate_dated_book, generate_ledger


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """March is dated by its column, and January, which was scored after it, by its name."""
    book = generate_dated_book(3000).assign(status=lambda loans: loans.status.mask(loans.index % 30 == 0, "watch"))
    book["paid"] = book.amount * np.where(book.status == "bad", 0.1, 1.3)
    settings = {"good": "good", "date": "opened", "outcome_months": 12, "realised": "paid - amount"}
    warehouse = train_models(tmp_path_factory.mktemp("ages"), book, ["plain"], **settings)
    cutline.promote(folder=warehouse.folder)
    cutline.score(MARCH, "spring", folder=warehouse.folder)
    cutline.score(JANUARY, "2026-01", folder=warehouse.folder)
    return warehouse


@pytest.fixture
def warehouse(scored, tmp_path, monkeypatch):
    copy = copy_project(scored, tmp_path / "project")
    monkeypatch.chdir(copy.folder)
    return copy


JANUARY = generate_book(1500, 1)
MARCH = generate_book(600, 2).assign(opened=pd.to_datetime(["2026-03-01", "2026-04-01"] * 300))


def build_statuses(loans, bad_share):
    """Show the first `bad_share` of the bads, and every other loan as open."""
    is_bad = loans.status == "bad"
    return loans.assign(status=np.where(is_bad & (loans.index < bad_share * len(loans)), "bad", "Current"))


def fetch_accepted(warehouse, batch):
    return warehouse.query("from decisions where batch = ? and decision = 'accept'", batch)


def test_young_batch_is_compared_with_the_bads_expected_at_its_age(warehouse):
    statuses = pd.concat([build_statuses(JANUARY, 0.5), build_statuses(MARCH, 0.3)])
    result = cutline.outcomes(statuses, as_of="2026-07-01")
    assert not result.alerts
    assert warehouse["batches"].batch.tolist() == ["2026-01", "spring"]
    assert "In the latest batch, spring," in (warehouse.folder / "report.html").read_text()
    for batch, ages in (("2026-01", {1: 6}), ("spring", {3: 4, 4: 3})):
        loans, row = fetch_accepted(warehouse, batch), fetch_row(warehouse, "batches", batch=batch)
        bad_count = loans.account_id.isin(statuses.loan_id[statuses.status == "bad"]).sum()
        assert (row.bads, row.bad_rate_to_date) == (bad_count, bad_count / len(loans))
        assert row.expected_bads_to_date == pytest.approx((loans.pd * loans.applied_on.dt.month.map(ages) / 12).sum())
        assert row[["bad_rate", "profit_per_1000"]].isna().all()

    cutline.outcomes(build_statuses(JANUARY, 0.6), as_of=dt.date(2026, 9, 1))
    curve = warehouse.query("from batch_curves where batch = '2026-01'").set_index("month_on_book")
    loans = fetch_accepted(warehouse, "2026-01")
    assert curve.bads.dropna().to_dict() == {6: result.batches[0]["bads"], 8: loans.is_bad.sum()}
    assert curve.expected_bads[[8, 12]].tolist() == pytest.approx([loans.pd.sum() * 8 / 12, loans.pd.sum()])


@pytest.mark.slow
def test_only_a_new_alert_fails_and_an_older_file_is_refused(warehouse):
    build_statuses(JANUARY, 0.9).to_csv("april.csv", index=False)
    arguments = ("outcomes", "april.csv", "--as-of", "2026-04", "--fail-on-alert")
    first, second = invoke_cli(*arguments), invoke_cli(*arguments)
    assert (first.exit_code, second.exit_code) == (5, 0)
    assert "by 2026-04-30." in second.output
    with pytest.raises(CutlineError, match=r"as of 2026-03-31, but .* as of 2026-04-30.*--force"):
        cutline.outcomes(JANUARY.assign(status="good"), as_of="2026-03")
    with pytest.raises(CutlineError, match=r"looks older than the last one.*--force"):
        cutline.outcomes(build_statuses(JANUARY, 0.5).replace("Current", "good")[JANUARY.status == "bad"])
    assert warehouse["outcome_history"].revision.max() == 1


@pytest.mark.slow
def test_force_and_a_later_date_allow_corrections(warehouse):
    cutline.outcomes(JANUARY, as_of="2027-02")
    cured = JANUARY[JANUARY.status == "bad"].assign(status="good")
    assert cutline.outcomes(cured[:5], as_of="2027-03").counts["corrected"] == 5
    assert cutline.outcomes(cured[5:12], as_of="2027-01", force=True).counts["corrected"] == 7


@pytest.mark.slow
def test_without_a_curve_only_passing_the_lifetime_forecast_alerts(warehouse):
    cutline.build(outcome_months=None)
    result = cutline.outcomes(build_statuses(JANUARY, 1), as_of="2026-02")
    assert result.batches[0]["expected_bads_to_date"] == pytest.approx(fetch_accepted(warehouse, "2026-01").pd.sum())
    assert not result.alerts and "set `outcome_months`" in result.notices[-1]
    doubled = JANUARY.assign(status=np.where((JANUARY.status == "bad") | (JANUARY.index % 7 == 0), "bad", "Current"))
    assert [alert["alert"] for alert in cutline.outcomes(doubled, as_of="2026-03").new_alerts] == ["bad_rate_ratio"]


@pytest.mark.slow
def test_a_date_comes_from_the_column_then_the_flag_then_the_name_then_the_day(warehouse):
    loans = generate_book(2, 5).assign(opened=["2026-05-17", None])
    for index, (name, date) in enumerate([("2026-06", "2026-05-02"), ("June 2026", None), ("late", None)]):
        cutline.score(loans.assign(loan_id=loans.loan_id + str(index)), name, date=date)
    dates = warehouse.query(
        "select applied_on, scored_at from decisions where account_id like 'L5%' order by account_id"
    )
    today = f"{dates.scored_at.max():%F}"
    assert dates.applied_on.dt.strftime("%F").tolist() == ["2026-05-17"] * 3 + ["2026-05-02", "2026-06-01", today]
    with pytest.raises(CutlineError, match="--date: write a date"):
        cutline.score(loans, "other", date="03/04/2026")


@pytest.mark.slow
def test_batch_that_is_dated_after_its_outcomes_raises_no_false_alert(warehouse):
    cutline.score(loans := generate_book(1500, 6), "scored late")
    result = cutline.outcomes(build_statuses(loans, 0.5), as_of="2020-06")
    assert not result.alerts and "score --date" in result.notices[-1]


@pytest.mark.slow
def test_outcomes_take_realised_cash_where_the_file_has_it(warehouse):
    loans = JANUARY.assign(paid=JANUARY.amount * np.where(JANUARY.status == "bad", 0.45, 1.11))
    accepted = loans[loans.loan_id.isin(fetch_accepted(warehouse, "2026-01").account_id)]

    def fetch_profit():
        return fetch_row(warehouse, "batches", batch="2026-01").profit_per_1000 * len(loans) / 1000

    assert "The file lacks paid" in cutline.outcomes(JANUARY).notices[0]
    assert fetch_profit() == pytest.approx(np.where(accepted.status == "bad", -1, 0.3) @ accepted.amount)
    loans.to_csv("cash.csv", index=False)
    assert cutline.outcomes("cash.csv").counts["corrected"] == len(loans)
    assert fetch_profit() == pytest.approx((accepted.paid - accepted.amount).sum())
    assert cutline.outcomes(JANUARY).counts["corrected"] == 0
    net = loans[["loan_id", "status"]].assign(net=["unknown"] + ["1,000.50"] * (len(loans) - 1))
    assert "1 ended loans have no readable cash" in cutline.outcomes(net, realised="net").notices[0]
    assert fetch_accepted(warehouse, "2026-01").realised.median() == 1000.5


@pytest.mark.slow
def test_new_status_is_refused_until_it_is_named(warehouse):
    statuses = JANUARY[:4].assign(status=["Charged Off", "watch", "Late (31-120 days)", "Frozen"])
    with pytest.raises(CutlineError, match=r"recorded: Charged Off \(1\), Frozen \(1\)\.\nName each with --bad"):
        cutline.outcomes(statuses)
    counts = cutline.outcomes(statuses, bad="Charged Off", open="frozen").counts
    assert (counts["bad"], counts["unknown"]) == (1, 3)


def test_only_usual_words_are_open():
    ended = ["Non-performing", "Not current", "Default", "Closed - late", "Written off", "Repossessed", 2.0]
    open_statuses = ["CURRENT", "In Grace Period", "past_due_30", "Not taken up"]
    mapping = OutcomeMapping([], [], dict.fromkeys([*ended, *open_statuses], 1), "", "")
    assert list(list_new_statuses(mapping, [])) == ended


def test_batch_names_that_are_dates():
    for name in ("2026-03", "202603", "2026_03_01", "20260301", "Mar 2026", "1 March 2026"):
        assert parse_date(name) == dt.date(2026, 3, 1)
    assert parse_date("2028-02", is_month_end=True) == dt.date(2028, 2, 29)
    assert not any(map(parse_date, ("march", "2026", "2026-13", "03-04-2026", "batch 7")))


@pytest.mark.slow
@pytest.mark.parametrize("has_dates", [True, False])
def test_ledger_outcomes_follow_the_promotions_definition_of_bad(tmp_path, has_dates):
    book, applications = generate_dated_book(), generate_dated_book(900, seed=4).query("opened >= '2025-03-01'")
    (ledger := generate_ledger(book)).to_parquet(tmp_path / "monthly.parquet")
    settings = {
        "id": "loan_id",
        "date": "opened",
        "amount": "amount",
        "models": ["logistic"],
        "clusters": 0,
    } | ECONOMICS
    settings["repayments"] = {"data": "monthly.parquet", "month": "as_of", "days_past_due": "dpd"}
    bad_when = {"days_past_due": 60, "within_months": 9}
    warehouse = cutline.run(book.drop(columns=["status", "weight"]), folder=tmp_path, bad_when=bad_when, **settings)
    cutline.promote(folder=tmp_path, force=True)
    cutline.score(applications if has_dates else applications.drop(columns="opened"), "2025-03", folder=tmp_path)
    cutline.run(book.drop(columns=["status", "weight"]), folder=tmp_path, bad_when={"within_months": 18}, **settings)

    live_ledger = generate_ledger(applications, seed=4)
    (row,) = cutline.outcomes(live_ledger, folder=tmp_path).batches
    loans = describe_loans(applications, live_ledger, **bad_when, has_dates=has_dates)
    expected = loans.is_bad.mask(loans.arrears <= 9, True)
    decisions = warehouse["decisions"].set_index("account_id")
    assert decisions.is_bad.astype("boolean").dropna().to_dict() == expected.dropna().to_dict()
    assert (expected & loans.is_bad.isna()).any(), "a young loan that is already late"
    assert row["outcomes_as_of"] == dt.date(2026, 6, 30)

    past_bads = describe_loans(book, ledger, **bad_when).query("is_bad == True")
    accepted = decisions[decisions.decision == "accept"]
    shares = (2026 * 12 + 5 - count_months(accepted.applied_on)).map(lambda age: (past_bads.arrears <= age).mean())
    assert row["expected_bads_to_date"] == pytest.approx((accepted.pd * shares).sum())
    bads = loans[loans.index.isin(accepted.index) & (loans.arrears <= 9)]
    curve = warehouse["batch_curves"].dropna()
    assert len(curve) == 16
    assert curve.bads.tolist() == [(bads.vintage + bads.arrears <= month).sum() for month in count_months(curve.as_of)]

    with pytest.raises(CutlineError, match="already has outcomes as of 2026-06-30"):
        cutline.outcomes(live_ledger.query("as_of < '2026-06-01'"), folder=tmp_path)
    assert cutline.outcomes(live_ledger.assign(dpd=0), folder=tmp_path).counts["corrected"] == 0


@pytest.mark.slow
def test_outcomes_derive_the_target_and_the_cash(tmp_path):
    def replace_status(loans):
        is_bad = loans.status == "bad"
        return loans.drop(columns="status").assign(arrears=120 * is_bad, paid=loans.amount * (1.3 - 1.1 * is_bad))

    derive = {"status": "case when arrears >= 90 then 'bad' else 'good' end", "net": "paid - amount"}
    warehouse = train_models(tmp_path, replace_status(generate_book()), ["plain"], derive=derive, realised="net")
    cutline.promote(folder=tmp_path)
    cutline.score(JANUARY, "2026-01", folder=tmp_path)
    cutline.outcomes(ended := replace_status(JANUARY), folder=tmp_path)
    decisions = warehouse.query("from decisions order by account_id")
    assert decisions.is_bad.tolist() == (JANUARY.status == "bad").tolist()
    assert decisions.realised.tolist() == pytest.approx((ended.paid - ended.amount).tolist())

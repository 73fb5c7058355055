"""`realised`: profit from each loan's cash, and `gain` and `loss` fitted to it."""

import shutil

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.common.errors import CutlineError
from helpers import fetch_row, fetch_rows, generate_book

SETTINGS = {
    "target": "status",
    "bad": "bad",
    "good": "good",
    "id": "loan_id",
    "amount": "amount",
    "weight": "weight",
    "realised": "received - amount",
    "economics_by": ["term"],
    "models": ["logistic"],
    "clusters": 0,
}


def generate_cash_book(row_count=2000):
    book, rng = generate_book(row_count), np.random.default_rng(1)
    book["term"] = rng.choice(["it's short", "long", "rare"], row_count, p=[0.6, 0.397, 0.003])
    book["weight"] = rng.choice([0.5, 1, 3], row_count)
    good_rate = np.where(book.term == "long", 1.4, 1.15) + rng.normal(0, 0.05, row_count)
    book["received"] = (book.amount * np.where(book.status == "bad", rng.random(row_count), good_rate)).round(2)
    book.loc[::25, ["status", "received"]] = ["open", np.nan]
    return book


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return cutline.run(generate_cash_book(), folder=tmp_path_factory.mktemp("cash"), **SETTINGS)


@pytest.fixture(scope="module")
def ended(warehouse):
    """The loans with an outcome, with their split, gain and loss."""
    accounts = warehouse.query("select account_id as loan_id, split, gain, loss from accounts")
    book = generate_cash_book().merge(accounts).query("status != 'open'")
    return book.assign(cash=book.received - book.amount, is_bad=book.status == "bad")


def test_profit_is_the_cash_of_loans_that_expected_money_accepts(warehouse, ended):
    loans = ended.merge(warehouse.query("select account_id as loan_id, pd from scores")).query("split == 'validation'")
    accepted = loans[(1 - loans.pd) * loans.gain >= loans.pd * loans.loss]
    assert 0.2 < len(accepted) / len(loans) < 0.95
    expected = (accepted.weight * accepted.cash).sum()
    assert fetch_row(warehouse, "profit", split="validation", policy="break_even").profit == pytest.approx(expected)
    assert warehouse["headline"].profit_per_1000.item() == pytest.approx(1000 * expected / loans.weight.sum())
    backtest = fetch_rows(warehouse, "backtest", split="validation", policy="break_even")
    assert (backtest.weight * backtest.profit).sum() == pytest.approx(expected)


@pytest.mark.parametrize(("setting", "is_bad", "sign"), [("gain", False, 1), ("loss", True, -1)])
def test_rates_are_fitted_on_train_and_shrunk_towards_the_whole(ended, setting, is_bad, sign):
    train = ended[(ended.split == "train") & (ended.is_bad == is_bad)]
    sums = train[["cash", "amount"]].mul(train.weight, axis=0).groupby(train.term).sum()
    whole = sums.cash.sum() / sums.amount.sum()
    prior = 10 * sums.amount.sum() / (train.weight.sum() ** 2 / (train.weight**2).sum())
    rates = ((sums.cash + prior * whole) / (sums.amount + prior)).to_dict() | {"rare": whole}
    np.testing.assert_allclose(ended[setting], sign * ended.amount * ended.term.map(rates), rtol=1e-8)


def test_economics_matches_pandas(warehouse, ended):
    loans = ended.assign(
        cell=("term " + ended.term).replace("term rare", "(other)"),
        accounts=1,
        expected=np.where(ended.is_bad, -ended.loss, ended.gain),
        realised=ended.cash,
    )
    sums = loans[["accounts", "amount", "expected", "realised"]].mul(loans.weight, axis=0)
    sums = sums.groupby([loans.split, loans.is_bad, loans.cell]).sum().reset_index()
    sums = sums.assign(expected_rate=sums.expected / sums.amount, realised_rate=sums.realised / sums.amount)
    pd.testing.assert_frame_equal(warehouse["economics"][sums.columns], sums, check_dtype=False)


@pytest.mark.slow
def test_promoted_model_decides_without_the_cash_column(warehouse, ended, tmp_path):
    assert fetch_row(warehouse, "predictors", predictor="received").reason == "the realised cash"
    assert fetch_row(warehouse, "predictors", predictor="amount").is_used
    directory = shutil.copytree(warehouse.folder, tmp_path / "project")
    assert cutline.promote(folder=directory).promotion["gain"].startswith("amount * case when")
    decided = cutline.connect(directory).decide(ended.drop(columns=["received", "status"]))
    np.testing.assert_allclose(decided.expected_profit, (1 - decided.pd) * ended.gain - decided.pd * ended.loss)


@pytest.mark.slow
def test_own_gain_is_kept_and_checked_against_the_cash(warehouse, tmp_path):
    directory = shutil.copytree(warehouse.folder, tmp_path / "project")
    built = cutline.build(folder=directory, gain="0.5 * amount", economics_by=["debt", "inquiries"])
    economics = built["economics"]
    assert economics.is_fitted.equals(economics.is_bad)
    assert economics[~economics.is_bad].expected_rate.tolist() == pytest.approx([0.5] * (~economics.is_bad).sum())
    assert economics.cell.str.fullmatch(r"debt (up to|over) .*, inquiries \d|\(other\)").all()
    assert "`gain` expects goods to make 50.0%" in fetch_row(built, "notices", code="economics_mismatch").message


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gain": "received - amount"}, 'gain: it reads "received".*`realised`'),
        ({"loss": "case when status = 'bad' then amount else 1 end"}, 'loss: it reads "status".*`realised`'),
        ({"economics_by": ["status"]}, 'economics_by: it reads "status"'),
        ({"realised": "received"}, "the bads in train earned money.*less the amount lent"),
        ({"realised": "nullif(received, received)"}, "has no value for 1,920 loans with an outcome"),
        ({"realised": "received - amount - debt"}, "`realised` reads debt.*cutline run"),
    ],
)
@pytest.mark.slow
def test_build_refuses_hindsight_and_invalid_cash(warehouse, settings, message):
    with pytest.raises(CutlineError, match=message):
        cutline.build(folder=warehouse.folder, **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predictors": ["debt", "received"]}, "`realised` reads received, so no model"),
        ({"realised": None, "gain": "coalesce(received, 0) - amount"}, "gain: .*`realised`"),
        ({"amount": None}, "the `amount` setting, which is not set"),
    ],
)
@pytest.mark.slow
def test_run_refuses_cash_in_a_decision(tmp_path, settings, message):
    with pytest.raises(CutlineError, match=message):
        cutline.run(generate_cash_book(), folder=tmp_path, **SETTINGS | settings)


@pytest.mark.slow
def test_lending_club_backtest_reconciles_to_the_cent(data, tmp_path):
    path = data / "lending_club_sample.csv"
    settings = {"target": "loan_status", "bad": "Charged Off", "good": "Fully Paid", "amount": "loan_amnt"}
    settings |= {"realised": "total_pymnt - funded_amnt", "economics_by": "term", "models": ["logistic", "scorecard"]}
    with pytest.raises(CutlineError, match="give the outcome away") as error:
        cutline.run(path, folder=tmp_path, **settings)
    suggested = str(error.value).split("predictors: [")[1].split("]")[0].split(", ")
    assert not [name for name in suggested if name == "funded_amnt" or "pymnt" in name or name.startswith("total_rec")]
    warehouse = cutline.run(path, folder=tmp_path, predictors=["int_rate", "dti", "fico_range_low"], **settings)

    loans = pd.read_csv(path, usecols=["loan_status", "total_pymnt", "funded_amnt"])
    cash = (loans.total_pymnt - loans.funded_amnt)[loans.loan_status.isin(["Charged Off", "Fully Paid"])]
    for (model, policy), rows in warehouse["backtest"].dropna(subset="is_bad").groupby(["model", "policy"]):
        expected = cash[rows[rows.profit != 0].account_id.astype(int) - 1].sum()
        assert rows.profit.sum() == pytest.approx(cash.sum() if policy == "accept_all" else expected, abs=0.005)
        assert fetch_rows(warehouse, "profit", model=model, policy=policy).profit.sum() == pytest.approx(
            expected, abs=0.005
        )
    with pytest.raises(CutlineError, match=r'gain: it reads "total_rec_int".*`realised`'):
        cutline.build(folder=tmp_path, gain="total_rec_int")

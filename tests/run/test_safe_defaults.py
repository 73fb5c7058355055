"""What a run leaves out, groups or refuses under default settings."""

import numpy as np
import pandas as pd
import pytest
import yaml

import cutline
from cutline import CutlineError
from helpers import ECONOMICS, build_imported_recipe, fetch_row, fetch_rows, generate_book, invoke_cli

pytestmark = pytest.mark.slow

rng = np.random.default_rng(1)


def run_book(directory, book, **settings):
    defaults = {"target": "status", "bad": "bad", "id": "loan_id", "amount": "amount", "clusters": 0}
    return cutline.run(book, folder=directory, **defaults | {"models": ["logistic"]} | settings)


def get_exclusions(warehouse):
    rows = warehouse.view("predictors").query("not is_used and reason_code != 'role'")
    return dict(zip(rows.predictor, rows.reason_code, strict=True))


def get_suggested_settings(error):
    return yaml.safe_load(str(error.value).split("\n\n")[1].splitlines()[0])


@pytest.fixture(scope="module")
def personal_book():
    book = generate_book()
    return book.assign(
        sex=rng.choice(["f", "m"], len(book)),
        age=rng.integers(20, 70, len(book)),
        surname_band=rng.choice(["a-k", "l-z"], len(book)),
        age_of_oldest_trade=rng.integers(1, 40, len(book)),
        quarter=rng.choice(["2019Q1", "2019Q2"], len(book)),
        serial=book.index * 7 + 1000,
        approved=rng.integers(2015, 2019, len(book)) * 100 + rng.integers(1, 13, len(book)),
    )


def test_clean_book_passes_untouched(small_project_directory):
    warehouse = cutline.connect(small_project_directory)
    assert get_exclusions(warehouse) == {}
    assert warehouse.summary().format_notices("note") == warehouse.summary().format_notices("warning") == []


def test_protected_columns_and_numeric_labels_are_left_out(tmp_path, personal_book):
    warehouse = run_book(tmp_path, personal_book, protected=["surname_band"], allow_protected=["age"])
    expected = {"sex": "protected", "surname_band": "protected", "serial": "identifier", "approved": "date"}
    assert get_exclusions(warehouse) == expected | {"quarter": "date"}
    assert "`allow_protected`" in warehouse.summary().format_notices("note")[0]


def test_listed_protected_column_is_used_and_numeric_date_splits(tmp_path, personal_book):
    warehouse = run_book(tmp_path, personal_book, predictors=["debt", "age"], date="approved", test_from="2018-01-01")
    assert fetch_row(warehouse, "predictors", predictor="age").is_used
    assert warehouse.summary().headline["accounts"] == (personal_book.approved > 201800).sum()


def test_init_comments_out_what_a_run_would_leave_out(tmp_path, monkeypatch, personal_book):
    monkeypatch.chdir(tmp_path)
    is_bad = personal_book.status == "bad"
    extra = {"recoveries": is_bad * rng.random(len(is_bad)), "last_payment": 1 + rng.random(len(is_bad))}
    extra |= {"weight": np.where(is_bad, 1, 4.75), "customer_id": personal_book.index // 2}
    personal_book.assign(**extra).to_csv("loans.csv", index=False)
    assert invoke_cli("init", "loans.csv").exit_code == 0
    settings = yaml.safe_load((tmp_path / "cutline.yml").read_text())
    assert (settings["weight"], settings["borrower"]) == ("weight", "customer_id")
    assert settings["predictors"] == [*generate_book().columns[1:-1], "surname_band", "age_of_oldest_trade"]


@pytest.mark.parametrize(("name", "expected"), [("SeriousDlqin2yrs", "SeriousDlqin2yrs"), ("ended", None)])
def test_init_does_not_take_credit_history_for_the_target(tmp_path, monkeypatch, name, expected):
    monkeypatch.chdir(tmp_path)
    book = generate_book(300).rename(columns={"status": name}).assign(prior_default=rng.integers(0, 2, 300))
    book.to_csv("loans.csv", index=False)
    invoke_cli("init", "loans.csv")
    text = (tmp_path / "cutline.yml").read_text()
    assert f"#   {name}: " in text and yaml.safe_load(text)["target"] == expected


def test_file_cut_after_the_outcome_stops_until_predictors_are_listed(tmp_path):
    book = generate_book()
    book["recoveries"] = (book.status == "bad") * (rng.random(len(book)) < 0.5) * rng.random(len(book))
    with pytest.raises(CutlineError, match="give the outcome away: recoveries") as error:
        run_book(tmp_path, book, exclude=["recoveries"])
    assert get_exclusions(run_book(tmp_path, book, **get_suggested_settings(error))) == {"recoveries": "leak"}


def test_recoded_target_is_only_left_out(tmp_path):
    book = generate_book()
    assert get_exclusions(run_book(tmp_path, book.assign(flag=book.status == "bad"))) == {"flag": "recoded_target"}


def test_undeclared_weight_stops_the_run(tmp_path):
    book = generate_book().assign(vehicle_weight=rng.integers(900, 2500, 2000))
    book["weight"] = np.where(book.status == "bad", 1, 4.75)
    with pytest.raises(CutlineError, match="--weight weight") as error:
        run_book(tmp_path, book)
    assert get_exclusions(run_book(tmp_path, book, **get_suggested_settings(error))) == {}


@pytest.mark.parametrize("column", ["customer_id", None])
def test_borrower_stays_in_one_split_and_counts_once_in_intervals(tmp_path, column):
    book = generate_book(1500)
    book = book.assign(customer_id=book.loan_id) if column else book
    copies = pd.concat([book.assign(loan_id=book.loan_id + suffix) for suffix in "abcd"])
    grouped = run_book(tmp_path / "grouped", copies, **ECONOMICS)
    assert "count as 1,500 borrowers" in fetch_row(grouped, "notices", code="borrowers_grouped").message
    accounts = fetch_rows(grouped, "backtest", policy="break_even").set_index("account_id")
    assert accounts.groupby(accounts.index.str[:-1]).split.nunique().max() == 1

    # With the same split, four copies of each loan halve an interval that counts loans.
    settings = {"split_column": "part", "borrower": "none", "exclude": [column] if column else [], **ECONOMICS}
    ungrouped = run_book(tmp_path / "ungrouped", copies.assign(part=copies.loan_id.map(accounts.split)), **settings)
    headlines = (warehouse.summary().headline for warehouse in (grouped, ungrouped))
    grouped_width, ungrouped_width = (row["profit_ci_upper"] - row["profit_ci_lower"] for row in headlines)
    assert grouped_width / ungrouped_width == pytest.approx(2, rel=0.05)


def test_validation_data_that_repeats_train_is_refused(tmp_path):
    book, other = (generate_book(seed=seed).drop(columns="loan_id") for seed in (0, 1))
    with pytest.raises(CutlineError, match="100% of its rows are also in the data"):
        run_book(tmp_path, book, id=None, validation_data=book.sample(500, random_state=0))
    assert run_book(tmp_path, book, id=None, validation_data=other).summary().headline["accounts"] == len(other)


def test_adding_an_imported_score_changes_no_other_model(tmp_path):
    models = ["logistic", build_imported_recipe("benchmark", "debt", "higher_is_riskier")]
    runs = (run_book(tmp_path / str(count), generate_book(), models=models[:count]) for count in (1, 2))
    pd.testing.assert_frame_equal(*(fetch_rows(run, "coefficients", model="logistic") for run in runs))


def test_placeholder_economics_lead_with_ranking_and_block_promotion(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generate_book().to_csv("loans.csv", index=False)
    output = invoke_cli("run", "loans.csv", "--target", "status", "--bad", "bad", "--amount", "amount").output
    headings = ["ranks best", "strategy table", "illustration until you set gain and loss", "gain to loss"]
    assert sorted(headings, key=output.index) == headings
    assert "canonical" not in output
    comparison = cutline.connect().view("model_comparison")
    assert comparison.query("is_champion").auc.item() == comparison.auc.max()
    page = (tmp_path / "report.html").read_text()
    assert page.index('id="strategy"') < page.index('id="sensitivity"') < page.index('id="profit"')

    warehouse = cutline.build(gain="0.2 * amount")
    assert "stands for loss," in fetch_row(warehouse, "notices", code="placeholder_economics").message
    with pytest.raises(CutlineError, match="only a placeholder stands for loss"):
        cutline.promote(force=True)
    cutline.build(policies={"volume": {"accept_rate": 0.7}}, policy="volume")
    output = invoke_cli("promote").output
    assert "with policy volume" in output and "earns" not in output
    assert "illustration" in cutline.score(generate_book(50), "june").notices[0]


def test_gain_sensitivity_matches_a_run_with_that_gain(tmp_path):
    warehouse = run_book(tmp_path, generate_book())
    expected = fetch_row(warehouse, "gain_sensitivity", gain_to_loss=0.5)
    rebuilt = cutline.build(folder=tmp_path, gain="0.5 * amount", loss="amount").summary().headline
    assert rebuilt["accept_rate"] == pytest.approx(expected.accept_rate)
    assert rebuilt["profit_per_1000"] == pytest.approx(expected.profit_per_1000)
    assert rebuilt["uplift_per_1000"] == pytest.approx(expected.uplift_per_1000)

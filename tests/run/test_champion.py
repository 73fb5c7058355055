import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cutline
from cutline.common.errors import CutlineError
from decisions.projects import generate_scored_book, train_models

NUMBERS = ["debt", "inquiries"]
MODELS = [
    {"name": "both", "kind": "logistic", "select": "none", "predictors": NUMBERS},
    {"name": "weak", "kind": "logistic", "select": "none", "predictors": ["inquiries"]},
]


def predict_out_of_fold(warehouse, book, fold_count):
    """Return train with the pds of model `both`, from scikit-learn."""
    accounts = warehouse.query("select account_id as loan_id, draw, is_bad from raw.book where split = 'train'")
    train = accounts.merge(book.astype({"loan_id": str}))
    folds = (train.draw * 1e4 % 1 * fold_count).astype(int)
    for fold in range(fold_count):
        others = train[folds != fold]
        model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10).fit(others[NUMBERS], others.is_bad)
        train.loc[folds == fold, "pd"] = model.predict_proba(train[folds == fold][NUMBERS])[:, 1]
    return train


def test_champion_is_chosen_on_out_of_fold_train_scores(tmp_path):
    book = generate_scored_book(1500)
    warehouse = train_models(tmp_path, book, MODELS, gain="0.3 * amount", loss="amount")
    train, row = predict_out_of_fold(warehouse, book, 3), warehouse["model_comparison"].set_index("model").loc["both"]
    profit = (train.pd <= 0.3 / 1.3) * np.where(train.is_bad, -1, 0.3) * train.amount
    assert (row.chosen_on, row.is_champion) == ("train", True)
    assert row.selection_profit_per_1000 == pytest.approx(1000 * profit.mean())
    assert row.selection_auc == pytest.approx(roc_auc_score(train.is_bad, train.pd), abs=1e-5)


def test_validation_outcomes_cannot_change_the_champion(tmp_path):
    book = generate_scored_book(1500)
    book["part"] = np.where(book.index % 3, "train", "validation")
    # On validation, only the weak model's predictor matters.
    is_validation = book.part == "validation"
    book.loc[is_validation, "status"] = np.where((book.inquiries > 1) ^ (book.index % 5 == 0), "bad", "good")[
        is_validation
    ]
    comparison = train_models(tmp_path, book, MODELS, split_column="part")["model_comparison"]
    assert comparison[["model", "is_champion"]].values.tolist() == [["weak", False], ["both", True]]


def test_imported_score_that_memorised_a_given_train_is_not_the_champion(tmp_path):
    book = generate_scored_book(1500)
    book["part"] = np.where(book.index % 3, "train", "validation")
    book["bureau"] = np.where(book.part == "train", np.where(book.status == "bad", 0.9, 0.01), 0.9)
    warehouse = train_models(tmp_path, book, [MODELS[0], "bureau"], split_column="part")
    assert warehouse.query("select model, chosen_on from model_comparison where is_champion").values.tolist() == [
        ["both", "validation"]
    ]


def test_folds_judge_every_account_out_of_fold(tmp_path):
    book = generate_scored_book(800)
    card = {"name": "card", "kind": "scorecard", "bins": {"inquiries": [2]}, "points": {"inquiries": {">= 2": -500}}}
    warehouse = train_models(tmp_path, book, [MODELS[0], card], folds=5)
    train, scores = predict_out_of_fold(warehouse, book, 5), warehouse["scores"].set_index(["model", "account_id"])
    assert warehouse["headline"].accounts[0] == len(book)
    assert scores.loc["both"].pd[train.loan_id].tolist() == pytest.approx(train.pd, abs=1e-6)
    assert ((scores.loc["card"].score[train.loan_id] < 200).to_numpy() == (train.inquiries >= 2)).all()
    assert not {"no_validation", "folds_suggested"} & set(warehouse["notices"].code)
    cutline.promote("both", folder=tmp_path)


def test_folds_are_suggested_for_few_bads_and_exclude_another_split(tmp_path):
    assert "folds_suggested" in set(train_models(tmp_path, generate_scored_book(600), MODELS[:1])["notices"].code)
    with pytest.raises(CutlineError, match="folds and validation each decide the split"):
        train_models(tmp_path, folds=5, validation=0.2)


def test_build_refuses_an_edited_recipe_file(project):
    (project / "models").mkdir()
    (project / "models/logistic.yml").write_text("kind: logistic\nselect: none\n")
    with pytest.raises(CutlineError, match="models changed since the last run"):
        cutline.build()

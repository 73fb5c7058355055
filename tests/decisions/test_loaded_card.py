import duckdb
import pandas as pd
import pytest

import cutline
from cutline.commands.export import export_model
from cutline.common.errors import CutlineError
from decisions.projects import generate_scored_book, train_models

LOADED = {"name": "edited", "kind": "scorecard", "card": "card.csv"}


def get_scores(warehouse, model):
    return warehouse.query("select score from scores where model = ? order by account_id", model).score


@pytest.mark.slow
def test_exported_card_is_edited_loaded_and_deployed(tmp_path):
    book = generate_scored_book(1500)
    book.loc[:1, "region"] = "Islands"  # too rare for a fitted card
    fitted = train_models(tmp_path, book, ["card"])
    fitted.export(tmp_path / "card.csv", "scorecard")
    card = pd.read_csv(tmp_path / "card.csv")
    unseen_points = card.set_index(["predictor", "bin"]).points["region", "unseen"]
    islands = pd.DataFrame([{"predictor": "region", "bin": "islands", "points": unseen_points - 30.5}])
    pd.concat([card, islands]).to_csv(tmp_path / "card.csv", index=False)

    warehouse = train_models(tmp_path, book, ["card", LOADED])
    changes = get_scores(warehouse, "edited") - get_scores(warehouse, "card")
    assert changes[changes != 0].tolist() == [-30.5, -30.5]

    cutline.promote("edited", folder=tmp_path)
    applications = book.drop(columns="status")
    cutline.score(applications, "january", folder=tmp_path)
    decisions = warehouse["decisions"].sort_values("account_id", ignore_index=True)
    assert decisions.score.tolist() == get_scores(warehouse, "edited").tolist()
    assert decisions[decisions.decision == "reject"].reasons.notna().all()
    assert {"debt", "region"} <= set(warehouse["drift"].variable)
    with duckdb.connect() as connection:
        connection.register("applications", applications)
        exported = connection.sql(export_model(tmp_path, "duckdb", "applications", None)).order("account_id").df()
    assert exported[["score", "pd", "decision"]].equals(decisions[["score", "pd", "decision"]])

    with pytest.raises(CutlineError, match=r"card\.csv"):
        warehouse.export(tmp_path / "card.csv", "scorecard")


def test_edited_card_counts_as_a_change(tmp_path):
    book = generate_scored_book(600)
    for points in (30, 30, 40):
        (tmp_path / "card.csv").write_text(f"predictor,bin,points\ndebt,< 0.3,{points}\ndebt,>= 0.3,0\n")
        warehouse = train_models(tmp_path, book, [LOADED], if_changed=True)
    assert (len(warehouse["runs"]), get_scores(warehouse, "edited").max()) == (2, 40)

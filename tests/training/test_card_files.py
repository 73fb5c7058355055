import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.api as sm

from cutline.common.errors import CutlineError
from cutline.dataset.card_files import read_card_file
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.model import sigmoid
from cutline.training.predictors import encode_columns
from cutline.training.scorecard.loaded import LoadedCard, load_scorecard
from training.samples import make_sample

RNG = np.random.default_rng(0)
BOOK = {
    "debt": np.where(RNG.random(900) < 0.1, np.nan, RNG.uniform(-10, 40, 900)),
    "Job": np.append(RNG.choice(["Sales", "Office", "Mgr"], 899), "Pilot"),
}
IS_BAD = RNG.random(900) < sigmoid(-2 + 0.05 * np.nan_to_num(BOOK["debt"]) + (BOOK["Job"] == "Sales"))
SCHEMA = InputSchema(columns=(ColumnSchema(name="debt", type="number"), ColumnSchema(name="Job", type="text")))
APPLICANTS = {"debt": [-6.0, -5.0, 19.9, 20.0, None], "Job": ["Sales", "Office", "Mgr", "Pilot", "Sales"]}
CARD = """predictor,bin,points
debt,< -5,60
debt,-5 to < 20,40
debt,>= 20,10
debt,missing,50
job,sales,5
job,"Office, Mgr, Pilot",30
"""


def load_card(path, **options):
    card = LoadedCard(read_card_file(path, "old", SCHEMA), make_sample(BOOK, IS_BAD, min_level_rows=1))
    return load_scorecard(ScorecardRecipe(name="old", kind="scorecard", card=path.name, **options), card)


def score_rows(model, columns):
    return model.predict(encode_columns(model.predictors, pa.table(columns)))


def write_card(directory, text, encoding="utf-8"):
    (path := directory / "card.csv").write_text(text, encoding)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CARD,
        # Cutline's export of two models, with the quote that disarms a formula.
        "model," + CARD.replace("\n", "\nold,").replace(",-5 to", ",'-5 to").removesuffix("old,") + "new,debt,< 3,1\n",
        # optbinning
        """Predictor,Bin,Points
debt,"(-inf, -5.00)",60.0
debt,"[-5.00, 20.00)",40
debt,"[20.00, inf)",10
debt,Special,0
debt,Missing,50
Job,['Sales'],5
Job,"['Office' 'Mgr'
 'Pilot']",30
""",
        # SAS, pasted into a spreadsheet with merged cells, and saved with semicolons.
        """Legacy card;;
;;
predictor;bin;points
DEBT;20<= DEBT;10,0
;-5<= DEBT< 20;40
;DEBT< -5;60
;_MISSING_;50
;;
JOB;SALES, _MISSING_, _UNKNOWN_;5
;OFFICE, MGR, PILOT;30
""",
    ],
)
def test_each_notation_gives_the_points_of_the_file(tmp_path, text):
    assert score_rows(load_card(write_card(tmp_path, text)).model, APPLICANTS)[1].tolist() == [65, 70, 70, 40, 55]


def test_workbook_with_fractional_points_is_read(tmp_path):
    pd.read_csv(write_card(tmp_path, CARD.replace(",60", ",60.25"))).to_excel(tmp_path / "card.xlsx", index=False)
    assert score_rows(load_card(tmp_path / "card.xlsx").model, APPLICANTS)[1].tolist() == [65.25, 70, 70, 40, 55]


def test_pd_is_the_logistic_regression_on_the_score(tmp_path):
    fitted = load_card(write_card(tmp_path, CARD))
    pds, score = score_rows(fitted.model, BOOK)
    assert pds == pytest.approx(sm.Logit(IS_BAD, sm.add_constant(score)).fit(disp=0).predict(), abs=1e-6)
    (row,) = (row for row in fitted.tables["scorecard"] if row["bin"] == "Office, Mgr, Pilot")
    assert (row["accounts"], row["bads"]) == ((BOOK["Job"] != "Sales").sum(), IS_BAD[BOOK["Job"] != "Sales"].sum())


def test_bare_special_row_takes_the_recipes_codes(tmp_path):
    model = load_card(write_card(tmp_path, CARD + "debt,Special,7\n"), special_codes={"debt": [-9]}).model
    assert score_rows(model, {"debt": [-9.0, -8.0], "Job": ["Sales"] * 2})[1].tolist() == [12, 65]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">= 20", ">= 25", r"line 4: .* gap from 20 to 25"),
        (">= 20", ">= 15", r"line 4: .* overlaps the bin below it"),
        (">= 20", "20 to < 90", r"line 4: .* gap above it"),
        ("debt,< -5,60\n", "", r"line 2: .* gap from -inf to -5"),
        (">= 20", "> 20", r"line 4: .* includes its lower bound only"),
        ("debt,missing,50\n", "", r'line 4: .* Add a row for "missing"'),
        ("debt,missing,50\n", "debt,missing,50\n\ndebt,Missing,5\n", r"line 7: .* overlaps another that has missing"),
        (", Pilot", "", r'line 7: .* no bin has "Pilot"'),
        (", Pilot", ", Sales", r'line 7: .* overlaps another that has "Sales"'),
        (",40", ",4O", r'line 3: .* has the points "4O"'),
        ("job,sales", "jobs,sales", r'line 6: .* Did you mean "Job"'),
        ("points", "score", "needs a header"),
        (",10\n", ",900\n", "Higher scores must be safer"),
    ],
)
def test_faulty_card_is_refused_with_its_line(tmp_path, old, new, message):
    with pytest.raises(CutlineError, match=message):
        load_card(write_card(tmp_path, CARD.replace(old, new)))

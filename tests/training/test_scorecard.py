import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from cutline.common.errors import CutlineError
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.model import sigmoid
from cutline.training.predictors import build_sample, encode_columns
from cutline.training.scorecard.fitting import fit_scorecard
from cutline.training.scorecard.model import ScorecardModel


def fit_card(columns, is_bad, weight=None, **options):
    is_bad = np.asarray(is_bad)
    weight = np.ones(len(is_bad)) if weight is None else np.asarray(weight, dtype=float)
    sample = build_sample(pa.table(columns), is_bad, weight, np.random.default_rng(0).random(len(is_bad)))
    return fit_scorecard(ScorecardRecipe(name="card", kind="scorecard", **options), sample)


def predict_card(fitted, columns):
    return fitted.model.predict(encode_columns(fitted.model.predictors, pa.table(columns)))


def get_bins(fitted, predictor):
    return {row["bin"]: row for row in fitted.tables["scorecard"] if row["predictor"] == predictor}


def draw_outcomes(log_odds, seed=1):
    return np.random.default_rng(seed).random(len(log_odds)) < sigmoid(log_odds)


def expand_counts(*counts):
    """Return values and outcomes from tuples of (value, goods, bads)."""
    values = [value for value, goods, bads in counts for _ in range(goods + bads)]
    return values, [outcome for _, goods, bads in counts for outcome in [0] * goods + [1] * bads]


@pytest.fixture(scope="module")
def book():
    rng = np.random.default_rng(2)
    debt, age = rng.normal(size=(2, 4000))
    home = rng.choice(["own", "rent", "family"], 4000)
    is_bad = draw_outcomes(-2 + debt + 0.5 * age**2 + 0.8 * (home == "rent"))
    debt[rng.random(4000) < 0.1] = np.nan
    return {"debt": debt, "age": age, "home": home}, is_bad


def test_woe_information_value_and_points_of_a_card_worked_by_hand():
    # Odds of 50 are 600 points, so 25 are 580 and 100 are 620. The book's are 12,500 / 200 = 62.5.
    values, is_bad = expand_counts(("a", 2500, 100), ("b", 10_000, 100))
    rows = get_bins(fit_card({"x": values}, is_bad, bins={"x": ["a", "b"]}), "x")
    assert [rows[category]["points"] for category in "ab"] == [580, 620]
    assert (rows["a"]["accounts"], rows["a"]["goods"], rows["a"]["bads"]) == (2600, 2500, 100)
    # The prior of about one bad in each bin moves these in the second decimal.
    assert [rows[category]["woe"] for category in "ab"] == pytest.approx(np.log([0.2 / 0.5, 0.8 / 0.5]), abs=0.02)
    assert sum(row["information_value"] for row in rows.values()) == pytest.approx(0.3 * np.log(4), abs=0.01)


def test_base_score_odds_and_points_to_double_set_the_scale():
    values, is_bad = expand_counts((0, 12_500, 500), (1, 50_000, 500))
    fitted = fit_card({"x": values}, is_bad, base_score=200, base_odds=25, points_to_double=50)
    pd, score = predict_card(fitted, {"x": [0, 1]})
    assert score.tolist() == [200, 300]
    assert pd == pytest.approx([1 / 26, 1 / 101], abs=1e-6)


def test_score_is_the_sum_of_the_points_in_the_table(book):
    columns, is_bad = book
    fitted = fit_card(columns, is_bad)

    def contains_value(row, value):
        if isinstance(value, str):
            return value in row["bin"].split(", ")
        if np.isnan(value) or row["bin"] == "missing":
            return np.isnan(value) and row["bin"] == "missing"
        low, high = row["lower_bound"], row["upper_bound"]
        return (low is None or low <= value) and (high is None or value < high)

    rows = fitted.tables["scorecard"]
    expected = [
        sum(row["points"] for row in rows if contains_value(row, columns[row["predictor"]][index]))
        for index in range(300)
    ]
    assert predict_card(fitted, columns)[1][:300].tolist() == expected


def test_pd_falls_strictly_with_the_score_and_averages_the_bad_rate(book):
    pd, score = predict_card(fit_card(*book), book[0])
    pairs = np.unique(np.c_[score, pd], axis=0)
    assert (np.diff(pairs[:, 0]) > 0).all() and (np.diff(pairs[:, 1]) < 0).all()
    assert pd.mean() == pytest.approx(book[1].mean(), abs=0.005)


@pytest.mark.parametrize(("shape", "turns"), [("one_turn", 1), ("monotone", 0)])
def test_bins_keep_their_shape_size_and_number(book, shape, turns):
    fitted = fit_card(*book, shape=shape, min_bin_share=0.08, max_bins=5)
    rows = [row for label, row in get_bins(fitted, "age").items() if label != "missing"]
    assert 2 <= len(rows) <= 5
    assert min(row["accounts"] for row in rows) >= 320
    for column in ("bad_rate", "woe"):
        assert np.count_nonzero(np.diff(np.sign(np.diff([row[column] for row in rows])))) == turns


@pytest.mark.parametrize("fit", ["woe", "joint"])
def test_statsmodels_reproduces_the_coefficients(book, fit):
    columns, is_bad = book
    fitted = fit_card(columns, is_bad, fit=fit)
    model, terms = fitted.model, []
    encoded = encode_columns(model.predictors, pa.table(columns))
    for name, item in model.characteristics.items():
        woe = np.array([row["woe"] for row in get_bins(fitted, name).values()])
        term = -woe if fit == "woe" else (item.neutral - np.array(item.points)) / (20 / np.log(2))
        terms.append(term[item.bins.assign_bins(encoded[name])])
    oracle = sm.Logit(is_bad, sm.add_constant(np.transpose(terms))).fit(disp=0)
    assert [row["estimate"] for row in fitted.tables["coefficients"]] == pytest.approx(oracle.params, abs=1e-6)
    assert [row["std_error"] for row in fitted.tables["coefficients"]] == pytest.approx(oracle.bse, rel=1e-4)
    if fit == "woe":
        # Each of three predictors and the intercept is rounded to a whole point.
        expected_scores = 600 - 20 * np.log2(50 * np.exp(oracle.fittedvalues))
        assert predict_card(fitted, columns)[1] == pytest.approx(expected_scores, abs=2)


def test_joint_fit_recovers_a_shape_that_a_correlated_predictor_distorts():
    rng = np.random.default_rng(7)
    x = rng.integers(0, 3, 40_000)
    other = rng.random(40_000) < np.array([0.1, 0.8, 0.3])[x]
    columns, true_log_odds = {"x": x, "other": other * 1}, -2.5 + np.array([0, 0.3, 1.5])[x] + 1.2 * other
    errors = {}
    for fit in ("joint", "woe"):
        pd, _ = predict_card(fit_card(columns, draw_outcomes(true_log_odds), fit=fit), columns)
        errors[fit] = np.abs(np.log(pd / (1 - pd)) - true_log_odds).max()
    assert errors["joint"] < 0.1 < 0.25 < errors["woe"]


@pytest.mark.parametrize("seed", range(6))
def test_points_follow_the_bad_rates_and_turn_at_most_once(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(6, 1500)) + rng.normal(size=1500)
    log_odds = -1.5 + rng.normal(0, 0.5, 6) @ values + np.sin(3 * values[0]) + 0.2 * values[1] ** 2
    fitted = fit_card({f"x{index}": column for index, column in enumerate(values)}, draw_outcomes(log_odds, seed))
    for name in fitted.model.characteristics:
        rows = [row for row in get_bins(fitted, name).values() if row["accounts"]]
        points, rates, accounts = (np.array([row[key] for row in rows]) for key in ("points", "bad_rate", "accounts"))
        assert np.diff(points).all()
        assert np.sign(np.diff(points)).tolist() == np.sign(-np.diff(rates)).tolist()
        assert np.count_nonzero(np.diff(np.sign(np.diff(points)))) <= 1
        assert np.cov(points, rates, aweights=accounts)[0, 1] < 0


@pytest.mark.parametrize("fit", ["joint", "woe"])
@pytest.mark.parametrize(("trend", "sign"), [("rising", -1), ("falling", 1)])
def test_trend_holds_in_the_points_of_a_u_shaped_predictor(book, fit, trend, sign):
    rows = get_bins(fit_card(*book, fit=fit, trend={"age": trend}), "age")
    assert set(np.sign(np.diff([row["points"] for row in rows.values() if row["accounts"]]))) == {sign}


@pytest.mark.parametrize(
    ("levels", "options"),
    [
        (["< 1 year", "1 year", "2 years", "10+ years"], {}),
        (["none", "low", "mid", "high"], {"order": {"x": ["none", "low", "mid", "high"]}}),
    ],
)
def test_only_neighbouring_categories_are_grouped(levels, options):
    counts = zip([*levels, "n/a"], [700, 850, 850, 700, 850], [300, 150, 150, 300, 150], strict=True)
    values, is_bad = expand_counts(*counts)
    labels = list(get_bins(fit_card({"x": values}, is_bad, **options), "x"))
    assert labels == [levels[0], f"{levels[1]}, {levels[2]}", levels[3], "n/a", "unseen", "missing"]


def test_missing_bin_has_no_fewer_points_than_a_plainly_riskier_range():
    # Given `flag`, a missing x is the riskiest value. Its own bad rate is between those of the ranges.
    rng = np.random.default_rng(9)
    x = rng.choice([0.0, 1.0, np.nan], 9000)
    flag = rng.random(9000) < np.where(np.isnan(x), 0.0, 0.6)
    is_bad = draw_outcomes(-3.5 + 2.5 * flag + np.where(np.isnan(x), 2.3, 1.5 * x))
    rows = get_bins(fit_card({"x": x, "flag": flag * 1}, is_bad), "x")
    assert rows["< 1"]["bad_rate"] < rows["missing"]["bad_rate"] < rows[">= 1"]["bad_rate"]
    assert rows["< 1"]["points"] > rows["missing"]["points"] >= rows[">= 1"]["points"]


def test_points_override_changes_one_bin_only(book):
    options = {"bins": {"debt": [0, 1]}}
    before = fit_card(*book, **options).tables["scorecard"]
    fitted = fit_card(*book, **options, points={"Debt": {">=1": 40}})
    assert fitted.tables["scorecard"] == [
        row | {"points": 40} if (row["predictor"], row["bin"]) == ("debt", ">= 1") else row for row in before
    ]


@pytest.mark.parametrize(
    ("values", "bins", "label"),
    [
        ([1.0, 2.0], ["missing", 2], "< 2, missing"),
        ([2.0, 1.0], [2, "Missing"], ">= 2, missing"),
        (["a", "b"], [["a", "missing"]], "a, missing"),
    ],
)
def test_missing_values_share_a_manual_bin(values, bins, label):
    column, is_bad = expand_counts((values[0], 400, 100), (values[1], 480, 20), (None, 70, 30))
    fitted = fit_card({"x": column}, is_bad, bins={"x": bins})
    rows = get_bins(fitted, "x")
    assert "missing" not in rows
    assert (rows[label]["accounts"], rows[label]["bads"]) == (600, 130)
    assert predict_card(fitted, {"x": [values[0], None]})[1].tolist() == [rows[label]["points"]] * 2


def test_thin_and_zigzag_manual_bins_get_notices_and_keep_the_shape():
    values, is_bad = expand_counts((0, 450, 50), (1, 350, 150), (2, 400, 100), (3, 250, 250), (4, 4, 6))
    fitted = fit_card({"x": values}, is_bad, bins={"x": [1, 2, 3, 4]})
    assert [(notice.code, notice.values) for notice in fitted.notices] == [
        ("thin_bin", (">= 4",)),
        ("bin_breaks_shape", ()),
    ]
    points = [row["points"] for row in get_bins(fitted, "x").values()][:-1]
    assert points[0] > points[1] == points[2] > points[3] >= points[4]
    assert fit_card({"x": values}, is_bad, bins={"x": [1, 3]}).notices == []


def test_many_near_copies_of_a_predictor_stay_calibrated_on_a_small_book():
    rng = np.random.default_rng(8)
    risk = rng.normal(size=20_400)
    is_bad, copies = draw_outcomes(-1.5 + risk), risk + rng.normal(0, 0.2, (12, 20_400))
    train, other = ({f"x{index}": x[rows] for index, x in enumerate(copies)} for rows in (slice(400), slice(400, None)))
    pd, _ = predict_card(fit_card(train, is_bad[:400]), other)
    assert 0.75 < sm.Logit(is_bad[400:], sm.add_constant(np.log(pd / (1 - pd)))).fit(disp=0).params[1] < 1.3


def test_missing_values_get_their_own_bad_rate():
    values, is_bad = expand_counts((1.0, 450, 50), (2.0, 420, 80), (None, 69, 231))
    pd, _ = predict_card(fit_card({"x": values}, is_bad), {"x": pa.array([None], pa.float64())})
    assert pd[0] == pytest.approx(0.77, abs=0.005)


@pytest.mark.parametrize("codes", [[-9, -8], {" X": ["-9.0", -8]}])
def test_special_codes_have_their_own_bins_even_if_absent(codes):
    values, is_bad = expand_counts((-9, 4, 16), (1, 450, 50), (2, 400, 100))
    fitted = fit_card({"x": values}, is_bad, special_codes=codes)
    rows = get_bins(fitted, "x")
    assert (rows["special -9"]["bads"], rows["special -9"]["lower_bound"]) == (16, None)
    assert (rows["special -8"]["accounts"], rows["special -8"]["bad_rate"], rows["special -8"]["woe"]) == (0, None, 0)
    assert predict_card(fitted, {"x": [-9, -8, -7]})[1].tolist() == [
        rows[label]["points"] for label in ("special -9", "special -8", "< 2")
    ]


def test_special_category_is_never_grouped():
    values, is_bad = expand_counts(("a", 450, 50), ("b", 400, 100), ("No File", 9, 1))
    assert get_bins(fit_card({"x": values}, is_bad, special_codes={"x": "no file"}), "x")["No File"]["accounts"] == 10


def test_manual_bins_are_used_as_given(book):
    fitted = fit_card(*book, bins={"DEBT": [1, -0.5], "home": [["Rent", "own"]]}, select="none")
    bounds = [(row["lower_bound"], row["upper_bound"]) for row in get_bins(fitted, "debt").values()]
    assert bounds == [(None, -0.5), (-0.5, 1), (1, None), (None, None)]
    assert list(get_bins(fitted, "home")) == ["own, rent", "family", "unseen", "missing"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": {"dept": [1]}}, 'Did you mean "debt"'),
        ({"bins": {"debt": ["low"]}}, "give its cut points"),
        ({"bins": {"home": ["rnt"]}}, 'Did you mean "rent"'),
        ({"bins": {"home": [["own"], ["own", "rent"]]}}, "listed twice"),
        ({"special_codes": {"debt": "none"}}, "must be numbers"),
        ({"bins": {"debt": ["missing", 1, "missing"]}}, "at most once"),
        ({"trend": {"home": "rising"}}, "List them in `order`"),
        ({"order": {"debt": ["a"]}}, "is numeric"),
        ({"points": {"home": {"boat": 1}}}, 'has no bin "boat". Its bins are "'),
        ({"keep": "hom"}, 'Did you mean "home"'),
    ],
)
def test_invalid_option_is_named_in_the_error(book, options, message):
    with pytest.raises(CutlineError, match=message):
        fit_card(*book, **options)


def test_integer_weights_equal_copies(book):
    columns, is_bad = book
    copies = np.random.default_rng(4).integers(0, 4, len(is_bad))
    weighted = fit_card(columns, is_bad, copies * 0.37)
    copied = fit_card({name: values.repeat(copies) for name, values in columns.items()}, is_bad.repeat(copies))
    assert weighted.model.characteristics == copied.model.characteristics


def test_oversampled_bads_give_pds_on_the_weighted_basis(book):
    columns, is_bad = book
    weight = np.where(is_bad, 1, 17.3)
    pd, _ = predict_card(fit_card(columns, is_bad, weight), columns)
    assert np.average(pd, weights=weight) == pytest.approx(np.average(is_bad, weights=weight), rel=0.03)


def test_wrong_sign_predictor_is_removed_unless_kept():
    # The proxy is positively correlated with risk, but its coefficient given the source is negative.
    rng = np.random.default_rng(5)
    source = rng.integers(0, 2, 5000)
    proxy = np.where(rng.random(5000) < 0.85, source, 1 - source)
    columns, is_bad = {"source": source, "proxy": proxy}, draw_outcomes(-2 + 3 * source - proxy)
    [step] = fit_card(columns, is_bad, select="none").tables["selection_steps"]
    assert (step["removed"], step["reason"]) == ("proxy", "wrong sign")
    [notice] = fit_card(columns, is_bad, keep="proxy").notices
    assert (notice.code, notice.model, notice.columns) == ("wrong_sign", "card", ("proxy",))


def test_duplicate_constant_and_empty_columns_are_removed(book):
    columns, is_bad = book
    redundant = {"copy": columns["age"], "one": np.ones(4000), "text": ["a"] * 4000, "gap": np.full(4000, np.nan)}
    steps = fit_card(columns | redundant, is_bad, fit="woe").tables["selection_steps"]
    assert {step["removed"]: step["reason"] for step in steps} == dict.fromkeys(redundant, "redundant")


def test_constant_predictor_gives_the_bad_rate():
    pd, _ = predict_card(fit_card({"x": np.ones(100)}, np.arange(100) < 20), {"x": [1.0, 5.0]})
    assert pd == pytest.approx([0.2, 0.2], abs=0.005)


def test_a_separating_predictor_gets_finite_points():
    values, is_bad = expand_counts((0, 200, 0), (1, 0, 100))
    fitted = fit_card({"x": values}, is_bad)
    pd, _ = predict_card(fitted, {"x": [0, 1]})
    assert 0 < pd[0] < 0.02 and 0.98 < pd[1] < 1
    assert [notice.code for notice in fitted.notices] == ["separation"]


def test_noise_rarely_passes_selection_at_any_cardinality(book):
    rng = np.random.default_rng(6)
    noise = {f"number{index}": rng.normal(size=4000) for index in range(15)}
    noise |= {f"zip{index}": rng.integers(0, 150, 4000).astype(str) for index in range(15)}
    kept = set(fit_card(book[0] | noise, book[1], select={"stay": 0.05}).model.characteristics)
    assert kept >= set(book[0])
    assert len(kept & set(noise)) <= 4


def test_high_cardinality_predictor_stays_calibrated():
    slopes = []
    for seed in range(10, 18):
        rng = np.random.default_rng(seed)
        zips = rng.integers(0, 400, 16_000)
        is_bad, zips = draw_outcomes(-1.5 + rng.normal(0, 0.5, 400)[zips]), zips.astype(str)
        pd, _ = predict_card(fit_card({"zip": zips[:6000]}, is_bad[:6000]), {"zip": zips[6000:]})
        slopes.append(sm.Logit(is_bad[6000:], sm.add_constant(np.log(pd / (1 - pd)))).fit(disp=0).params[1])
    # On new accounts a calibrated card has slope 1.
    assert 0.8 < np.mean(slopes) < 1.3


def test_only_a_bin_riskier_than_the_book_is_a_reason(book):
    model = fit_card(*book).model
    applicants = {"debt": [2.0, -2.0], "age": [0.0, None], "home": ["rent", "boat"]}
    effects = model.compute_effects(encode_columns(model.predictors, pa.table(applicants)))
    signs = {name: np.sign(effect).tolist() for name, effect in effects.items()}
    assert signs == {"debt": [1, -1], "age": [-1, 0], "home": [1, 0]}


def test_a_stored_card_scores_one_applicant_as_it_does_in_a_batch(book):
    fitted = fit_card(*book)
    model = ScorecardModel.model_validate_json(fitted.model.model_dump_json())
    pd, score = predict_card(fitted, book[0])
    for index in range(20):
        single = model.predict(encode_columns(model.predictors, pa.table(book[0]).slice(index, 1)))
        assert (single[0][0], single[1][0]) == (pd[index], score[index])


def test_hmeq_ranks_new_accounts_well(data):
    loans = pyarrow.csv.read_csv(
        data / "hmeq.csv", convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    )
    is_bad, is_validation = loans["BAD"].to_numpy(), np.random.default_rng(1).random(len(loans)) < 0.3
    loans = loans.drop_columns("BAD")
    pd, _ = predict_card(fit_card(loans.filter(~is_validation), is_bad[~is_validation]), loans.filter(is_validation))
    assert roc_auc_score(is_bad[is_validation], pd) > 0.9

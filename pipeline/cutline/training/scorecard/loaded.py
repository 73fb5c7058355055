"""A scorecard whose bins and points are given. Only the map from score to pd is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import normalize_name
from cutline.common.notices import Notice
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.bins import sum_by_index
from cutline.training.model import FitResult, sigmoid
from cutline.training.predictors import MISSING, UNSEEN, Sample
from cutline.training.score_line import fit_line
from cutline.training.scorecard.binned import BinnedPredictor
from cutline.training.scorecard.card_table import CardBins, CardRow, read_groups, read_ranges
from cutline.training.scorecard.cells import resolve_special_codes
from cutline.training.scorecard.fitting import describe_card
from cutline.training.scorecard.model import Characteristic, ScorecardModel
from cutline.training.scorecard.points import describe_coverage, override_points
from cutline.training.weights import count_accounts

MIN_UNLISTED_SHARE = 0.01


@dataclass(frozen=True)
class LoadedCard:
    rows: Mapping[str, Sequence[CardRow]]  # by predictor
    sample: Sample  # of those predictors, with even the rarest categories in `levels`


def load_scorecard(recipe: ScorecardRecipe, card: LoadedCard) -> FitResult:
    sample = card.sample
    codes, accounts = resolve_special_codes(recipe, sample), count_accounts(sample.is_bad, sample.weight)
    tables, binned, notices = {}, {}, []
    for name, rows in card.rows.items():
        if sample.predictors[name].type == "number":
            tables[name] = read_ranges(rows, sample.predictors[name], codes.get(name, ()))
        else:
            tables[name] = read_groups(rows)
            sample, category_notices = _recode_categories(recipe, sample, rows, tables[name])
            notices += category_notices
        bins, points = tables[name].bins, tables[name].points
        index = bins.assign_bins(sample.columns[name])
        counts = (sum_by_index(index, amounts, len(points)) for amounts in (accounts, accounts * sample.is_bad))
        binned[name] = BinnedPredictor(bins, index, *counts)
        if points[-1] is None and bins.missing_bin is None and binned[name].accounts[-1]:
            rows[-1].refuse('is the last, and no bin has the missing values of train. Add a row for "missing".')
    points_by_row = {
        name: np.array(table.points, dtype=float).take(binned[name].index) for name, table in tables.items()
    }
    score = np.asarray(sum(points_by_row.values()))
    intercept, slope = fit_line(score, sample)
    if not slope < 0:
        raise CutlineError(
            f"Model {recipe.name}: on train, more points from {recipe.card} do not mean less risk. "
            "Higher scores must be safer: negate the points, or check `bad`."
        )
    pd = sigmoid(intercept + slope * score)
    characteristics = {
        name: _build_characteristic(table, np.average(points_by_row[name], weights=accounts * pd * (1 - pd)))
        for name, table in tables.items()
    }
    predictors = tuple(describe_coverage(sample.predictors[name], binned[name], sample) for name in card.rows)
    model = ScorecardModel(
        predictors=predictors, characteristics=characteristics, offset=-intercept / slope, factor=-1 / slope
    )
    model = override_points(model, recipe)
    rows_by_table, term_notices = describe_card(recipe, sample, model, binned)
    return FitResult(model, rows_by_table, notices + term_notices)


def _recode_categories(
    recipe: ScorecardRecipe, sample: Sample, rows: Sequence[CardRow], table: CardBins
) -> tuple[Sample, list[Notice]]:
    """Return `sample` with the card's categories, in the book's spelling, as the predictor's levels."""
    name = rows[0].predictor
    predictor, codes = sample.predictors[name], {normalize_name(text): i for i, text in enumerate(table.categories)}
    spellings = {normalize_name(level): level for level in predictor.levels}
    new_codes = np.array([*(codes.get(normalize_name(text), UNSEEN) for text in predictor.levels), UNSEEN, MISSING])
    unlisted = tuple(level for level, code in zip(predictor.levels, new_codes, strict=False) if code == UNSEEN)
    values, notices = new_codes.astype(np.int32).take(sample.columns[name]), []
    if unlisted and table.points[len(set(table.bins.group_of_level))] is None:
        examples = format_list((f'"{category}"' for category in unlisted), 4)
        rows[-1].refuse(f'is the last, and no bin has {examples}. Add each to a bin, or add a row for "unseen".')
    if (share := np.average(values == UNSEEN, weights=sample.weight)) >= MIN_UNLISTED_SHARE:
        message = (
            f'Model {recipe.name}: {share:.0%} of train has a "{name}" that is in no bin, and is referred as unseen.'
        )
        notices.append(Notice("unlisted_categories", message, model=recipe.name, columns=(name,), values=unlisted))
    levels = tuple(spellings.get(normalize_name(text), text) for text in table.categories)
    predictors = {**sample.predictors, name: predictor.model_copy(update={"levels": levels})}
    return replace(sample, predictors=predictors, columns={**sample.columns, name: values}), notices


def _build_characteristic(table: CardBins, mean_points: float) -> Characteristic:
    """A bin that the file lacks gets the points of an average account."""
    is_whole = all(points is None or points.is_integer() for points in table.points)
    neutral = round(mean_points) if is_whole else round(float(mean_points), 6)
    points = (neutral if value is None else int(value) if is_whole else value for value in table.points)
    return Characteristic(bins=table.bins, points=tuple(points), neutral=neutral)

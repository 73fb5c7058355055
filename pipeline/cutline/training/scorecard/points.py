"""Scaling of log-odds to points, overrides of points, and the rows of the `scorecard` view."""

import math
from collections.abc import Mapping
from itertools import compress, pairwise

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import find_column
from cutline.settings.recipes import ScorecardRecipe
from cutline.training.model import Rows
from cutline.training.predictors import FloatArray, Predictor, Sample, describe_numbers
from cutline.training.score_line import solve_intercept
from cutline.training.scorecard.binned import BinnedPredictor
from cutline.training.scorecard.model import Characteristic, ScorecardModel


def scale_to_points(
    recipe: ScorecardRecipe, sample: Sample, binned: Mapping[str, BinnedPredictor], effects: Mapping[str, FloatArray]
) -> ScorecardModel:
    """`effects` are the log-odds of bad that each bin adds to those of an average account."""
    factor = recipe.points_to_double / np.log(2)
    offset = recipe.base_score - factor * np.log(recipe.base_odds)
    deviations = {name: np.rint(-factor * values) for name, values in effects.items()}
    total = np.asarray(sum(values.take(binned[name].index) for name, values in deviations.items()))
    base_points = round(offset - factor * solve_intercept(-total / factor, sample.is_bad, sample.weight))
    characteristics = {}
    for index, (name, values) in enumerate(deviations.items()):
        # These shares sum exactly to the intercept's points, so the card needs no intercept row.
        neutral = (base_points + index) // len(deviations)
        points = tuple(neutral + int(value) for value in values)
        characteristics[name] = Characteristic(bins=binned[name].bins, points=points, neutral=neutral)
    predictors = tuple(describe_coverage(sample.predictors[name], binned[name], sample) for name in effects)
    return ScorecardModel(predictors=predictors, characteristics=characteristics, offset=offset, factor=factor)


def override_points(model: ScorecardModel, recipe: ScorecardRecipe) -> ScorecardModel:
    characteristics, predictors = dict(model.characteristics), {p.name: p for p in model.predictors}
    for column, overrides in recipe.points.items():
        name = find_column(column, predictors, f"model {recipe.name}, points, among its predictors")
        item = characteristics[name]
        labels, points = item.bins.format_labels(predictors[name]), list(item.points)
        indices = {"".join(label.casefold().split()): index for index, label in enumerate(labels)}
        for label, value in overrides.items():
            if (index := indices.get("".join(label.casefold().split()))) is None:
                choices = format_list((f'"{choice}"' for choice in labels), 15)
                raise CutlineError(
                    f'Model {recipe.name}, points: "{name}" has no bin "{label}". Its bins are {choices}. '
                    "Bins move when the loans change, unless they are fixed in `bins`."
                )
            points[index] = value
        characteristics[name] = item.model_copy(update={"points": tuple(points)})
    return model.model_copy(update={"characteristics": characteristics})


def describe_coverage(predictor: Predictor, binned: BinnedPredictor, sample: Sample) -> Predictor:
    """Return `predictor` with the card's special codes that train filled, and the ranges of its empty bins."""
    if predictor.type == "category":
        return predictor
    bins, is_filled = binned.bins, binned.accounts > 0
    ranges = [*pairwise([-math.inf, *bins.cuts, math.inf])]
    ranges += [(code, math.nextafter(code, math.inf)) for code in bins.special_codes]
    filled_codes = set(compress(bins.special_codes, is_filled[len(bins.cuts) + 1 :]))
    if declared := filled_codes.difference(predictor.code_labels):
        predictor = predictor.model_copy(update={"special_codes": (*predictor.special_codes, *declared)})
        predictor = describe_numbers(predictor, sample.columns[predictor.name], sample.weight, detect=False)
    return predictor.model_copy(update={"unfilled_ranges": tuple(compress(ranges, ~is_filled))})


def build_card_rows(model: ScorecardModel, binned: Mapping[str, BinnedPredictor]) -> Rows:
    return [*_build_predictor_rows(model, predictor, binned[predictor.name]) for predictor in model.predictors]


def _build_predictor_rows(model: ScorecardModel, predictor: Predictor, binned: BinnedPredictor) -> Rows:
    cuts, accounts, bads = dict(enumerate(binned.bins.cuts)), binned.accounts, binned.bads
    goods = accounts - bads
    information = (goods / goods.sum() - bads / bads.sum()) * binned.woe
    return [
        {
            "predictor": predictor.name,
            "bin_number": index + 1,
            "bin": label,
            "lower_bound": cuts.get(index - 1),
            "upper_bound": cuts.get(index),
            "accounts": accounts[index],
            "goods": goods[index],
            "bads": bads[index],
            "bad_rate": bads[index] / accounts[index] if accounts[index] else None,
            "woe": binned.woe[index],
            "information_value": information[index],
            "points": model.characteristics[predictor.name].points[index],
        }
        for index, label in enumerate(binned.bins.format_labels(predictor))
    ]

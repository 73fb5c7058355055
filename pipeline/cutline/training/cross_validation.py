"""Out-of-fold scores of train: each account is scored by a fit, selection included, that did not see it."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutline.settings.recipes import LogisticRecipe, Recipe, ScorecardRecipe
from cutline.training.folds import assign_folds
from cutline.training.model import FitResult
from cutline.training.predictors import FloatArray, Sample
from cutline.training.scorecard.model import ScorecardModel
from cutline.training.trainer import Trainer

# With more accounts than this, and more of each outcome, a regression or a card hardly overfits.
MAX_REFIT_ROWS, MAX_REFIT_MINORITY = 30_000, 3_000

type FoldScores = tuple[FloatArray, FloatArray | None]  # the pds, and the points of a scorecard


def can_overfit(sample: Sample) -> bool:
    bad_count = int(sample.is_bad.sum())
    return len(sample) <= MAX_REFIT_ROWS or min(bad_count, len(sample) - bad_count) <= MAX_REFIT_MINORITY


def cross_validate(
    sample: Sample,
    recipes: Sequence[Recipe],
    predictors: Mapping[str, Sequence[str]],
    fitted: Mapping[str, FitResult],
    fold_count: int,
) -> dict[str, FoldScores]:
    """Return the scores of the regressions and fitted cards. Other models make their own folds, or need none."""
    fold_recipes = list(filter(None, map(_prepare_recipe, recipes)))
    # A fold whose other accounts have a single outcome keeps the scores of the full fit.
    scores = {recipe.name: fitted[recipe.name].model.predict(sample.columns) for recipe in fold_recipes}
    folds = assign_folds(sample.draw, fold_count)
    for in_fold in (folds == fold for fold in np.unique(folds) if fold_recipes):
        if not len(outcomes := sample.is_bad[~in_fold]) or not np.ptp(outcomes):
            continue
        trainer, held_out = Trainer(sample.select_rows(~in_fold), seed=0), sample.select_rows(in_fold).columns
        for recipe in fold_recipes:
            model, full_fit = trainer.fit_model(recipe, predictors[recipe.name]).model, fitted[recipe.name]
            (pd, points), (all_pds, all_points) = model.predict(held_out), scores[recipe.name]
            if isinstance(model, ScorecardModel) and points is not None and all_points is not None:
                # A fold has its own bins, so overrides are carried over as differences from the fitted points.
                if full_fit.unadjusted:
                    points += all_points[in_fold] - np.asarray(full_fit.unadjusted.predict(held_out)[1])
                pd, all_points[in_fold] = model.compute_pd(points), points
            all_pds[in_fold] = pd
    return scores


def _prepare_recipe(recipe: Recipe) -> Recipe | None:
    """Drop the options that name what a fold may lack."""
    if isinstance(recipe, LogisticRecipe):
        return recipe.model_copy(update={"reference": {}})
    if isinstance(recipe, ScorecardRecipe) and not recipe.card:
        return recipe.model_copy(update={"points": {}, "keep": [*recipe.keep, *recipe.points]})
    return None

"""Fitting of boosted trees, with the number of rounds chosen by cross-validation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from cutline.common.errors import CutlineError
from cutline.settings.recipes import BoostingRecipe
from cutline.training.boosting.model import UNITS_PER_LOG_ODDS, BoostingModel
from cutline.training.challenger.calibration import fit_calibration
from cutline.training.challenger.conversion import convert_boosting
from cutline.training.challenger.evaluators import limit_openmp_threads
from cutline.training.challenger.preprocessing import Encoder, build_matrix, fit_encoders, get_column_slices
from cutline.training.challenger.sampling import check_outcomes, choose_thread_count, limit_rows
from cutline.training.challenger.trees import Tree, TreeEnsemble
from cutline.training.folds import FOLD_COUNT, assign_folds
from cutline.training.model import FitResult
from cutline.training.options import resolve_trends
from cutline.training.predictors import Array, FloatArray, Sample

PARAMETERS = frozendict(
    learning_rate=0.1, max_leaf_nodes=12, min_samples_leaf=10, l2_regularization=3, max_features=0.25
)
# A fold stops when this many rounds have not lowered its loss.
STALLED_ROUNDS = 15
# The final fit has more accounts than a fold's, and supports more rounds.
ROUND_SCALE = 1.2


def fit_boosting(recipe: BoostingRecipe, sample: Sample, seed: int, fold_count: int = FOLD_COUNT) -> FitResult:
    trends = resolve_trends(recipe.trend, sample)
    for name in (name for name in trends if sample.predictors[name].type == "category"):
        raise CutlineError(
            f'Model {recipe.name}, trend: "{name}" has categories, and boosting takes only numbers here.'
        )
    train, notices = limit_rows(recipe.name, sample, recipe.max_rows)
    round_count, fold_log_odds = _cross_validate(recipe, train, trends, seed, fold_count)
    encoders, estimator = _fit_trees(train, trends, seed, min(round(ROUND_SCALE * round_count), recipe.max_rounds))
    line = fit_calibration(fold_log_odds, train.is_bad, train.weight, max_segments=1)
    ensemble = _scale_trees(estimator, line.intercept, line.slopes[0])
    model = BoostingModel(predictors=tuple(sample.predictors.values()), encoders=encoders, ensemble=ensemble)
    return FitResult(model, notices=notices, train_pd=line.compute_pd(fold_log_odds))


def _cross_validate(
    recipe: BoostingRecipe, train: Sample, trends: Mapping[str, int], seed: int, fold_count: int
) -> tuple[int, FloatArray]:
    """Return the number of rounds with the lowest out-of-fold loss, and the out-of-fold log-odds after them."""
    folds, fits, losses = assign_folds(train.draw, fold_count), [], np.zeros(recipe.max_rounds + 1)
    for in_fold in (folds == fold for fold in np.unique(folds)):
        others, held_out = train.select_rows(~in_fold), train.select_rows(in_fold)
        check_outcomes(recipe.name, others)
        encoders, estimator = _fit_trees(others, trends, seed, recipe.max_rounds, held_out)
        scores = estimator.validation_score_
        losses -= len(held_out) * np.pad(scores, (0, len(losses) - len(scores)), mode="edge")
        fits.append((in_fold, build_matrix(encoders, held_out.columns), convert_boosting(estimator)))
    round_count, log_odds = max(int(losses.round(6).argmin()), 1), np.empty(len(train))
    for in_fold, inputs, ensemble in fits:
        log_odds[in_fold] = ensemble.model_copy(update={"trees": ensemble.trees[:round_count]}).compute_output(inputs)
    return round_count, log_odds


def _fit_trees(
    sample: Sample, trends: Mapping[str, int], seed: int, round_count: int, held_out: Sample | None = None
) -> tuple[dict[str, Encoder], Any]:
    encoders, inputs = fit_encoders(sample, allows_nan=True)
    constraints, slices = np.zeros(inputs.shape[1], dtype=int), get_column_slices(encoders, sample.columns)
    constraints[[slices[name].start for name in trends]] = list(trends.values())
    estimator = HistGradientBoostingClassifier(
        **PARAMETERS,
        max_iter=round_count,
        monotonic_cst=constraints if trends else None,
        early_stopping=held_out is not None,
        n_iter_no_change=STALLED_ROUNDS,
        random_state=seed % 2**32,
    )
    options: dict[str, Array] = {"sample_weight": sample.weight} if np.ptp(sample.weight) else {}
    if held_out is not None:
        held_out_inputs = build_matrix(encoders, held_out.columns)
        options |= {"X_val": held_out_inputs, "y_val": held_out.is_bad, "sample_weight_val": held_out.weight}
    with limit_openmp_threads(choose_thread_count(inputs)):
        return encoders, estimator.fit(inputs, sample.is_bad, **options)


def _scale_trees(estimator: Any, intercept: float, slope: float) -> TreeEnsemble:
    """Return the trees with the calibration applied, in whole units, and with the mean value of each split node."""
    ensemble, trees = convert_boosting(estimator), list[Tree]()
    for tree, (predictor,) in zip(ensemble.trees, estimator._predictors, strict=True):
        values, counts = np.rint(slope * UNITS_PER_LOG_ODDS * tree.values), predictor.nodes["count"]
        # Children follow their parent, and a leaf is its own child.
        for node, (left, right) in reversed(list(enumerate(tree.children.tolist()))):
            values[node] = round(np.average(values[[left, right]], weights=counts[[left, right]]))
        trees.append(tree.model_copy(update={"values": values}))
    baseline = float(round(UNITS_PER_LOG_ODDS * (intercept + slope * ensemble.baseline)))
    return ensemble.model_copy(update={"trees": tuple(trees), "baseline": baseline, "divisor": UNITS_PER_LOG_ODDS})

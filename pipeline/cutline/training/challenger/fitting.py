"""Fitting of a challenger, with out-of-fold scores for calibration and for the train split."""

import warnings
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter
lazy from sklearn.kernel_approximation import Nystroem

from cutline.common.errors import CutlineError
from cutline.settings.recipes import SklearnRecipe
from cutline.training.challenger.calibration import fit_calibration
from cutline.training.challenger.conversion import convert_estimator, convert_kernel
from cutline.training.challenger.estimators import create_estimator
from cutline.training.challenger.evaluators import SklearnEstimator, compute_scores, limit_openmp_threads
from cutline.training.challenger.model import Classifier, SklearnModel, get_typical_value
from cutline.training.challenger.preprocessing import fit_encoders
from cutline.training.challenger.sampling import check_outcomes, choose_thread_count, limit_rows
from cutline.training.challenger.synthetic_rows import generate_landmarks, generate_probe
from cutline.training.folds import FOLD_COUNT, assign_folds
from cutline.training.model import FitResult
from cutline.training.predictors import FloatArray, Sample

# Each predictor that can be a reason costs one more scoring of the applicant.
MAX_EXPLAINED = 24
IMPORTANCE_ROWS = 500
# With this many unused accounts of each outcome, the final fit is calibrated on them instead of the folds.
MIN_HOLDOUT_PER_CLASS = 1000


def fit_challenger(recipe: SklearnRecipe, sample: Sample, seed: int, fold_count: int = FOLD_COUNT) -> FitResult:
    estimator, (train, notices) = create_estimator(recipe, seed), limit_rows(recipe.name, sample, recipe.max_rows)
    folds, fold_scores = assign_folds(train.draw, fold_count), np.empty(len(train))
    for fold in np.unique(folds):
        classifier = _fit_classifier(estimator, recipe, train.select_rows(folds != fold), seed)
        held_out = {name: values[folds == fold] for name, values in train.columns.items()}
        fold_scores[folds == fold] = classifier.score_columns(held_out)
    if not np.isfinite(fold_scores).all():
        raise CutlineError(f"Model {recipe.name}: the estimator returned NaN or infinite scores. Check `params`.")
    classifier = _fit_classifier(estimator, recipe, train, seed)
    calibration = fit_calibration(fold_scores, train.is_bad, train.weight)
    train_pd = calibration.compute_pd(fold_scores)
    if len(train) < len(sample):
        holdout = sample.select_rows(slice(len(train), 2 * len(train)))
        if MIN_HOLDOUT_PER_CLASS <= holdout.is_bad.sum() <= len(holdout) - MIN_HOLDOUT_PER_CLASS:
            calibration = fit_calibration(classifier.score_columns(holdout.columns), holdout.is_bad, holdout.weight)
    predictors, explained = tuple(sample.predictors.values()), _select_explained(classifier, train, fold_scores)
    model = SklearnModel(predictors=predictors, classifier=classifier, calibration=calibration, explained=explained)
    return FitResult(model, notices=notices, train_pd=train_pd)


def _fit_classifier(template: Any, recipe: SklearnRecipe, sample: Sample, seed: int) -> Classifier:
    check_outcomes(recipe.name, sample)
    estimator, is_bad, fit_options, kernel = sklearn.clone(template), sample.is_bad.astype(int), {}, None
    allows_nan = not recipe.kernel_features and get_tags(estimator).input_tags.allow_nan
    encoders, inputs = fit_encoders(sample, allows_nan=allows_nan)
    if sample.weight.min() < sample.weight.max():
        if has_fit_parameter(estimator, "sample_weight"):
            fit_options["sample_weight"] = sample.weight
        else:
            # Systematic resampling draws each row in proportion to its weight, to within one copy.
            cumulative = np.cumsum(sample.weight)
            rows = np.searchsorted(cumulative, (np.arange(len(sample)) + 0.5) * cumulative[-1] / len(sample))
            inputs, is_bad = inputs[rows], is_bad[rows]
    probe = generate_probe(inputs)
    thread_count = choose_thread_count(inputs)
    if recipe.kernel_features:
        gamma, component_count = 0.5 / (inputs.var(axis=0).sum() or 1.0), min(recipe.kernel_features, len(inputs))
        nystroem = Nystroem(gamma=gamma, n_components=component_count, random_state=seed % 2**32)
        kernel = convert_kernel(nystroem.fit(generate_landmarks(inputs, component_count, seed)))
        inputs, probe = kernel.transform_inputs(inputs), kernel.transform_inputs(probe)
    fitted = SklearnEstimator(
        estimator=estimator, sklearn_version=sklearn.__version__, probe=probe, probe_scores=np.empty(0)
    )
    try:
        # An iteration limit is a form of regularisation, and the validation split measures its effect.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), limit_openmp_threads(thread_count):
            estimator.fit(inputs, is_bad, **fit_options)
        fitted = fitted.model_copy(update={"probe_scores": compute_scores(fitted, probe)})
    except (TypeError, ValueError) as error:
        raise CutlineError(
            f"Model {recipe.name}: {type(estimator).__name__} could not be fitted. Check `params`. {error}"
        ) from error
    return Classifier(encoders=encoders, kernel=kernel, evaluator=convert_estimator(fitted))


def _select_explained(classifier: Classifier, sample: Sample, risk: FloatArray) -> tuple[str, ...]:
    """Return the predictors that add most to the scores of the riskiest 30% of accounts."""
    if len(sample.predictors) <= MAX_EXPLAINED:
        return tuple(sample.predictors)
    rows = np.flatnonzero(risk >= np.quantile(risk, 0.7))[:IMPORTANCE_ROWS]
    columns = {name: values[rows] for name, values in sample.columns.items()}
    typical = {name: get_typical_value(predictor) for name, predictor in sample.predictors.items()}
    scores = classifier.score_columns(columns)
    substituted = classifier.score_substitutions(columns, scores, typical)
    # Squaring ranks a rare, large effect, such as a bankruptcy, above a common, small one.
    importance = {name: ((scores - other).clip(0) ** 2).sum() for name, other in substituted.items()}
    return tuple(sorted(importance, key=lambda name: -importance[name])[:MAX_EXPLAINED])

"""`kind: imported`: an external score, mapped to a pd without rounding or re-ranking."""

from typing import Literal

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.notices import Notice
from cutline.training.model import FitResult, Model, sigmoid
from cutline.training.predictors import MIN_LEVEL_ROWS, Array, Columns, FloatArray, Sample, describe_numbers
lazy from cutline.settings.recipes import ImportedRecipe
lazy from cutline.training.logistic.selection import compute_auc
lazy from cutline.training.score_line import fit_line

# Beyond these log-odds the curve is logarithmic, so that extreme scores do not tie at a pd of 1.
MAX_LOG_ODDS = 20


class ImportedModel(Model):
    kind: Literal["imported"] = "imported"
    # The log-odds of bad are intercept + slope * score. With no slope, the score is itself the pd.
    intercept: float = 0.0
    slope: float | None = None
    missing_pd: float
    typical_pd: float
    code_pds: tuple[float, ...] = ()  # of each entry of the predictor's `code_labels`

    def predict(self, columns: Columns) -> tuple[FloatArray, FloatArray | None]:
        (predictor,) = self.predictors
        values = columns[predictor.name]
        score = predictor.mask_codes(values)
        pd = np.where(np.isnan(score), self.missing_pd, self.compute_pd(score))
        for code, code_pd in zip(predictor.code_labels, self.code_pds, strict=True):
            pd[values == code] = code_pd
        return pd, score

    def compute_pd(self, scores: FloatArray) -> FloatArray:
        """Return the pd of each score."""
        if self.slope is None:
            return scores
        log_odds = self.intercept + self.slope * scores
        clipped = np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS)
        return sigmoid(clipped + np.sign(log_odds) * np.log1p(np.log1p(np.abs(log_odds - clipped))))

    def compute_effects(self, columns: Columns) -> dict[str, FloatArray]:
        pd = np.append(self.predict(columns)[0], self.typical_pd).clip(1e-12, 1 - 1e-12)
        log_odds = np.log(pd / (1 - pd))
        return {self.predictors[0].name: log_odds[:-1] - log_odds[-1]}


def fit_imported(recipe: ImportedRecipe, sample: Sample) -> FitResult:
    """`sample` contains only the score column."""
    ((name, predictor),) = sample.predictors.items()
    values = sample.columns[name]
    # A pd from 0 to 1 is never a detected code.
    detected = (code for code in predictor.special_codes if recipe.scale != "pd" or not 0 <= code <= 1)
    codes = {*detected, *(code for code in recipe.special_codes if (values == code).any())}
    if codes != set(predictor.special_codes):
        predictor = predictor.model_copy(update={"special_codes": tuple(codes)})
        predictor = describe_numbers(predictor, values, sample.weight, detect=False)
    is_missing, is_scored = np.isnan(values), ~np.isnan(predictor.mask_codes(values))
    if not is_scored.any():
        raise CutlineError(f'Model {recipe.name}: column "{name}" is empty on train. Name another column.')
    missing_pd = (sample.select_rows(is_missing) if is_missing.any() else sample).bad_rate
    code_pds = tuple(_estimate_code_pd(sample, values == code) for code in predictor.code_labels)
    model = ImportedModel(predictors=(predictor,), missing_pd=missing_pd, typical_pd=sample.bad_rate, code_pds=code_pds)
    scored = sample.select_rows(is_scored)
    direction = -1 if recipe.scale == "higher_is_safer" else 1
    has_both_outcomes = scored.is_bad.min() < scored.is_bad.max()
    if has_both_outcomes:
        _check_direction(recipe, name, direction * scored.columns[name], scored)
    if recipe.scale == "pd":
        # Any pd is valid, whatever range train had.
        return FitResult(model.model_copy(update={"predictors": (predictor.model_copy(update={"low": 0, "high": 1}),)}))
    if not has_both_outcomes:
        raise CutlineError(f'Model {recipe.name}: train needs bads and goods that have a "{name}" to fit its pd.')
    intercept, slope = fit_line(scored.columns[name], scored)
    notices = []
    if slope * direction <= 0 and predictor.high > predictor.low:
        # A slope of the wrong sign would reverse the ranking. A nearly flat one preserves it.
        slope = direction * 0.01 / (predictor.high - predictor.low)
        intercept = np.log(scored.bad_rate / (1 - scored.bad_rate)) - slope * predictor.median
        message = f'On train, risk does not follow "{name}" as declared, so model {recipe.name} has a flat pd.'
        notices.append(Notice("imported_score_flat", message, "warning", recipe.name, (name,)))
    return FitResult(model.model_copy(update={"intercept": intercept, "slope": slope}), notices=notices)


def _estimate_code_pd(sample: Sample, is_code: Array) -> float:
    """Return the code's train bad rate. A rare code is padded to MIN_LEVEL_ROWS with average accounts."""
    weight = sample.weight[is_code]
    if not weight.any():
        return sample.bad_rate
    credibility = min(len(weight) / MIN_LEVEL_ROWS, 1)
    return float(credibility * np.average(sample.is_bad[is_code], weights=weight) + (1 - credibility) * sample.bad_rate)


def _check_direction(recipe: ImportedRecipe, name: str, risk: FloatArray, sample: Sample) -> None:
    auc = compute_auc(risk, sample.is_bad, sample.weight)
    bad_count = sample.is_bad.sum()
    # The standard error of the AUC of a random score.
    standard_error = np.sqrt((len(sample) + 1) / (12 * bad_count * (len(sample) - bad_count)))
    if auc < 0.5 - max(3 * standard_error, 0.01) or auc < min(0.3, 0.5 - 1.5 * standard_error):
        opposite_scale = "higher_is_riskier" if recipe.scale == "higher_is_safer" else "higher_is_safer"
        raise CutlineError(
            f'Model {recipe.name}: read as {recipe.scale}, "{name}" ranks backwards (train AUC {auc:.3f}). '
            f"Set scale: {opposite_scale}, or check `bad`."
        )

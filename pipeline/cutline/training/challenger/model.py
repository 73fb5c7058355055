"""`kind: sklearn`: a classifier with its preprocessing and calibration."""

from typing import Literal

import numpy as np

from cutline.training.challenger.calibration import Calibration
from cutline.training.challenger.evaluators import Evaluator, RbfKernel, compute_scores
from cutline.training.challenger.preprocessing import Encoder, build_matrix, get_column_slices, iterate_blocks
from cutline.training.model import PD_DECIMALS, Model
from cutline.training.predictors import Array, Columns, FloatArray, Predictor, StoredModel


class Classifier(StoredModel):
    encoders: dict[str, Encoder]
    kernel: RbfKernel | None
    evaluator: Evaluator

    def score_columns(self, columns: Columns) -> FloatArray:
        return np.concatenate(
            [[], *(self._score_matrix(inputs) for _, inputs in iterate_blocks(self.encoders, columns))]
        )

    def score_substitutions(self, columns: Columns, scores: FloatArray, substitutes: Columns) -> dict[str, FloatArray]:
        """Return, by predictor, what `scores` become if that predictor alone takes its one value in `substitutes`."""
        results = {name: scores.copy() for name in substitutes}
        column_slices = get_column_slices(self.encoders, columns)
        for block, inputs in iterate_blocks(self.encoders, columns):
            for name in substitutes:
                replacement = build_matrix({name: self.encoders[name]}, substitutes)
                differs = (inputs[:, column_slices[name]] != replacement).any(axis=1)
                if differs.any():
                    changed = inputs[differs]
                    changed[:, column_slices[name]] = replacement
                    results[name][block][differs] = self._score_matrix(changed)
        return results

    def _score_matrix(self, inputs: Array) -> FloatArray:
        return compute_scores(self.evaluator, self.kernel.transform_inputs(inputs) if self.kernel else inputs)


class SklearnModel(Model):
    kind: Literal["sklearn"] = "sklearn"
    classifier: Classifier
    calibration: Calibration
    explained: tuple[str, ...]  # the predictors that can be reasons

    def predict(self, columns: Columns) -> tuple[FloatArray, None]:
        return self.calibration.compute_pd(self.classifier.score_columns(columns)), None

    def compute_effects(self, columns: Columns) -> dict[str, FloatArray]:
        """Return the fall in log-odds if one predictor takes its median or mode."""
        classifier, to_log_odds = self.classifier, self.calibration.compute_log_odds
        typical = {predictor.name: get_typical_value(predictor) for predictor in self.predictors}
        scores = classifier.score_columns(columns)
        log_odds, typical_log_odds = to_log_odds(scores), to_log_odds(classifier.score_columns(typical))
        substituted = classifier.score_substitutions(columns, scores, {name: typical[name] for name in self.explained})
        effects = {name: (log_odds - to_log_odds(other)).round(PD_DECIMALS) for name, other in substituted.items()}
        # If two risk factors each suffice, no single substitution helps. Each is then tested on a typical account.
        is_unexplained = (log_odds > typical_log_odds) & ~np.any([effect > 0 for effect in effects.values()], axis=0)
        if is_unexplained.any():
            typical_rows = {name: value.repeat(is_unexplained.sum()) for name, value in typical.items()}
            for name, effect in effects.items():
                isolated = classifier.score_columns(typical_rows | {name: columns[name][is_unexplained]})
                effect[is_unexplained] = (to_log_odds(isolated) - typical_log_odds).round(PD_DECIMALS)
        return {name: effects[name] if name in effects else np.zeros(len(scores)) for name in typical}


def get_typical_value(predictor: Predictor) -> Array:
    return np.array([predictor.median]) if predictor.type == "number" else np.zeros(1, dtype=np.int32)

"""The interface of a fitted model."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cutline.common.notices import Notice
from cutline.training.predictors import Columns, FloatArray, Predictor, StoredModel

# Six decimals limit a model to a million distinct pds, whatever the size of the book.
PD_DECIMALS = 6

type Rows = list[dict[str, Any]]


class Model(StoredModel):
    """A row's results are independent of the other rows in its batch."""

    predictors: tuple[Predictor, ...]

    @abstractmethod
    def predict(self, columns: Columns) -> tuple[FloatArray, FloatArray | None]:
        """Return the `pd` as it is stored, and the score on the model's own scale if it has one."""

    @abstractmethod
    def compute_effects(self, columns: Columns) -> dict[str, FloatArray]:
        """Return, by predictor, the log-odds of bad that a row's value adds relative to a typical train account."""


@dataclass(frozen=True)
class FitResult:
    model: Model
    # Rows for raw tables such as `coefficients`, by table, without the `model` column.
    tables: dict[str, Rows] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    # For an estimator that can overfit: out-of-fold pds of the first len(train_pd) rows of the sample.
    train_pd: FloatArray | None = None
    train_score: FloatArray | None = None  # of the same rows, if the model has its own scale
    unadjusted: Model | None = None  # a scorecard before its overrides


def sigmoid(log_odds: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -700)))

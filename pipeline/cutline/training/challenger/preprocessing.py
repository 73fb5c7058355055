"""Encoding of predictors as the numeric matrix that an estimator takes."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from cutline.training.folds import assign_folds
from cutline.training.predictors import (
    MEDIAN_DIGITS,
    Array,
    Columns,
    ExtendedFloat,
    FloatArray,
    Predictor,
    Sample,
    StoredModel,
    mask_codes,
)
from cutline.training.rounding import round_to_scale

# A predictor with more categories is target encoded, which bounds the matrix width.
MAX_ONE_HOT_CATEGORIES = 12
# The prior of a category's bad rate is a group of average accounts with this many bads.
PRIOR_BADS = 10
BLOCK_ROWS = 8192
FLOAT32_MAX = float(np.finfo(np.float32).max)


class NumberEncoder(StoredModel):
    """Each special code has an indicator, and takes the median as its number. Any other infinity counts as missing."""

    codes: tuple[ExtendedFloat, ...] = ()
    code_value: float = 0.0

    def split_codes(self, values: Array) -> tuple[Array, list[Array]]:
        indicators = [values == code for code in self.codes]
        values = mask_codes(values, ()).clip(-FLOAT32_MAX, FLOAT32_MAX)
        for is_code in indicators:
            values[is_code] = self.code_value
        return values, indicators


class PassthroughEncoder(NumberEncoder):
    """A number, for an estimator that supports NaN."""

    form: Literal["as_is"] = "as_is"
    median: float | None  # imputed for NaN, if train had no missing value

    def encode_values(self, values: Array) -> list[Array]:
        values, indicators = self.split_codes(values)
        return [values if self.median is None else np.where(np.isnan(values), self.median, values), *indicators]


class ScalingEncoder(NumberEncoder):
    """A number centred on its median, with its tails compressed by asinh."""

    form: Literal["scaled"] = "scaled"
    median: float
    spread: float
    has_missing: bool

    def encode_values(self, values: Array) -> list[Array]:
        values, indicators = self.split_codes(values)
        is_missing = np.isnan(values)
        scaled = np.arcsinh((values - self.median) / self.spread)
        scaled[is_missing] = 0
        return [scaled, is_missing, *indicators] if self.has_missing else [scaled, *indicators]


class OneHotEncoder(StoredModel):
    form: Literal["indicators"] = "indicators"
    codes: tuple[int, ...]

    def encode_values(self, values: Array) -> list[Array]:
        return [values == code for code in self.codes]


class TargetEncoder(StoredModel):
    form: Literal["level_risk"] = "level_risk"
    risk: tuple[float, ...]  # of each category, then of UNSEEN and MISSING

    def encode_values(self, values: Array) -> list[Array]:
        return [np.array(self.risk)[values]]


Encoder = Annotated[PassthroughEncoder | ScalingEncoder | OneHotEncoder | TargetEncoder, Field(discriminator="form")]


def fit_encoders(sample: Sample, *, allows_nan: bool) -> tuple[dict[str, Encoder], Array]:
    """Return each predictor's encoder, and the training matrix."""
    encoders = {name: _fit_encoder(predictor, sample, allows_nan) for name, predictor in sample.predictors.items()}
    columns: list[Array] = []
    for name, encoder in encoders.items():
        if isinstance(encoder, TargetEncoder):
            columns.append(_cross_fit_target_encoding(name, sample))
        else:
            columns += encoder.encode_values(sample.columns[name])
    return encoders, np.ascontiguousarray(np.array(columns, dtype=float).T)


def build_matrix(encoders: dict[str, Encoder], columns: Columns) -> Array:
    return np.array([*encoder.encode_values(columns[name]) for name, encoder in encoders.items()], dtype=float).T


def get_column_slices(encoders: dict[str, Encoder], columns: Columns) -> dict[str, slice]:
    widths = (len(encoder.encode_values(columns[name][:0])) for name, encoder in encoders.items())
    edges = pairwise(accumulate(widths, initial=0))
    return {name: slice(*edge) for name, edge in zip(encoders, edges, strict=True)}


def iterate_blocks(encoders: dict[str, Encoder], columns: Columns) -> Iterator[tuple[slice, Array]]:
    """Yield the rows and the matrix of each block of `columns`."""
    for start in range(0, len(columns[next(iter(encoders))]), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        yield block, build_matrix(encoders, {name: columns[name][block] for name in encoders})


def _fit_encoder(predictor: Predictor, sample: Sample, allows_nan: bool) -> Encoder:
    values = sample.columns[predictor.name]
    if predictor.type == "category":
        if len(predictor.levels) > MAX_ONE_HOT_CATEGORIES:
            return TargetEncoder(risk=tuple(_compute_target_encoding(predictor.name, sample, sample.weight)))
        return OneHotEncoder(codes=tuple(np.unique(values).tolist()))
    is_present = ~np.isnan(predictor.mask_codes(values))
    codes, median = tuple(predictor.code_labels), predictor.median
    if allows_nan and is_present.any():
        return PassthroughEncoder(median=None if predictor.has_missing else median, codes=codes, code_value=median)
    distance = np.abs(values[is_present].clip(-FLOAT32_MAX, FLOAT32_MAX) - median)
    # The median of the non-zero deviations is robust to outliers and to a mass of equal values.
    spread = 1.5 * np.median(distance[distance > 0]) if distance.any() else 1.0
    spread = round_to_scale(spread, spread, MEDIAN_DIGITS)
    return ScalingEncoder(
        median=median, spread=spread, has_missing=predictor.has_missing, codes=codes, code_value=median
    )


def _compute_target_encoding(name: str, sample: Sample, weight: FloatArray) -> FloatArray:
    code_count = len(sample.predictors[name].levels) + 2
    codes, bad_rate = sample.columns[name] % code_count, sample.bad_rate
    bads = np.bincount(codes, weight * sample.is_bad, code_count)
    goods = np.bincount(codes, weight * (1 - sample.is_bad), code_count)
    prior = PRIOR_BADS / bad_rate
    return 2 * np.log((bads / bad_rate + prior) / (goods / (1 - bad_rate) + prior))


def _cross_fit_target_encoding(name: str, sample: Sample) -> FloatArray:
    """Encode each row from the other folds, so that its own outcome does not leak into its inputs."""
    fold, risk = assign_folds(sample.draw, 5, digits=6), np.empty(len(sample))
    for in_fold in (fold == number for number in range(5)):
        risk[in_fold] = _compute_target_encoding(name, sample, sample.weight * ~in_fold)[sample.columns[name][in_fold]]
    return risk

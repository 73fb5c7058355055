"""Predictor metadata, and the encoding of Arrow columns as the arrays that models take."""

import math
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import compress
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import BaseModel, PlainSerializer
lazy import pyarrow.compute as pc

from cutline.common.arrays import THREAD_COUNT, from_numpy, to_numpy
from cutline.common.identifiers import get_code_column
from cutline.training.code_detection import MIN_STORED_ROWS, detect_finite_codes
from cutline.training.labels import format_number
from cutline.training.rounding import round_outwards, round_to_scale

type FloatArray = NDArray[np.float64]
type Array = NDArray[Any]
# Numeric columns are float64, with NaN for missing. Categories are int32 indices into `levels`, MISSING or UNSEEN.
type Columns = Mapping[str, Array]
MISSING, UNSEEN = -1, -2
MIN_LEVEL_ROWS = 20
RANGE_DIGITS, MEDIAN_DIGITS = 2, 3  # the significant digits that are stored
# A predictor's nth letter code is encoded as n times this number.
LETTER_CODE_UNIT = -(2.0**100)
# JSON has no infinity, so it is stored as the string "inf" or "-inf".
ExtendedFloat = Annotated[float, PlainSerializer(lambda x: str(x) if math.isinf(x) else x, when_used="json")]


class StoredModel(BaseModel, frozen=True, defer_build=True):
    """A fitted object that is stored as plain JSON."""


class Predictor(StoredModel):
    name: str
    type: Literal["number", "category"]
    has_missing: bool
    median: float = 0.0
    low: float = 0.0
    high: float = 0.0
    levels: tuple[str, ...] = ()  # the categories with MIN_STORED_ROWS train rows, the most frequent first
    # Values of a number that are categories of their own. `median`, `low` and `high` describe the other values.
    special_codes: tuple[ExtendedFloat, ...] = ()
    letter_codes: tuple[str, ...] = ()
    # Ranges [start, end) for which the model has a bin that no train account filled.
    unfilled_ranges: tuple[tuple[ExtendedFloat, ExtendedFloat], ...] = ()

    @property
    def input_columns(self) -> list[str]:
        return [self.name, get_code_column(self.name)] if self.letter_codes else [self.name]

    @property
    def code_labels(self) -> dict[float, str]:
        """The label of each special code, then of each letter code, by encoded value."""
        letters = {number * LETTER_CODE_UNIT: letter for number, letter in enumerate(self.letter_codes, 1)}
        return {code: format_number(code) for code in self.special_codes} | letters

    def encode(self, column: pa.Array | pa.ChunkedArray) -> Array:
        """Encode the predictor's own column. `encode_columns` also reads its letter codes."""
        return to_floats(column) if self.type == "number" else _find_indices(column, self.levels)

    def mask_codes(self, values: FloatArray) -> FloatArray:
        return mask_codes(values, self.code_labels)

    def is_missing(self, values: Array) -> Array:
        return np.isnan(values) if self.type == "number" else values == MISSING


@dataclass(frozen=True)
class Sample:
    """Train accounts with a known outcome, sorted by `draw`: the first n are a seeded random sample."""

    predictors: Mapping[str, Predictor]
    columns: Columns
    is_bad: FloatArray  # 0 or 1
    weight: FloatArray  # averages 1, so that the scale of the weights changes no test
    draw: FloatArray  # uniform on [0, 1), from the hash of the account's id and the seed

    def __len__(self) -> int:
        return len(self.is_bad)

    @property
    def bad_rate(self) -> float:
        return float(self.weight @ self.is_bad / self.weight.sum())

    def select_columns(self, names: Iterable[str]) -> Self:
        predictors = {name: self.predictors[name] for name in names}
        return replace(self, predictors=predictors, columns={name: self.columns[name] for name in predictors})

    def select_rows(self, rows: slice | Array) -> Sample:
        columns, weight = {name: values[rows] for name, values in self.columns.items()}, self.weight[rows]
        return Sample(self.predictors, columns, self.is_bad[rows], weight / weight.mean(), self.draw[rows])


def build_sample(
    table: pa.Table,
    is_bad: Array,
    weight: Array,
    draw: Array,
    *,
    ordinary: Collection[str] = (),
    order: Array | None = None,
    min_level_rows: int = MIN_STORED_ROWS,
) -> Sample:
    """Describe and encode each column of `table`. String columns are categorical, and all others numeric.

    A code column gives the letter codes of its predictor. No finite code is detected in the `ordinary` columns.
    `order` sorts the rows by `draw`, and is needed if draws tie.
    """
    order = np.argsort(draw) if order is None else order
    # Summed in a fixed order, as the last digit of a weight can decide a tie between a tree's splits.
    weight = weight / weight[order].mean()
    sorted_weight = weight[order]

    def encode_predictor(name: str) -> tuple[Predictor, Array]:
        column = table[name].combine_chunks()
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            predictor = _describe_categories(name, column, weight, min_level_rows)
            return predictor, predictor.encode(column).take(order)
        letters = _encode_dictionary(table[get_code_column(name)])[0] if get_code_column(name) in names else []
        predictor = Predictor(name=name, type="number", has_missing=False, letter_codes=tuple(sorted(letters)))
        values = encode_columns([predictor], table)[name].take(order)
        return describe_numbers(predictor, values, sorted_weight, detect=name not in ordinary), values

    names = set(table.column_names)
    predictor_names = (name for name in table.column_names if not name.startswith(get_code_column("")))
    with ThreadPoolExecutor(THREAD_COUNT) as executor:
        encoded = list(executor.map(encode_predictor, predictor_names))
    predictors = {predictor.name: predictor for predictor, _ in encoded}
    columns = {predictor.name: values for predictor, values in encoded}
    return Sample(predictors, columns, is_bad[order].astype(float), sorted_weight, draw[order])


def encode_columns(predictors: Iterable[Predictor], table: pa.Table | pa.RecordBatch) -> Columns:
    """`table` has the `input_columns` of each predictor. A letter code that train lacked is encoded as missing."""
    columns = {}
    for predictor in predictors:
        values = predictor.encode(table[predictor.name])
        if predictor.letter_codes:
            indices = _find_indices(table[get_code_column(predictor.name)], predictor.letter_codes)
            values = np.where(indices >= 0, (indices + 1) * LETTER_CODE_UNIT, values)
        columns[predictor.name] = values
    return columns


def mask_codes(values: FloatArray, codes: Collection[float]) -> FloatArray:
    """Return `values` with NaN in place of `codes` and of infinities."""
    is_masked = np.isinf(values)
    for code in codes:
        is_masked |= values == code
    return np.where(is_masked, np.nan, values) if is_masked.any() else values


def describe_numbers(predictor: Predictor, values: FloatArray, weight: FloatArray, *, detect: bool) -> Predictor:
    """Return `predictor` with the statistics of `values`. Infinities become codes; `detect` adds finite ones."""
    codes, is_ordinary, has_missing = set(predictor.special_codes), np.isfinite(values), False
    if not is_ordinary.all():
        non_finite = values[~is_ordinary]
        has_missing = bool(np.isnan(non_finite).any())
        codes.update(np.unique(non_finite[np.isinf(non_finite)]).tolist())
    for code in predictor.code_labels:
        is_ordinary &= values != code
    if not is_ordinary.all():
        values, weight = values[is_ordinary], weight[is_ordinary]
    low, median, high = 0.0, 0.0, 0.0
    if len(values):
        low, high = float(values.min()), float(values.max())
        if detect and (detected := detect_finite_codes(values, low, high)):
            codes.update(detected)
            is_ordinary = ~np.isin(values, detected)
            values, weight = values[is_ordinary], weight[is_ordinary]
            low, high = float(values.min()), float(values.max())
        median = float(compute_quantiles(values, weight, [0.5])[0])
        if low < high:
            median = round_to_scale(median, min(abs(median), high - low), MEDIAN_DIGITS)
            low, high = round_outwards(low, high, RANGE_DIGITS)
            median = min(max(median, low), high)
        elif len(values) < MIN_STORED_ROWS:
            low = median = high = round_to_scale(median, median, RANGE_DIGITS)
    statistics = {"has_missing": has_missing, "median": median, "low": low, "high": high}
    return predictor.model_copy(update=statistics | {"special_codes": tuple(sorted(codes))})


def _describe_categories(name: str, column: pa.Array | pa.ChunkedArray, weight: FloatArray, min_rows: int) -> Predictor:
    labels, indices = _encode_dictionary(column)
    totals = np.bincount(indices, weight, len(labels) + 1)[:-1].round(6)
    is_stored = np.bincount(indices, minlength=len(labels) + 1)[:-1] >= min_rows
    levels = tuple(label for _, label in sorted(compress(zip(-totals, labels, strict=True), is_stored)))
    return Predictor(name=name, type="category", has_missing=column.null_count > 0, levels=levels)


def compute_quantiles(values: FloatArray, weight: FloatArray, probabilities: Iterable[float]) -> FloatArray:
    """Return inverse-CDF quantiles, for which a weight of k equals k copies."""
    targets = np.fromiter(probabilities, float) * (1 - 1e-12)
    if weight.min() == weight.max():
        ranks = np.maximum(np.ceil(targets * len(values)).astype(int) - 1, 0)
        return (np.partition(values, ranks[0]) if len(ranks) == 1 else np.sort(values))[ranks]
    order = np.argsort(values)
    cumulative = np.cumsum(weight[order])
    return values[order[np.searchsorted(cumulative, targets * cumulative[-1])]]


def to_floats(column: pa.Array | pa.ChunkedArray) -> FloatArray:
    return to_numpy(column.cast(pa.float64(), safe=False))


def to_labels(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Cast to strings. Integral floats are formatted as integers, where Arrow's cast would give 1e+11."""
    text = column.cast(pa.large_string())
    if not pa.types.is_floating(column.type):
        return text
    is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), from_numpy(np.array([1e18]))[0]))
    return pc.if_else(is_whole, column.cast(pa.int64(), safe=False).cast(pa.large_string()), text)


def _find_indices(column: pa.Array | pa.ChunkedArray, categories: Iterable[str]) -> Array:
    """Return each row's index into `categories`, or MISSING or UNSEEN."""
    labels, indices = _encode_dictionary(column)
    codes_by_category = {category: code for code, category in enumerate(categories)}
    codes = [codes_by_category.get(label, UNSEEN) for label in labels]
    return np.array([*codes, MISSING], dtype=np.int32)[indices]


def _encode_dictionary(column: pa.Array | pa.ChunkedArray) -> tuple[list[str], Array]:
    """Return the distinct labels and each row's index into them. NULL has the index len(labels)."""
    encoded = to_labels(column).dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    null_index = from_numpy(np.array([len(encoded.dictionary)], np.int32))[0]
    return encoded.dictionary.to_pylist(), to_numpy(pc.coalesce(encoded.indices, null_index))

"""The label of each account in each segmentation."""

from itertools import pairwise
from typing import Any

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column
from cutline.common.templates import render_query
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import qualify_column
from cutline.settings.schema import Settings
from cutline.training.predictors import compute_quantiles, to_floats

MAX_SEGMENTS = 1000
# A number with more distinct values is reported in about ten bands, cut on a sample.
MAX_NUMERIC_SEGMENTS, BAND_SAMPLE_SIZE = 60, 50_000


def bind_segments(engine: Engine, settings: Settings, schema: InputSchema) -> dict[str, str]:
    """Return SQL over `loan` for the label in each of `settings.segments`."""
    names = [find_column(name, schema.types, "segments") for name in settings.segments]
    if settings.clusters and "cluster" in names:
        raise CutlineError('segments: "cluster" names the K-means segments. Rename the column, or set clusters: 0.')
    return {name: _bind_label(engine, name, schema.types[name]) for name in names}


def _bind_label(engine: Engine, name: str, column_type: str) -> str:
    """A category is its own label, a date is labelled by its month, and a number by its value or band."""
    column = qualify_column(name)
    if column_type == "number":
        return bind_number_label(engine, column, MAX_NUMERIC_SEGMENTS, 10)
    expression = f"substr(cast({column} as varchar), 1, 7)" if column_type == "date" else column
    if len(_list_values(engine, expression, MAX_SEGMENTS)) > MAX_SEGMENTS:
        raise CutlineError(f'segments: "{name}" has over {MAX_SEGMENTS:,} values. Group them into fewer.')
    return expression


def bind_number_label(engine: Engine, column: str, max_values: int, band_count: int) -> str:
    """Return SQL for a number's value as text or, if it has over `max_values`, for its band."""
    if len(values := _list_values(engine, column, max_values)) > max_values:
        labels = _cut_bands(engine, column, band_count)
        return render_query("dataset/segment_label", column=column, operator="<=", labels=labels)
    labels = {value: f"{value:.15g}" for value in sorted(values)}
    return render_query("dataset/segment_label", column=column, operator="=", labels=labels)


def _list_values(engine: Engine, expression: str, max_values: int) -> list[Any]:
    """Return the distinct values, up to `max_values` + 1 of them."""
    rows = engine.run_query("dataset/segment_values", expression=expression, is_sample=False, limit=max_values + 1)
    return [row["value"] for row in rows]


def _cut_bands(engine: Engine, column: str, band_count: int) -> dict[float, str]:
    """Return each band's label by its upper bound."""
    edges = compute_band_edges(engine, column, band_count)
    inner = (f"over {low:.15g} to {high:.15g}" for low, high in pairwise(edges))
    labels = [f"up to {edges[0]:.15g}", *inner, f"over {edges[-1]:.15g}"]
    return {edge: f"{index + 1:02}: {labels[index]}" for index, edge in enumerate([*edges, np.inf])}


def compute_band_edges(engine: Engine, column: str, band_count: int) -> list[float]:
    """Return the rounded quantiles that cut the accounts into about `band_count` bands of `column`."""
    select = render_query("dataset/segment_values", expression=column, is_sample=True, limit=BAND_SAMPLE_SIZE)
    values = to_floats(engine.fetch_table(select)["value"])
    return _round_edges(set(compute_quantiles(values, np.ones(len(values)), np.arange(1, band_count) / band_count)))


def _round_edges(quantiles: set[float]) -> list[float]:
    """A quantile is one account's value, so keep three significant digits, or four if three would merge bands."""
    coarse, fine = ({float(f"{quantile:.{digits}g}") for quantile in quantiles} for digits in (3, 4))
    return sorted(coarse if len(coarse) == len(fine) else fine)

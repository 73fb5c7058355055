"""The groups of each protected column, and the predictors that stand in for it."""

import numpy as np
import pyarrow as pa

from cutline.common.arrays import to_numpy
from cutline.common.identifiers import quote_literal
from cutline.common.templates import render_query
from cutline.dataset.labels import count_values
from cutline.dataset.protected_columns import list_protected_columns
from cutline.dataset.segments import bind_number_label
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import qualify_column
from cutline.settings.schema import Settings
from cutline.training.predictors import Array, FloatArray, compute_quantiles, to_floats
from cutline.warehouse.state import SqlVariables

MAX_CATEGORIES, MIN_CATEGORY_ROWS = 30, 10
MAX_NUMERIC_GROUPS, BAND_COUNT = 12, 5
PROXY_SAMPLE_SIZE = 20_000


def compile_fairness(engine: Engine, settings: Settings, schema: InputSchema) -> SqlVariables:
    """Return SQL for the group in each protected column, and write `raw.proxies` if there is one."""
    names = list_protected_columns(engine, settings, schema)
    labels = {name: _bind_group(engine, name, schema.types[name]) for name in names}
    if labels:
        predictors = [row["predictor"] for row in engine.run_query("policy/model_predictors")]
        columns = {name: qualify_column(name) for name in predictors}
        columns |= {f"_cutline_group_{name}": label for name, label in labels.items()}
        sample = engine.fetch_table(render_query("policy/book_sample", columns=columns, sample_size=PROXY_SAMPLE_SIZE))
        weight = to_floats(sample["_cutline_weight"])
        codes = {name: _encode_classes(sample[name], weight) for name in columns}
        rows = (
            {
                "attribute": name,
                "predictor": predictor,
                "association": compute_cramers_v(codes[f"_cutline_group_{name}"], codes[predictor], weight),
            }
            for name in names
            for predictor in predictors
        )
        engine.write_rows("raw.proxies", rows)
    return SqlVariables(protected_groups=labels)


def compute_cramers_v(first: Array, second: Array, weight: FloatArray) -> float:
    """Return Cramér's V of two arrays of class numbers, with Bergsma's correction for chance."""
    row_count, column_count = int(first.max()) + 1, int(second.max()) + 1
    shares = np.bincount(first * column_count + second, weight, row_count * column_count).reshape(row_count, -1)
    shares /= shares.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    degrees = max(weight.sum() ** 2 / (weight**2).sum() - 1, 1)
    phi_squared = ((shares - expected) ** 2 / expected).sum() - (row_count - 1) * (column_count - 1) / degrees
    size = min(count - 1 - (count - 1) ** 2 / degrees for count in (row_count, column_count))
    return float(np.sqrt(np.clip(phi_squared / size, 0, 1))) if size > 0 else 0.0


def _bind_group(engine: Engine, name: str, column_type: str) -> str:
    """A number is grouped by its value or band, a date by its year's, and a text by its commonest values."""
    column = qualify_column(name)
    if column_type != "text":
        number = f"year({column})" if column_type == "date" else column
        return bind_number_label(engine, number, MAX_NUMERIC_GROUPS, BAND_COUNT)
    counts = list(count_values(engine, "raw.input", column, "true").items())[:MAX_CATEGORIES]
    common = [quote_literal(str(value)) for value, count in counts if count >= MIN_CATEGORY_ROWS]
    return render_query("policy/category_label", column=column, literals=common)


def _encode_classes(column: pa.ChunkedArray, weight: FloatArray) -> Array:
    """Return a class number from 0 for each category, or for each tenth of a number. Missing is a class."""
    if pa.types.is_floating(column.type):
        values = to_floats(column)
        is_known = np.isfinite(values)
        cuts = np.unique(values[is_known])
        if len(cuts) > 10:
            cuts = np.unique(compute_quantiles(values[is_known], weight[is_known], np.arange(1, 10) / 10))
        codes = np.where(is_known, np.searchsorted(cuts, values), -1)
    else:
        codes = to_numpy(column.combine_chunks().dictionary_encode().indices, -1)
    return np.unique_inverse(codes).inverse_indices

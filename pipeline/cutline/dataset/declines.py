"""Declined applicants: their scores, and the kinds of applicant that were almost always declined."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot.dialects.duckdb import DuckDB

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column, quote_identifier, quote_literal
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.scoring import BookScorer
from cutline.dataset.screening import ExclusionCode
from cutline.engines.protocol import Engine
from cutline.engines.tables import get_table_schemas
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import (
    BoundExpression,
    bind_expression,
    list_bound_columns,
    qualify_column,
    split_conjunction,
)
from cutline.settings.schema import Settings
from cutline.training.decline_patterns import Condition, Feature, find_decline_patterns
from cutline.training.model import Model
from cutline.training.predictors import FloatArray, to_floats
from cutline.warehouse.state import SqlVariables

SAMPLE_SIZE, MAX_CATEGORIES = 20_000, 20


def score_declines(
    engine: Engine,
    settings: Settings,
    schema: InputSchema,
    models: Mapping[int, Model],
    present: Collection[str],
) -> tuple[SqlVariables, list[Notice]]:
    """Write `raw.decline_scores`. `models` are by position, and `raw.declines` has values in the columns `present`."""
    parts = (bind_expression(text, "where", schema) for text in split_conjunction(settings.where or "true", "where"))
    where = " and ".join(["true", *(sql for sql in parts if set(present).issuperset(list_bound_columns(sql)))])
    weight = settings.weight and find_column(settings.weight, schema.types, "weight")
    selection = {"where": where, "weight": qualify_column(weight) if weight and weight in present else "1e0"}
    (totals,) = engine.run_query("policy/decline_totals", **selection)
    if totals["invalid_count"]:
        raise CutlineError(
            f'Column "{weight}" is empty or negative for {totals["invalid_count"]:,} of the declined. Fill it in.'
        )
    if not totals["declined"]:
        raise CutlineError(f"where: `{settings.where}` keeps none of the declined. Relax it.")

    columns = dict.fromkeys([*p.input_columns for model in models.values() for p in model.predictors])
    scores_schema = get_table_schemas()["raw.scores"]
    scorer = BookScorer(
        {str(key): model for key, model in models.items()}, {}, {str(key): key for key in models}, scores_schema
    )
    engine.write_blocks(
        "raw.decline_scores",
        render_query("policy/decline_sample", **selection, columns=columns, sample_size=None),
        scores_schema,
        scorer,
    )

    # A knock-out rule leaves its column constant in the book.
    rows = engine.run_query("policy/exclusions")
    names = [row["predictor"] for row in rows if row["reason_code"] in (None, ExclusionCode.CONSTANT)]
    names = [name for name in names if name in present and schema.types[name] != "date"]
    samples = [
        engine.fetch_table(
            render_query(
                "policy/book_sample", columns={name: qualify_column(name) for name in names}, sample_size=SAMPLE_SIZE
            )
        ),
        engine.fetch_table(render_query("policy/decline_sample", **selection, columns=names, sample_size=SAMPLE_SIZE)),
    ]
    kinds = _find_kinds(samples, [totals["booked"], totals["declined"]], names, schema)
    variables = SqlVariables(decline_weight=selection["weight"], declined_kinds={kind.text: kind.sql for kind in kinds})
    if not kinds:
        return variables, []
    message = "Some kinds of applicant were almost always declined. The book says little of them, so they are referred."
    columns = dict.fromkeys([*kind.columns for kind in kinds])
    return variables, [
        Notice("declined_kinds", message, columns=tuple(columns), values=tuple(kind.text for kind in kinds))
    ]


def _find_kinds(
    samples: Sequence[pa.Table], totals: Sequence[float], names: Sequence[str], schema: InputSchema
) -> list[BoundExpression]:
    """`samples` and `totals` are those of the book, then of the declined."""
    weights = [to_floats(sample["_cutline_weight"]) for sample in samples]
    weight = np.concatenate([values * total / values.sum() for values, total in zip(weights, totals, strict=True)])
    is_declined = np.arange(len(weight)) >= len(samples[0])
    columns = {name: pa.chunked_array([*sample[name].chunks for sample in samples]) for name in names}
    patterns = find_decline_patterns(dict(_list_features(columns)), is_declined, weight)
    texts = (" and ".join(map(_format_condition, pattern)) for pattern in patterns)
    return [BoundExpression.from_sql(text, bind_expression(text, "declines", schema)) for text in texts]


def _list_features(columns: Mapping[str, pa.ChunkedArray]) -> Iterator[tuple[Feature, FloatArray]]:
    for name, column in columns.items():
        if pa.types.is_floating(column.type):
            yield Feature(name), to_floats(column)
            continue
        counts = sorted(
            pc.value_counts(column.drop_null()).to_pylist(), key=lambda row: (-row["counts"], row["values"])
        )
        for row in counts[:MAX_CATEGORIES]:
            yield Feature(name, row["values"]), to_floats(pc.equal(column, row["values"]).cast(pa.float64()))


def _format_condition(condition: Condition) -> str:
    name, category = condition.feature.column, condition.feature.category
    column = name if name.isidentifier() and name.upper() not in DuckDB.Tokenizer.KEYWORDS else quote_identifier(name)
    if category is not None:
        return f"{column} {'=' if condition.is_above else '<>'} {quote_literal(category)}"
    return f"{column} {'>' if condition.is_above else '<='} {condition.threshold:.15g}"

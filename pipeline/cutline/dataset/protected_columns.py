"""The book's protected columns, whether or not a model may use them."""

from functools import partial

from cutline.common.identifiers import find_column
from cutline.common.templates import render_query
from cutline.dataset.protected import classify_name, is_adult_range
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import qualify_column
from cutline.settings.schema import Settings
from cutline.training.predictors import to_floats

_SAMPLE_SIZE = 10_000


def list_protected_columns(engine: Engine, settings: Settings, schema: InputSchema) -> list[str]:
    """Return those recognised by name, and those in `protected`. A column derived from one is not added."""
    listed = {find_column(name, schema.types, "protected") for name in settings.protected}

    def has_adult_range(name: str) -> bool:
        if schema.types[name] != "number":
            return True
        parameters = {"expression": qualify_column(name), "is_sample": True, "limit": _SAMPLE_SIZE}
        return is_adult_range(
            to_floats(engine.fetch_table(render_query("dataset/segment_values", **parameters))["value"])
        )

    return [name for name in schema.types if name in listed or classify_name(name, partial(has_adult_range, name))]

"""Recipe options that are given by column, such as `trend`."""

from collections.abc import Mapping

from cutline.common.identifiers import find_column
from cutline.training.predictors import Sample

RISING, FALLING = 1, -1


def resolve_columns[T](option: Mapping[str, T], sample: Sample, setting: str) -> dict[str, T]:
    """Return `option` with its keys in the input's spelling."""
    return {find_column(name, sample.predictors, setting): value for name, value in option.items()}


def resolve_trends(trends: Mapping[str, str], sample: Sample) -> dict[str, int]:
    directions = {name: RISING if trend == "rising" else FALLING for name, trend in trends.items()}
    return resolve_columns(directions, sample, "trend")

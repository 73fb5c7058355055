"""Parsing of the cut points and groups that a recipe gives in `bins`."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import normalize_name
from cutline.training.bins import Bins
from cutline.training.code_detection import MIN_STORED_ROWS
from cutline.training.predictors import Array, Predictor


def parse_manual_cuts(name: str, manual_bins: Sequence[Sequence[str]]) -> Bins:
    """Missing values join the range in which the list has the word `missing`."""
    cuts, missing_from = list[float](), None
    for text in (text for group in manual_bins for text in group):
        if normalize_name(text) == "missing" and missing_from is None:
            missing_from = cuts[-1] if cuts else -math.inf
        elif (cut := parse_number(text)) is not None:
            cuts.append(cut)
        else:
            raise CutlineError(
                f'bins: "{name}" is numeric, so give its cut points, such as [25, 40], with `missing` at most once; '
                f'"{text}" is not a number.'
            )
    cuts = sorted(set(cuts))
    return Bins(cuts=tuple(cuts), missing_bin=None if missing_from is None else bisect_right(cuts, missing_from))


def parse_manual_groups(predictor: Predictor, manual_bins: Sequence[Sequence[str]]) -> tuple[Array, int | None]:
    """Return each category's group, and the group that names `missing`. Unlisted categories share the last."""
    group = np.full(len(predictor.levels) + 1, len(manual_bins))
    categories = [category for categories in manual_bins for category in categories]
    # A category that is itself named missing takes precedence.
    codes = find_categories((*predictor.levels, "missing"), predictor.name, categories, "bins")
    group[codes] = np.repeat(np.arange(len(manual_bins)), list(map(len, manual_bins)))
    return group[:-1], int(group[-1]) if group[-1] < len(manual_bins) else None


def find_categories(levels: Sequence[str], name: str, categories: Sequence[str], setting: str) -> list[int]:
    """Return the index into `levels` of each of the `categories` of column `name`."""
    codes_by_name = {normalize_name(category): code for code, category in reversed(list(enumerate(levels)))}
    codes: list[int] = []
    for category in categories:
        if (code := codes_by_name.get(normalize_name(category))) is None:
            problem = f'fewer than {MIN_STORED_ROWS} train accounts have "{category}" in "{name}"'
            raise CutlineError(f"{setting}: {problem}. {suggest_choice(category, levels)}")
        if code in codes:
            raise CutlineError(f'{setting}: "{category}" is listed twice for "{name}". Keep it in one position.')
        codes.append(code)
    return codes


def parse_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None

"""The bins and points of a card file, checked for gaps and overlaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.training.bins import Bins
from cutline.training.labels import format_number
from cutline.training.predictors import Predictor
from cutline.training.scorecard.bin_labels import BinLabel, parse_group_label, parse_range_label
from cutline.training.scorecard.manual import parse_number


@dataclass(frozen=True)
class CardRow:
    location: str  # the file and line
    predictor: str
    label: str
    points: float

    def refuse(self, problem: str) -> NoReturn:
        raise CutlineError(f'{self.location}: bin "{self.label}" of "{self.predictor}" {problem}')


@dataclass(frozen=True)
class CardBins:
    bins: Bins
    points: list[float | None]  # by bin; None if the file has no row for it
    categories: tuple[str, ...] = ()  # in the order of `bins.group_of_level`


def read_ranges(rows: Sequence[CardRow], predictor: Predictor, declared_codes: Sequence[str]) -> CardBins:
    """A row labelled only `special` gives the points of `declared_codes`."""
    labels = [(row, parse_range_label(row.label, row.predictor) or _refuse_label(row)) for row in rows]
    ranges = sorted(((label.range, index) for index, (_, label) in enumerate(labels) if label.range))
    if not ranges:
        rows[0].refuse('is not a range, nor is any other. Add a row such as "any number".')
    end = -math.inf
    for (low, high), index in ranges:
        if low >= high:
            rows[index].refuse("is empty: its lower bound must be below its upper bound.")
        if low < end:
            rows[index].refuse(f"overlaps the bin below it, which ends at {format_number(end)}. Correct a bound.")
        if low > end:
            rows[index].refuse(f"leaves a gap from {format_number(end)} to {format_number(low)}. Correct a bound.")
        end = high
    if end < math.inf:
        rows[ranges[-1][1]].refuse(f'leaves a gap above it. Add a row for ">= {format_number(end)}".')
    points = [rows[index].points for _, index in ranges]
    code_points = _read_codes(labels, predictor, declared_codes)
    for code, label in predictor.code_labels.items():
        if math.isinf(code):
            code_points.setdefault(code, points[-1 if code > 0 else 0])
        elif code not in code_points and label in predictor.letter_codes:
            rows[-1].refuse(f'is the last, and no bin has the code {label}. Add a row for "special {label}".')
    missing = _find_single_row([row for row, label in labels if label.has_missing], "missing values")
    missing_bin = next((position for position, (_, index) in enumerate(ranges) if rows[index] is missing), None)
    bins = Bins(
        cuts=tuple(low for (low, _), _ in ranges[1:]), special_codes=tuple(code_points), missing_bin=missing_bin
    )
    return CardBins(bins, [*points, *code_points.values(), *([_get_points(missing)] * (missing_bin is None))])


def read_groups(rows: Sequence[CardRow]) -> CardBins:
    labels = [(row, parse_group_label(row.label)) for row in rows]
    groups = [(row, label.values) for row, label in labels if label.values]
    categories: dict[str, tuple[str, int]] = {}
    for group, (row, values) in enumerate(groups):
        for category in values:
            if normalize_name(category) in categories:
                row.refuse(f'overlaps another that has "{category}". Keep each category in one bin.')
            categories[normalize_name(category)] = category, group
    missing = _find_single_row([row for row, label in labels if label.has_missing], "missing values")
    unseen = _find_single_row([row for row, label in labels if label.has_unseen], "unseen categories")
    missing_bin = next((group for group, (row, _) in enumerate(groups) if row is missing), None)
    group_of_level = tuple(group for _, group in categories.values())
    bins = Bins(group_of_level=group_of_level, missing_bin=missing_bin, level_order=tuple(range(len(categories))))
    points = [*(row.points for row, _ in groups), _get_points(unseen)]
    points += [_get_points(missing)] * (missing_bin is None)
    return CardBins(bins, points, tuple(category for category, _ in categories.values()))


def _read_codes(
    labels: Sequence[tuple[CardRow, BinLabel]], predictor: Predictor, declared_codes: Sequence[str]
) -> dict[float, float]:
    """Return the points of each special code, by encoded value."""
    known = {normalize_name(label): code for code, label in predictor.code_labels.items()}
    known |= {"inf": math.inf, "-inf": -math.inf}
    points = {}
    for row, label in labels:
        for text in () if label.range or label.has_missing else label.values or declared_codes:
            if (code := known.get(normalize_name(text), parse_number(text))) is None:
                row.refuse("has a code that no train account has. Correct or remove the row.")
            if code in points:
                row.refuse(f"overlaps another that has the code {text}. Keep one.")
            points[code] = row.points
    return points


def _get_points(row: CardRow | None) -> float | None:
    return None if row is None else row.points


def _find_single_row(rows: Sequence[CardRow], subject: str) -> CardRow | None:
    if len(rows) > 1:
        rows[1].refuse(f"overlaps another that has {subject}. Keep one.")
    return rows[0] if rows else None


def _refuse_label(row: CardRow) -> NoReturn:
    row.refuse(
        'is not a range that includes its lower bound only. Write "< 10", "10 to < 20", ">= 20", "special -9" or '
        '"missing". If the numbers are codes, list the column in `categorical`.'
    )

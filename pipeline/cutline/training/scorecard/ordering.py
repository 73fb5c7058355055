"""The order of a predictor's categories, where their names make it plain."""

import re
from collections.abc import Sequence

from cutline.training.predictors import Predictor

MIN_ORDERED_CATEGORIES = 3
# Such as "n/a" beside "1 year" and "2 years". Each gets a bin of its own.
MAX_UNORDERED_CATEGORIES = 2
DAYS_BY_UNIT = frozendict(day=1, week=7, month=30, year=360, yr=360)
_BELOW = r"<=?|≤|under|below|less than|up to"
_ABOVE = r">=?|≥|over|above|more than"
_NUMBER = r"[$€£]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?[km%]?"
_BAND = re.compile(
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? *(?P<low>{_NUMBER})"
    rf"(?: *(?:-|\N{{EN DASH}}|to) *(?P<high>{_NUMBER}))?"
    rf" *(?P<plus>\+)? *(?:(?P<unit>{'|'.join(DAYS_BY_UNIT)})s?)? *(?P<open>\+|or more|and over)?",
    re.IGNORECASE,
)


def infer_order(predictor: Predictor) -> list[int]:
    """Return the codes of the bands, durations or letter grades in ascending order. Empty if there is no order."""
    keys = _parse_bands(predictor.levels) or _parse_grades(predictor)
    is_plain = len(keys) >= max(MIN_ORDERED_CATEGORIES, len(predictor.levels) - MAX_UNORDERED_CATEGORIES)
    return sorted(keys, key=keys.__getitem__) if is_plain and len(set(keys.values())) == len(keys) else []


def _parse_bands(categories: Sequence[str]) -> dict[int, tuple[float, float]]:
    matches = {code: match for code, category in enumerate(categories) if (match := _BAND.fullmatch(category))}
    # Bare numbers are codes, and so are pairs such as the postal code 100-0001, unless some band has an open end.
    if not any(any(match.group("below", "above", "plus", "unit", "open")) for match in matches.values()):
        bounds = sorted((_parse_amount(m["low"]), _parse_amount(m["high"] or m["low"])) for m in matches.values())
        edges = [edge for pair in bounds for edge in pair]
        if edges != sorted(edges) or all(low == high for low, high in bounds):
            return {}
    return {code: _compute_band_key(match) for code, match in matches.items()}


def _compute_band_key(match: re.Match[str]) -> tuple[float, float]:
    is_open_ended = any(match.group("high", "above", "plus", "open"))
    scale = DAYS_BY_UNIT[match["unit"].lower()] if match["unit"] else 1
    # In "20-40k", the suffix belongs to both numbers.
    suffix = match["high"][-1] if match["high"] and match["high"][-1] in "kK" and match["low"][-1].isdigit() else ""
    return scale * _parse_amount(match["low"] + suffix), -1 if match["below"] else int(is_open_ended)


def _parse_amount(text: str) -> float:
    return float(re.sub(r"[^\d.]", "", text)) * {"k": 1e3, "m": 1e6}.get(text[-1].lower(), 1)


def _parse_grades(predictor: Predictor) -> dict[int, tuple[float, float]]:
    if not re.search("grade|rating|tier", predictor.name, re.IGNORECASE):
        return {}
    matches = {code: re.fullmatch(r"([A-Z])(\d?)", category) for code, category in enumerate(predictor.levels)}
    # Beside A and B, a grade such as AA or B+ belongs in the order, but its position is not plain.
    if not all(matches.values()):
        return {}
    return {code: (ord(match[1]), int(match[2] or 0)) for code, match in matches.items() if match}

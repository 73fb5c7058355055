"""Parsing of the bin labels in a card file: Cutline's own, optbinning's and those of SAS."""

import math
import re
from dataclasses import dataclass, field

from cutline.common.identifiers import normalize_name

_MISSING_WORDS, _UNSEEN_WORDS = ("missing", "_missing_", "nan"), ("unseen", "_unknown_")
_NUMBER = r"[-+]?(?:inf|\d*\.?\d+(?:e[-+]?\d+)?)"
_LOW, _HIGH = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})"
# Matched without spaces, and without the predictor's name, which SAS writes between the bounds.
_RANGE_PATTERNS = (
    "anynumber",
    f"<{_HIGH}",
    f">={_LOW}",
    f"{_LOW}<=",
    f"{_LOW}(?:to<|<=<|-<){_HIGH}",
    rf"(?:\[|\((?=-inf)){_LOW}[,;]{_HIGH}\)",
)


@dataclass
class BinLabel:
    """What one bin contains."""

    has_missing: bool = False
    has_unseen: bool = False
    range: tuple[float, float] | None = None  # includes its lower bound only
    values: list[str] = field(default_factory=list)  # categories, or special codes


def parse_range_label(label: str, predictor: str) -> BinLabel | None:
    """Return None if `label` is neither a range, a special code nor missing."""
    text, *others = re.split(rf",\s*(?=(?:{'|'.join(_MISSING_WORDS)})$)", label, flags=re.IGNORECASE)
    if normalize_name(text) in _MISSING_WORDS:
        return BinLabel(has_missing=True)
    if match := re.fullmatch(r"special\s*(.*)", text, re.IGNORECASE):
        return BinLabel(values=[match[1]] if match[1] else [])
    text = re.sub(rf"(?<![\w.]){re.escape(predictor.lower())}(?!\w)", "", text.lower())
    text = "".join(text.split()).replace("≥", ">=").replace("≤", "<=").replace("\N{MINUS SIGN}", "-")
    for pattern in _RANGE_PATTERNS:
        if match := re.fullmatch(pattern, text):
            bounds = {"low": -math.inf, "high": math.inf} | match.groupdict()
            return BinLabel(has_missing=bool(others), range=(float(bounds["low"]), float(bounds["high"])))
    return None


def parse_group_label(label: str) -> BinLabel:
    if re.fullmatch(r"\[.*\]", label, re.DOTALL):
        # A list as NumPy or Python prints it.
        quoted = re.findall(r"""(?<![^\s\[,])(['"])(.*?)\1(?![^\s\],])""", label)
        return BinLabel(values=[text for _, text in quoted] or label[1:-1].split(", "))
    parsed = BinLabel()
    for text in re.findall(r'("(?:[^"]|"")*"|.+?)(?:, +|$)', label):
        if normalize_name(text) in _MISSING_WORDS:
            parsed.has_missing = True
        elif normalize_name(text) in _UNSEEN_WORDS:
            parsed.has_unseen = True
        else:
            parsed.values.append(text[1:-1].replace('""', '"') if re.fullmatch('".*"', text) else text.strip())
    return parsed

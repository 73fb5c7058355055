"""Recognition of protected characteristics by column name."""

import re
from collections.abc import Callable
from itertools import takewhile

import numpy as np

from cutline.common.identifiers import split_words
from cutline.training.predictors import Array, Predictor

# Patterns over a name's words, joined by spaces.
_CHARACTERISTICS = {
    "sex": r"\b((applicant|borrower|client|customer)?sexe?|sexo|(fe)?male|geschlecht)\b|gender",
    "race or ethnicity": r"\b(race|racial|hispanic|caste)\b|ethnic",
    "religion": r"religio|\bfaith\b",
    "marital status": r"marital|\b(marriage|(un)?married|divorced|widowed)\b|\b(civil|family|personal) stat",
    "nationality or origin": r"nationalit|citizen|immigra|\bforeign (worker|born|national)|origin country"
    r"|^((national|applicant|borrower|customer) |country (of )?)?origin$",
    "disability": r"disabilit|\b(disabled|handicap\w*)\b",
    "birth date or place": r"birth|\b(dob|yob|born)\b",
    "postal code": r"\b(zip|plz)\b|\b(zip|post|pin) ?code|\bpostal",
}
_PERSON = "applicant|borrower|client|cust|customer|person"
_AGE = re.compile(rf"({_PERSON})?age(band|group|years)?")
_AGE_QUALIFIER = re.compile(
    rf"{_PERSON}|co|primary|s|years?|yrs|in|of|the|application|origination|band|bin|bucket|cat|category|class"
    r"|group|grp|range|over|under|\d+"
)
_ASSET = re.compile(
    r"trades?|tradelines?|tr|tl|lines?|credit|account|accts?|file|history|bureau|oldest|newest|youngest|loan|debt|card"
    r"|vehicle|car|auto|asset|collateral|equipment|property|house|home|building|business|company|firm|email|phone"
    r"|device|relationship|mortgage"
)


def classify_protected(predictor: Predictor, values: Array) -> str | None:
    """Return the protected characteristic that a predictor holds, if any."""
    # Categories, such as age bands, have no range that could show that they are not a person's age.
    return classify_name(predictor.name, lambda: predictor.type == "category" or is_adult_range(values))


def classify_name(name: str, has_adult_range: Callable[[], bool]) -> str | None:
    """`has_adult_range` is called only for an age whose name does not say whose it is."""
    words = split_words(name)
    for characteristic, pattern in _CHARACTERISTICS.items():
        if re.search(pattern, " ".join(words)):
            return characteristic
    if not any(map(_AGE.fullmatch, words)):
        return None
    # In `age_at_loan_start`, the words from "at" on say when, not whose age it is.
    others = [word for word in takewhile(lambda word: word != "at", words) if not _AGE.fullmatch(word)]
    if all(map(_AGE_QUALIFIER.fullmatch, others)):
        return "age"
    is_asset = any(map(_ASSET.fullmatch, others)) and not re.search(rf"{_PERSON}|owner|holder", " ".join(others))
    return None if is_asset or not has_adult_range() else "age"


def is_adult_range(values: Array) -> bool:
    if np.isnan(values).all():
        return True
    low, high = np.nanquantile(values[:10_000], [0.05, 0.95], method="nearest")
    return bool(low >= 16 and high <= 100)

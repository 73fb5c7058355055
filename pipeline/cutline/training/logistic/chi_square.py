"""The logarithm of the chi-square tail. SciPy's underflows, and importing it takes a tenth of a small run."""

import math
from itertools import count

_PRECISION = 1e-15


def compute_log_p_value(chi2: float, df: float) -> float:
    """Return the log of a chi-square p-value, which still ranks predictors where the p-value underflows."""
    shape, x = df / 2, chi2 / 2
    if shape <= 0 or x <= 0:
        return 0.0
    if not math.isfinite(x):
        return -x
    if df == 1 and x < 700:
        return math.log(math.erfc(math.sqrt(x)))
    log_factor = shape * math.log(x) - x - math.lgamma(shape)
    if x < shape + 1:
        return math.log1p(-math.exp(log_factor) * _sum_lower_series(shape, x))
    return log_factor + math.log(_evaluate_upper_fraction(shape, x))


def _sum_lower_series(shape: float, x: float) -> float:
    """Return the lower incomplete gamma function, divided by x^shape e^-x."""
    total = term = 1 / shape
    while term > _PRECISION * total:
        shape += 1
        term *= x / shape
        total += term
    return total


def _evaluate_upper_fraction(shape: float, x: float) -> float:
    """Return the upper incomplete gamma function, divided by x^shape e^-x, by Lentz's method."""
    offset = x + 1 - shape
    numerator_ratio, denominator_ratio = math.inf, 1 / offset
    value = denominator_ratio
    for index in count(1):
        coefficient, offset = index * (shape - index), offset + 2
        denominator_ratio = 1 / (coefficient * denominator_ratio + offset)
        numerator_ratio = offset + coefficient / numerator_ratio
        value *= numerator_ratio * denominator_ratio
        if abs(numerator_ratio * denominator_ratio - 1) < _PRECISION:
            break
    return value

"""How many accounts a weight stands for."""

import numpy as np

from cutline.training.predictors import FloatArray


def compute_design_effect(is_bad: FloatArray, weight: FloatArray) -> float:
    """Return the factor by which the weights inflate the variance of a bad rate."""
    squares = weight * (is_bad - weight @ is_bad / weight.sum()) ** 2
    return float(weight @ squares / squares.sum())


def compute_accounts_per_weight(is_bad: FloatArray, weight: FloatArray) -> float:
    """Integer multiples of the smallest weight count as copies; other weights give the effective sample size."""
    copies = weight / weight[weight > 0].min()
    are_copies = np.allclose(copies, copies.round(), rtol=0, atol=1e-6) and copies.max() < 1e6
    return float(copies.round().mean()) if are_copies else 1 / compute_design_effect(is_bad, weight)


def count_accounts(is_bad: FloatArray, weight: FloatArray) -> FloatArray:
    """Return the number of accounts that each row counts as."""
    return weight if weight.min() == weight.max() else weight * compute_accounts_per_weight(is_bad, weight)

"""Cross-validation folds of a sample."""

from cutline.training.predictors import Array, FloatArray

FOLD_COUNT = 3


def assign_folds(draw: FloatArray, fold_count: int, digits: int = 4) -> Array:
    """The split uses the leading `digits` of `draw`, so the later digits select the fold."""
    return (draw * 10**digits % 1 * fold_count).astype(int)

"""The rows on which a challenger or boosting is fitted."""

from cutline.common.errors import CutlineError
from cutline.common.notices import Notice
from cutline.training.predictors import Array, Sample

MIN_VALUES_FOR_THREADS = 1_500_000


def limit_rows(model: str, sample: Sample, max_rows: int) -> tuple[Sample, list[Notice]]:
    if len(sample) <= max_rows:
        return sample, []
    message = (
        f"Model {model} is fitted on a random {max_rows:,} of the {len(sample):,} train accounts, "
        "to save time. Raise its `max_rows` to use more."
    )
    return sample.select_rows(slice(max_rows)), [Notice("model_sampled", message, model=model)]


def check_outcomes(model: str, sample: Sample) -> None:
    if not 0 < sample.bad_rate < 1:
        raise CutlineError(
            f"Model {model}: a cross-validation fold of {len(sample):,} train accounts has no bads or no goods. "
            "Raise `max_rows`, or add loans."
        )


def choose_thread_count(inputs: Array) -> int | None:
    """Return None for every core. On a small matrix, threads cost more than they save."""
    return None if inputs.size >= MIN_VALUES_FOR_THREADS else 1

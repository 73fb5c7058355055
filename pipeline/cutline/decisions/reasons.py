"""Reasons for a rejection: its rule, or the predictors that most raise the log-odds above a typical account's."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.common.arrays import from_numpy, from_strings, to_numpy
from cutline.common.identifiers import normalize_name
from cutline.dataset.policy_rules import PolicyRules
from cutline.training.model import Model
from cutline.training.predictors import Array, Columns, StoredModel

MAX_REASONS = 4
# A smaller effect on the log-odds is rounding error.
MIN_EFFECT = 1e-9


class Wording(StoredModel):
    """The lender's words for each reason."""

    predictors: dict[str, str] = {}  # noqa: RUF012
    cutoff: str = "Overall risk is too high"  # where no predictor stands out
    limit: str = "No amount can be offered"
    separator: str = ", "

    @classmethod
    def from_settings(cls, labels: Mapping[str, str], reasons: Mapping[str, str], names: Iterable[str]) -> Self:
        """`names` are the model's predictors."""
        texts = {normalize_name(name): text for name, text in (*labels.items(), *reasons.items())}
        return cls(
            predictors={name: texts[normalize_name(name)] for name in names if normalize_name(name) in texts},
            separator="; " if texts else ", ",  # a sentence may have commas
            **{name: texts[name] for name in ("cutoff", "limit") if name in texts},
        )

    def group_predictors(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Return the predictors behind each reason. Those with the same words count as one, and their effects add."""
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(self.predictors.get(name, name), []).append(name)
        return groups

    def list_fixed_reasons(self, policy: PolicyRules) -> dict[str, str]:
        """Return the reason for a rejection by each `decided_by` other than the cut-off."""
        reasons = {rule.name: rule.reason for rule in policy.rules if rule.action == "reject"}
        return reasons | ({"limit": self.limit} if policy.limit else {})


def explain_decisions(
    model: Model,
    accepted_effects: dict[str, float],
    wording: Wording,
    policy: PolicyRules,
    columns: Columns,
    decided: pa.Table,
) -> pa.Array:
    """Return the reasons for each rejection in `decided`, and NULL for any other decision."""
    is_rejected = to_numpy(pc.equal(decided["decision"], from_strings(["reject"])[0]), False)
    if not (fixed := wording.list_fixed_reasons(policy)):
        return _rank_predictors(model, accepted_effects, wording, columns, is_rejected)
    indexes = to_numpy(pc.index_in(decided["decided_by"], from_strings(list(fixed))), -1)
    is_fixed = is_rejected & (indexes >= 0)
    ranked = _rank_predictors(model, accepted_effects, wording, columns, is_rejected & ~is_fixed)
    return pc.coalesce(ranked, from_strings(list(fixed.values())).take(from_numpy(indexes, ~is_fixed)))


def _rank_predictors(
    model: Model, accepted_effects: dict[str, float], wording: Wording, columns: Columns, is_rejected: Array
) -> pa.Array:
    """Return the reasons of each rejected row, the largest effect first."""
    rows = np.flatnonzero(is_rejected)
    if not len(rows):
        return pa.nulls(len(is_rejected), pa.string())
    effects_by_name = model.compute_effects({name: values[rows] for name, values in columns.items()})
    groups = wording.group_predictors(effects_by_name)
    names = list(groups)
    effects = np.array([reduce(np.add, (effects_by_name[name] for name in group)) for group in groups.values()])
    # A strict policy rejects some rows with no positive effect. Their reference is the mean accepted account.
    effects[:, effects.max(axis=0) <= MIN_EFFECT] -= [
        [sum(accepted_effects.get(name, 0) for name in group)] for group in groups.values()
    ]
    # A row's reasons are encoded as the digits of one integer, so that each distinct list is formatted once.
    base, codes = len(names) + 1, np.zeros(len(rows), dtype=np.int64)
    digits = np.arange(len(names), 0, -1, dtype=np.min_scalar_type(base))[:, None]  # a tie goes to the first
    for _ in range(MAX_REASONS):
        largest = effects.max(axis=0)
        digit = ((effects == largest) * digits).max(axis=0, initial=1)
        codes = codes * base + np.where(largest > MIN_EFFECT, digit, 0)
        effects[len(names) - digit, np.arange(len(rows))] = 0
    encoded = from_numpy(codes).dictionary_encode()
    distinct, empty = to_numpy(encoded.dictionary), from_strings([""])[0]
    first, *others = (distinct // base**power % base for power in reversed(range(MAX_REASONS)))
    parts = [from_strings([wording.cutoff, *reversed(names)]).take(from_numpy(first))]
    suffixes = from_strings(["", *(f"{wording.separator}{name}" for name in reversed(names))])
    parts += [suffixes.take(from_numpy(digit)) for digit in others]
    texts = pc.binary_join_element_wise(*parts, empty)
    return texts.take(encoded.indices.take(from_numpy(np.cumsum(is_rejected) - 1, ~is_rejected)))

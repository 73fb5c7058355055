"""The settings of a credit policy: its cut-off, rules and limit, and the grades."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from cutline.settings.base import Section, Text

BUILT_IN_POLICIES = ("break_even", "accept_all", "max_profit", "max_ks", "second_decile")
MONEY_POLICIES = ("break_even", "max_profit")
CUTOFF_SETTINGS = ("cutoff", "score", "accept_rate", "max_bad_rate")
# The values of `decided_by` that name no rule.
BUILT_IN_STEPS = ("cutoff", "flags", "limit")

Rate = Annotated[float, Field(ge=0, le=1)]
Wording = Annotated[Text, StringConstraints(pattern=r"\S")]


class Rule(Section):
    name: Wording
    when: Text
    then: Literal["accept", "reject", "refer"]
    reason: Wording | None = None


class Policy(Section):
    cutoff: Annotated[float, Field(ge=-1, le=1)] | None = None
    accept_rate: Rate | None = None
    max_bad_rate: Rate | None = None
    # A policy without these is stored as it was before they existed.
    score: float | None = Field(None, exclude_if=lambda value: value is None)
    model: Text | None = Field(None, exclude_if=lambda value: value is None)
    rules: list[Rule] = Field([], exclude_if=lambda value: not value)
    limit: Text | None = Field(None, exclude_if=lambda value: value is None)

    @property
    def cutoff_rule(self) -> str:
        return next((name for name in CUTOFF_SETTINGS if getattr(self, name) is not None), "break_even")

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if sum(getattr(self, name) is not None for name in CUTOFF_SETTINGS) > 1:
            raise ValueError("give at most one of cutoff, score, accept_rate and max_bad_rate")
        if self.score is not None and not self.model:
            raise ValueError(
                "`score` needs `model`, as each model has its own scale. Add, for example, model: scorecard"
            )
        for name, count in Counter([*BUILT_IN_STEPS, *(rule.name for rule in self.rules)]).items():
            if count > 1:
                problem = "is built in" if name in BUILT_IN_STEPS else "is used twice"
                raise ValueError(f'rules: the name "{name}" {problem}. Give each rule its own name')
        return self


def _sort_grades(grades: dict[str, float]) -> dict[str, float]:
    if len(set(grades.values())) < len(grades):
        raise ValueError("two grades have the same highest pd. Give each its own")
    if grades and max(grades.values()) < 1:
        raise ValueError(f"a pd above {max(grades.values()):g} has no grade. Give the last grade a highest pd of 1")
    return dict(sorted(grades.items(), key=lambda item: item[1]))


Grades = Annotated[dict[Wording, Rate], AfterValidator(_sort_grades)]

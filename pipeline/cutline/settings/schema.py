"""Every setting, with its default. A description here is also the flag's help."""

import datetime
from typing import Any, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from cutline.common.formatting import suggest_choice
from cutline.settings.base import Many, Section, Text
from cutline.settings.ledger import MAX_MONTHS, BadWhen, Repayments
from cutline.settings.policy import BUILT_IN_POLICIES, Grades, Policy, Rate, Wording
from cutline.settings.reading import ReadOptions
from cutline.settings.sources import Location, SourceName, SourceSettings
from cutline.settings.spark import SparkOptions

# `cutline build` can apply these to stored scores. A change to any other needs training.
REPRICEABLE = frozenset(
    {"amount", "gain", "loss", "predictor_cost", "policy", "policies", "segments", "alerts", "note", "memory_limit"}
    | {"realised", "economics_by", "outcome_months", "grades", "labels", "reasons", "stress"}
    | SparkOptions.model_fields.keys()
)
EXPRESSION_SETTINGS = ("where", "gain", "loss", "realised")


class Alerts(Section):
    """The thresholds at which a batch raises an alert. docs/monitoring.md explains each."""

    psi: NonNegativeFloat = 0.25
    refer_rate: Rate = 0.05
    accept_rate_change: Rate = 0.1
    bad_rate_ratio: float = Field(1.25, ge=1)
    auc_drop: Rate = 0.05
    min_applications: int = Field(0, ge=0)
    min_coverage: Rate = 0.8


class Settings(ReadOptions, SparkOptions):
    data: Location | None = Field(None, description="The past loans: a file, a glob, a database URL or a .sql file.")
    sources: dict[SourceName, SourceSettings] = Field(
        {}, description="What sql/prepare/ reads, such as: {loans: loans.csv}."
    )
    derive: dict[Text, Text] = Field({}, description="More columns, as SQL over one row: {ltv: loan / value}.")
    target: Text | None = Field(None, description="The column that holds each loan's outcome.")
    bad: Many[Text] = Field([], description="The target's values that mean bad.")
    good: Many[Text] = Field([], description="The values that mean good, if the target has over two.")
    id: Text | None = Field(None, description="A column of unique ids. Default: the row number.")
    borrower: Text | None = Field(None, description="The column of customer ids, or none. Default: detected.")
    where: Text | None = Field(None, description="SQL that keeps rows, such as: term <= 60.")
    weight: Text | None = Field(None, description="A column of sampling weights.")
    date: Text | None = Field(None, description="The column that dates each loan.")
    max_open_share: Rate = Field(0.5, description="Recent vintages with more loans still open are left out.")

    repayments: Repayments | None = Field(
        None, description="A monthly ledger, such as: {data: monthly.csv, month: as_of, days_past_due: dpd}."
    )
    bad_when: BadWhen | None = Field(
        None, description="In place of `target`, the arrears that are bad: {days_past_due: 90, within_months: 12}."
    )
    outcome_months: int | None = Field(
        None, ge=1, le=MAX_MONTHS, description="With no ledger, the months over which a batch's bads emerge."
    )

    amount: Text | None = Field(None, description="The column of loan amounts. Default: 1 for every loan.")
    gain: Text = Field("0.3 * amount", description="SQL for what an accepted good earns.")
    loss: Text = Field("amount", description="SQL for what an accepted bad loses.")
    realised: Text | None = Field(None, description="SQL for what each ended loan really made, such as: paid - amount.")
    economics_by: Many[Text] = Field([], description="Columns by which `gain` and `loss` are fitted to `realised`.")
    predictor_cost: NonNegativeFloat | dict[Text, NonNegativeFloat] = Field(
        0.0, description="Data cost per predictor per application: a number, or a map by column."
    )

    validation: float = Field(0.3, ge=0, lt=1, description="The share of accounts held out at random.")
    folds: int | None = Field(None, ge=2, le=20, description="Judge every account out of this many folds instead.")
    validation_data: Location | None = Field(None, description="A file to validate on instead.")
    split_column: Text | None = Field(None, description="A column that says train or validation instead.")
    test_from: datetime.date | None = Field(None, description="Loans from this date on form the test split.")
    seed: int = Field(1, ge=0, lt=2**32, description="The seed of the split and of every learner.")

    predictors: Many[Text] | None = Field(None, description="The columns to learn from. Default: all usable.")
    exclude: Many[Text] = Field([], description="Columns not to learn from.")
    protected: Many[Text] = Field([], description="More protected columns, beside those recognised by name.")
    allow_protected: Many[Text] = Field([], description="Protected columns that may be predictors.")
    categorical: Many[Text] = Field([], description="Numeric columns that are codes.")
    numeric: Many[Text] = Field([], description="Columns that are plain numbers, though they look like codes.")
    models: Many[Text | dict[str, Any]] = Field(
        ["logistic", "simple", "scorecard", "boosting"],
        min_length=1,
        description="Recipes to train, by name or in place.",
    )

    policy: Text = Field("break_even", description="The policy behind the summary and the comparison.")
    policies: dict[Text, Policy] = Field({}, description="More policies, such as: {old: {cutoff: 0.1}}.")
    grades: Grades = Field({}, description="The highest pd of each grade, such as: {A: 0.02, B: 0.1, C: 1}.")
    labels: dict[Text, Wording] = Field({}, description="Predictors' names in reasons, such as: {dti: Debt to income}.")
    reasons: dict[Text, Wording] = Field({}, description="Reasons by predictor, such as: {dti: Debts are too high}.")
    stress: dict[Wording, PositiveFloat] = Field(
        {"mild": 1.5, "severe": 2.5}, description="Scenarios, as multiples of the odds of bad."
    )
    declines: Location | None = Field(None, description="A file of declined applications.")
    declined: Many[Text] = Field([], description="The target's values that mean declined, instead.")
    segments: Many[Text] = Field([], description="Columns to report profit by.")
    clusters: int = Field(3, ge=0, le=50, description="How many K-means clusters to find; 0 for none.")
    cluster_on: Many[Text] | None = Field(
        None, description="Columns to cluster on. Default: the last four numbers that selection leaves."
    )
    cluster_clip: float = Field(0.01, ge=0, lt=0.5, description="The share of each tail clipped for clusters.")

    alerts: Alerts = Field({}, validate_default=True, description="Thresholds for `alerts`, such as: {psi: 0.1}.")
    note: Text | None = Field(None, description="A remark that opens the summary and the report.")

    max_train_rows: int = Field(1_000_000, ge=100, description="Above this, fit on a seeded sample of train.")
    memory_limit: Text | None = Field(None, description="DuckDB spills to disk past this, such as 2GB.")

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        split_settings = [name for name in ("validation_data", "split_column", "folds") if getattr(self, name)]
        if "validation" in self.model_fields_set:
            split_settings.append("validation")
        if len(split_settings) > 1:
            raise ValueError(f"{' and '.join(split_settings)} each decide the split; keep one")
        if self.test_from and not self.date:
            raise ValueError("test_from needs `date`, the column that dates each loan")
        if self.bad_when and not self.repayments:
            raise ValueError("bad_when needs `repayments`, the ledger of each loan's days past due by month")
        if self.bad_when and (labels := [name for name in ("target", "bad", "good") if getattr(self, name)]):
            raise ValueError(f"bad_when and {labels[0]} each decide which loans are bad; keep one")
        if self.repayments and not self.id:
            raise ValueError("repayments needs `id`, the column by which loans are found in the ledger")
        if self.repayments and self.spark:
            raise ValueError("repayments is not supported on Spark; remove it and set `target`, or drop `spark`")
        if self.declines and self.declined:
            raise ValueError("declines and declined each name the declined applicants; keep one")
        if self.declined and not self.target:
            raise ValueError("declined lists values of `target`, so it needs one; or name a file in `declines`")
        if self.clusters == 1:
            raise ValueError("clusters: must be 2 or more, or 0 for none")
        if reserved_names := set(self.policies) & set(BUILT_IN_POLICIES):
            raise ValueError(f'policies: "{reserved_names.pop()}" is built in; choose another name')
        if self.policy not in (policy_names := [*BUILT_IN_POLICIES, *self.policies]):
            suggestion = suggest_choice(self.policy, policy_names)
            raise ValueError(f'policy: there is no policy "{self.policy}". {suggestion}')
        return self

"""Recipes: the settings of one model."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cutline.settings.base import Many, Section, Text


class Select(Section):
    """Where backward selection stops. With no rule given it removes nothing."""

    predictors: int | None = Field(None, ge=1)
    stay: float | None = Field(None, gt=0, le=1)
    min_concordance: float | None = Field(None, ge=0.5, le=1)

    @model_validator(mode="after")
    def _check_single_rule(self) -> Self:
        if len(self.model_dump(exclude_none=True)) > 1:
            raise ValueError("give only one of predictors, stay and min_concordance")
        return self


Selection = Annotated[Select, BeforeValidator(lambda rule: {} if rule in (None, "none") else rule)]
# By column: the direction of the bad rate.
Trends = dict[Text, Literal["rising", "falling"]]


class TrainedRecipe(Section):
    name: Text
    predictors: Many[Text] | None = None


class LogisticRecipe(TrainedRecipe):
    kind: Literal["logistic"]
    select: Selection = Select(stay=0.05)
    keep: Many[Text] = []
    reference: dict[Text, Text] = {}


class ScorecardRecipe(TrainedRecipe):
    kind: Literal["scorecard"]
    fit: Literal["joint", "woe"] = "joint"
    # Lenient, since points are shrunk: weak predictors add little variance, and jointly improve accuracy.
    select: Selection = Select(stay=0.8)
    keep: Many[Text] = []
    base_score: int = Field(600, ge=-100_000, le=100_000)
    base_odds: float = Field(50, gt=0)  # goods to one bad
    # Points are whole numbers, which a smaller scale would make too coarse.
    points_to_double: float = Field(20, ge=5, le=10_000)
    # None is 0.02, with an exception for a small bin whose bad rate is far from its neighbours'.
    min_bin_share: float | None = Field(None, gt=0, le=0.5)
    max_bins: int = Field(10, ge=2, le=50)
    shape: Literal["one_turn", "monotone"] = "one_turn"
    # One list for every predictor, or a list by column.
    special_codes: dict[Text, Many[Text]] | Many[Text] = []
    # By column: numeric cut points, or groups of categories.
    bins: dict[Text, Many[Many[Text]]] = {}
    trend: Trends = {}
    # By column: categories, of which only neighbours may be grouped.
    order: dict[Text, Many[Text]] = {}
    # By column and bin label.
    points: dict[Text, dict[Text, int]] = {}
    # A file with the columns predictor, bin and points, which takes the place of fitting.
    card: Text | None = None

    @model_validator(mode="after")
    def _check_card_options(self) -> Self:
        options = self.model_dump(exclude_defaults=True, exclude={"name", "kind", "card", "points", "special_codes"})
        if self.card and options:
            raise ValueError(f"`card` gives the predictors, bins and points, so remove {', '.join(options)}")
        return self


class BoostingRecipe(TrainedRecipe):
    kind: Literal["boosting"]
    trend: Trends = {}
    max_rounds: int = Field(300, ge=1, le=1000)
    max_rows: int = Field(100_000, ge=100)


class SklearnRecipe(TrainedRecipe):
    kind: Literal["sklearn"]
    estimator: str
    params: dict[str, Any] = {}
    max_rows: int = Field(100_000, ge=100)
    # Approximate a Gaussian kernel with this many features, so that a linear estimator can fit a nonlinear boundary.
    kernel_features: int | None = Field(None, ge=1, le=2000)


class ImportedRecipe(Section):
    name: Text
    kind: Literal["imported"]
    column: Text
    scale: Literal["higher_is_safer", "higher_is_riskier", "pd"]
    # Added to the detected codes, for one that adjoins the scores, such as 0 on a scale from 1 to 999.
    special_codes: Many[Annotated[float, Field(allow_inf_nan=False)]] = []


Recipe = Annotated[
    LogisticRecipe | ScorecardRecipe | BoostingRecipe | SklearnRecipe | ImportedRecipe, Field(discriminator="kind")
]

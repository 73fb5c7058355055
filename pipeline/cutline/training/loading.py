"""Load a fitted model from its stored JSON definition."""

from typing import Any

from cutline.training.model import Model
lazy from cutline.training.boosting.model import BoostingModel
lazy from cutline.training.challenger.model import SklearnModel
lazy from cutline.training.imported import ImportedModel
lazy from cutline.training.logistic.model import LogisticModel
lazy from cutline.training.scorecard.model import ScorecardModel


def load_model(definition: dict[str, Any]) -> Model:
    """Only the module of the definition's `kind` is imported."""
    match definition["kind"]:
        case "logistic":
            return LogisticModel.model_validate(definition)
        case "scorecard":
            return ScorecardModel.model_validate(definition)
        case "imported":
            return ImportedModel.model_validate(definition)
        case "boosting":
            return BoostingModel.model_validate(definition)
        case _:
            return SklearnModel.model_validate(definition)

"""The check that stops a run whose models have an implausibly high AUC."""

from cutline.common.formatting import format_list
from cutline.common.notices import Notice
from cutline.dataset.features import Features
from cutline.dataset.guards import build_leak_error
from cutline.dataset.leak_detection import LEAK_AUC, Suspect, find_suspects
from cutline.engines.protocol import Engine
from cutline.settings.project import Project
from cutline.settings.recipes import ImportedRecipe
from cutline.training.trainer import MIN_OF_EACH_OUTCOME


def check_model_leakage(engine: Engine, project: Project, features: Features, split: str) -> list[Notice]:
    """Raise if Cutline chose the predictors of such a model. Warn if the user did, or if `split` is very small."""
    rows = {row["model"]: row for row in engine.run_query("dataset/suspect_models", split=split, max_auc=LEAK_AUC)}
    notices = []
    for recipe in (recipe for recipe in project.recipes if recipe.name in rows):
        offered, row = features.by_model[recipe.name], rows[recipe.name]
        suspects: list[Suspect] = find_suspects(features.sample.select_columns(offered))
        message = (
            f"Model {recipe.name} has a validation AUC of {row['auc']:.3f}. Above {LEAK_AUC}, a column "
            f"is almost surely known only after the outcome. Suspects: {format_list(suspects or offered, 12)}."
        )
        is_listed = isinstance(recipe, ImportedRecipe) or recipe.predictors or project.settings.predictors
        if not is_listed and row["minority_count"] >= MIN_OF_EACH_OUTCOME:
            suspected = {name for suspect in suspects for name in suspect.columns[:1]}
            raise build_leak_error(message, [name for name in offered if name not in suspected], features.schema)
        columns = tuple(name for suspect in suspects for name in suspect.columns) or tuple(offered)
        notices.append(Notice("leak_suspected", message, "warning", recipe.name, columns))
    return notices

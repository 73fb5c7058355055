"""Fitting of all recipes and the clusters. Recipes that differ only in `select` share one selection path."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column
from cutline.common.notices import Notice
from cutline.settings.recipes import BoostingRecipe, ImportedRecipe, LogisticRecipe, Recipe, ScorecardRecipe, Select
from cutline.training.clustering.model import ClusterResult
from cutline.training.folds import FOLD_COUNT
from cutline.training.imported import fit_imported
from cutline.training.model import FitResult, Model
from cutline.training.predictors import Sample
lazy from cutline.training.boosting.fitting import fit_boosting
lazy from cutline.training.challenger.fitting import fit_challenger
lazy from cutline.training.clustering.fitting import fit_clusters
lazy from cutline.training.logistic.fitting import LogisticPath
lazy from cutline.training.scorecard.fitting import fit_scorecard
lazy from cutline.training.scorecard.loaded import LoadedCard, load_scorecard

MIN_OF_EACH_OUTCOME = 10
CLUSTER_PREDICTORS = 4


@dataclass
class TrainingResult:
    fitted: dict[str, FitResult] = field(default_factory=dict)
    # The sizes on a selection path that no recipe chose.
    hidden: dict[str, Model] = field(default_factory=dict)
    # For each model that was selected from a path: the model, shown or hidden, at each size.
    paths: dict[str, list[str]] = field(default_factory=dict)

    @property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate([*self.fitted, *self.hidden], 1)}


class Trainer:
    def __init__(self, sample: Sample, seed: int, fold_count: int = FOLD_COUNT) -> None:
        self._sample, self._seed, self._fold_count = sample, seed, fold_count
        self._result = TrainingResult()
        self._models_by_path: dict[LogisticPath, list[str]] = {}
        self._paths: dict[object, LogisticPath] = {}

    def fit_recipe(self, recipe: Recipe, predictors: Sequence[str], card: LoadedCard | None = None) -> None:
        """Fit `recipe`, and add it to the results."""
        if not isinstance(recipe, ImportedRecipe) and (problem := _check_class_counts(self._sample)):
            raise CutlineError(f"Model {recipe.name} cannot be trained: {problem}")
        self._result.fitted[recipe.name] = self.fit_model(recipe, predictors, card)
        if isinstance(recipe, LogisticRecipe) and recipe.select != Select():
            path = self._get_path(self._sample.select_columns(predictors), recipe)
            self._models_by_path.setdefault(path, []).append(recipe.name)

    def fit_model(self, recipe: Recipe, predictors: Sequence[str], card: LoadedCard | None = None) -> FitResult:
        sample = self._sample.select_columns(predictors)
        match recipe:
            case ImportedRecipe():
                return fit_imported(recipe, sample)
            case LogisticRecipe():
                return self._get_path(sample, recipe).fit_recipe(recipe)
            case ScorecardRecipe():
                return load_scorecard(recipe, card) if card else fit_scorecard(recipe, sample)
            case BoostingRecipe():
                return fit_boosting(recipe, sample, self._seed, self._fold_count)
            case _:
                return fit_challenger(recipe, sample, self._seed, self._fold_count)

    def collect_results(self) -> TrainingResult:
        """Return the fitted recipes, with the hidden models on their selection paths."""
        for path, names in self._models_by_path.items():
            _add_hidden_models(self._result, path, names)
        return self._result

    def fit_clusters(
        self, names: Sequence[str] | None, candidates: Sequence[str], cluster_count: int, clip: float
    ) -> ClusterResult:
        """Cluster on `names`, or else on the numeric `candidates` that backward selection removes last."""
        if names is None:
            names = self._select_cluster_predictors(self._sample.select_columns(candidates))
        if not names:
            message = "There are no clusters, as no predictor is numeric. Name some in `cluster_on`."
            return ClusterResult(None, {}, [Notice("no_clusters", message)])
        return fit_clusters(self._sample.select_columns(names), cluster_count, clip, self._seed)

    def _select_cluster_predictors(self, sample: Sample) -> list[str]:
        numeric_names = [name for name, predictor in sample.predictors.items() if predictor.type == "number"]
        if len(numeric_names) > CLUSTER_PREDICTORS and not _check_class_counts(sample):
            for step in self._get_path(sample, LogisticRecipe(name="clusters", kind="logistic")).selection:
                remaining = set(step.fit.names)
                numeric_names = [name for name in numeric_names if name in remaining]
                if len(numeric_names) == CLUSTER_PREDICTORS:
                    break
        return numeric_names[:CLUSTER_PREDICTORS]

    def _get_path(self, sample: Sample, recipe: LogisticRecipe) -> LogisticPath:
        def find_predictor(name: str, option: str) -> str:
            return find_column(name, sample.predictors, f"model {recipe.name}, {option}, among its predictors")

        keep = sorted(find_predictor(name, "keep") for name in recipe.keep)
        reference = {find_predictor(name, "reference"): category for name, category in recipe.reference.items()}
        cache_key = (tuple(sample.predictors), tuple(keep), frozenset(reference.items()))
        if cache_key not in self._paths:
            self._paths[cache_key] = LogisticPath(sample, keep, reference)
        return self._paths[cache_key]


def _add_hidden_models(training: TrainingResult, path: LogisticPath, names: list[str]) -> None:
    """Add a hidden model for each size that is below the largest selected one and has no named model."""
    names_by_size = {len(training.fitted[name].model.predictors): name for name in names}
    max_size = max(names_by_size)
    for step in path.selection:
        size = len(step.fit.names)
        if size < max_size and size not in names_by_size:
            names_by_size[size] = f"~{len(training.hidden) + 1}"
            training.hidden[names_by_size[size]] = path.build_model(step.fit)
    training.paths |= {name: list(names_by_size.values()) for name in names}


def _check_class_counts(sample: Sample) -> str | None:
    bad_count = int(sample.is_bad.sum())
    if min(bad_count, len(sample) - bad_count) < MIN_OF_EACH_OUTCOME:
        return (
            f"train has {bad_count:,} bad and {len(sample) - bad_count:,} good loans, and a model needs at least "
            f"{MIN_OF_EACH_OUTCOME} of each. Add loans, or check `bad`, `good` and `where`."
        )
    return None

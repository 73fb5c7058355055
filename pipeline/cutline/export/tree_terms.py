"""Boosted trees as SQL terms: one for each input feature, and one for each tree."""

from collections.abc import Iterator, Mapping

import numpy as np

from cutline.common.identifiers import quote_double
from cutline.export.terms import Term, build_category_term, list_special_branches, render_term
from cutline.runner.expressions import qualify_column
from cutline.runner.templates import load_decision_macros
from cutline.training.boosting.model import BoostingModel
from cutline.training.challenger.trees import Tree
from cutline.training.predictors import MISSING, UNSEEN, Predictor


def build_feature_terms(model: BoostingModel, types: Mapping[str, str]) -> dict[str, Term]:
    """Return, by column name, the features on which some tree splits."""
    predictors = {predictor.name: predictor for predictor in model.predictors}
    terms = [*_list_features(model, predictors[name], types[name]) for name in model.encoders]
    return {_get_feature_column(feature): terms[feature] for feature in model.split_features}


def build_tree_term(tree: Tree) -> Term:
    """Leaves are tested from left to right, so a leaf needs only the conditions of the left turns on its path."""

    def list_branches(node: int, conditions: list[str]) -> Iterator[tuple[str, str]]:
        left, right = tree.children[node].tolist()
        if left == node:
            yield " and ".join(conditions) or "1 = 1", str(int(tree.values[node]))
            return
        yield from list_branches(left, [*conditions, _render_left_turn(tree, node)])
        yield from list_branches(right, conditions)

    branches = list(list_branches(0, []))
    return branches[:-1] or branches, branches[-1][1]


def build_tree_effects(model: BoostingModel, types: Mapping[str, str]) -> dict[str, str]:
    """Return, by predictor, SQL over the features for what `compute_effects` gives."""
    predictors = {predictor.name: predictor for predictor in model.predictors}
    owners = [*[name] * len(_list_features(model, predictors[name], types[name])) for name in model.encoders]

    def render_effect(tree: Tree, name: str, node: int, total: int) -> str:
        """A split is tested only if the predictor's effect depends on it."""
        if not tree.is_split[node]:
            return str(total)
        is_own = owners[tree.features[node]] == name
        left, right = (
            render_effect(tree, name, child, total + is_own * int(tree.values[child] - tree.values[node]))
            for child in tree.children[node].tolist()
        )
        return left if left == right else render_term(([(_render_left_turn(tree, node), left)], right))

    effects = {}
    for name in model.encoders:
        terms = (term for tree in model.ensemble.trees if (term := render_effect(tree, name, 0, 0)) != "0")
        total = load_decision_macros().join_nested(["0", *terms], "+")
        effects[name] = f"cast({total} as double) / {quote_double(model.ensemble.divisor)}"
    return effects


def _render_left_turn(tree: Tree, node: int) -> str:
    column = qualify_column(_get_feature_column(tree.features[node]))
    condition = f"{column} <= {quote_double(float(tree.thresholds[node]))}"
    return f"({condition} or {column} is null)" if tree.missing_goes_left[node] else condition


def _list_features(model: BoostingModel, predictor: Predictor, column_type: str) -> list[Term]:
    """The encoder itself gives the value of each category, special code and missing value."""

    def encode_values(values: object) -> list[list[str]]:
        features = np.array(model.encoders[predictor.name].encode_values(np.asarray(values)), dtype=float)
        return [["null" if np.isnan(value) else quote_double(value) for value in row] for row in features.tolist()]

    if predictor.type == "category":
        features = encode_values([*range(len(predictor.levels)), UNSEEN, MISSING])
        return [build_category_term(predictor, column_type, values) for values in features]
    return [
        (
            list_special_branches(predictor, dict(zip(predictor.code_labels, code_values, strict=True)), missing),
            # The first feature is the number, and the others are indicators of its codes.
            quote_double(0.0) if index else qualify_column(predictor.name),
        )
        for index, (missing, *code_values) in enumerate(encode_values([np.nan, *predictor.code_labels]))
    ]


def _get_feature_column(feature: int) -> str:
    return f"_cutline_feature_{feature + 1}"

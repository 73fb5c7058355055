"""Conversion of fitted scikit-learn objects to plain arrays. It reads attributes, and calls no estimator method."""

from typing import Any

import numpy as np

from cutline.training.challenger.evaluators import Evaluator, Layer, Network, RbfKernel, SklearnEstimator
from cutline.training.challenger.serialization import get_class_path
from cutline.training.challenger.trees import Tree, TreeEnsemble
from cutline.training.predictors import Array

# The names of a node's feature, threshold and children in scikit-learn's two kinds of node array.
_NODE_FIELDS = ("feature", "threshold", "left_child", "right_child")
_HISTOGRAM_NODE_FIELDS = ("feature_idx", "num_threshold", "left", "right")


def convert_kernel(nystroem: Any) -> RbfKernel:
    return RbfKernel(gamma=nystroem.gamma, components=nystroem.components_, normalization=nystroem.normalization_)


def convert_estimator(original: SklearnEstimator) -> Evaluator:
    """Return the estimator as plain arrays if it has such a form that reproduces the probe, or else unchanged."""
    converted = _convert_trees(original.estimator) or _convert_network(original.estimator)
    return converted if converted and original.matches_probe(converted) else original


def convert_boosting(estimator: Any) -> TreeEnsemble:
    """`estimator` is a fitted HistGradientBoostingClassifier."""
    all_features, baseline = np.arange(estimator.n_features_in_), estimator._baseline_prediction.item()
    trees = tuple(_convert_tree(tree.nodes, tree.nodes["value"], all_features) for (tree,) in estimator._predictors)
    return TreeEnsemble(trees=trees, input_dtype="float64", is_probability=False, baseline=baseline)


def _convert_trees(estimator: Any) -> TreeEnsemble | None:
    members = getattr(estimator, "estimators_", [estimator])
    members = members.ravel() if isinstance(members, np.ndarray) else members
    if any(getattr(member, "is_categorical_", None) is not None for member in members):
        return None
    class_path, all_features = get_class_path(estimator), np.arange(getattr(estimator, "n_features_in_", 0))
    if class_path == "sklearn.ensemble.HistGradientBoostingClassifier":
        return convert_boosting(estimator)
    if not all(get_class_path(member).startswith("sklearn.tree.") for member in members):
        return None
    states = [member.tree_.__getstate__() for member in members]
    values = [state["values"][:, 0] for state in states]  # by tree: a row per node and a column per class
    baseline, divisor, is_probability = 0.0, 1.0, False
    match class_path.removeprefix("sklearn.ensemble."):
        case "GradientBoostingClassifier":
            node_values = [estimator.learning_rate * value[:, 0] for value in values]
            if estimator.init != "zero":
                good_rate, bad_rate = estimator.init_.class_prior_
                baseline = np.log(bad_rate / good_rate) / (2 if estimator.loss == "exponential" else 1)
        case "AdaBoostClassifier":
            weights, divisor = estimator.estimator_weights_, estimator.estimator_weights_.sum() / 2
            node_values = [weights[index] * (2 * value.argmax(axis=1) - 1) for index, value in enumerate(values)]
        case _ if class_path.startswith("sklearn."):
            node_values, divisor, is_probability = [value[:, -1] for value in values], len(values), True
        case _:
            return None
    # A bagged tree numbers its features within its own subset.
    subsets = getattr(estimator, "estimators_features_", [all_features] * len(members))
    trees = tuple(map(_convert_tree, (state["nodes"] for state in states), node_values, subsets, strict=True))
    return TreeEnsemble(
        trees=trees, input_dtype="float32", is_probability=is_probability, baseline=baseline, divisor=divisor
    )


def _convert_tree(nodes: Array, values: Array, feature_subset: Array) -> Tree:
    fields = _HISTOGRAM_NODE_FIELDS if "feature_idx" in (nodes.dtype.names or ()) else _NODE_FIELDS
    features, thresholds, left, right = (nodes[field] for field in fields)
    is_leaf = left == right
    return Tree(
        features=feature_subset[features.clip(0)].astype(np.int32),
        thresholds=thresholds.copy(),
        missing_goes_left=nodes["missing_go_to_left"].astype(bool),
        children=np.where(is_leaf, np.arange(len(values)), [left, right]).T.astype(np.int32),
        values=np.where(is_leaf, values, 0.0),
    )


def _convert_network(estimator: Any) -> Network | None:
    match get_class_path(estimator).split("."):
        case ["sklearn", "linear_model", _] | ["sklearn", _, "LinearSVC" | "LinearDiscriminantAnalysis"]:
            layer = Layer(weights=estimator.coef_.reshape(-1, 1), biases=np.ravel(estimator.intercept_))
            return Network(layers=(layer,), is_probability=False)
        case ["sklearn", _, "MLPClassifier"]:
            activations = [estimator.activation] * (len(estimator.coefs_) - 1) + ["logistic"]
            parameters = zip(estimator.coefs_, estimator.intercepts_, activations, strict=True)
            layers = (Layer(weights=weights, biases=biases, activation=name) for weights, biases, name in parameters)
            return Network(layers=tuple(layers), is_probability=True)
        case ["sklearn", _, "CalibratedClassifierCV"] if estimator.estimator is None:
            return _convert_calibrated_svms(estimator.calibrated_classifiers_, estimator.method)
    return None


def _convert_calibrated_svms(members: list[Any], method: str) -> Network:
    """Each linear SVM and its calibrator become one hidden unit, and the output is their mean."""
    weights = np.column_stack([member.estimator.coef_[0] for member in members])
    biases = np.concatenate([np.ravel(member.estimator.intercept_) for member in members])
    calibrators = [member.calibrators[0] for member in members]
    if method == "isotonic":
        curves = tuple((calibrator.X_thresholds_, calibrator.y_thresholds_) for calibrator in calibrators)
        hidden = Layer(weights=weights, biases=biases, activation="isotonic", curves=curves)
    else:
        lines = [(-item.a_, -item.b_) if method == "sigmoid" else (2 * item.beta_, 0) for item in calibrators]
        slopes, intercepts = np.transpose(lines)
        hidden = Layer(weights=weights * slopes, biases=biases * slopes + intercepts, activation="logistic")
    mean = Layer(weights=np.full((len(members), 1), 1 / len(members)), biases=np.zeros(1))
    return Network(layers=(hidden, mean), is_probability=True)

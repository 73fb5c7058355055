"""A model as a DuckDB query that sums over its predictors or trees, and gives the pd."""

from collections.abc import Mapping

from cutline.common.identifiers import quote_double
from cutline.common.templates import render_query
from cutline.export.terms import Term, build_category_term, list_special_branches, render_term
from cutline.export.tree_terms import build_feature_terms, build_tree_term
from cutline.runner.expressions import qualify_column
from cutline.runner.templates import load_decision_macros
from cutline.training.boosting.model import BoostingModel
from cutline.training.logistic.model import LogisticModel
from cutline.training.model import PD_DECIMALS
from cutline.training.predictors import Predictor
from cutline.training.scorecard.model import ScorecardModel

type SqlModel = LogisticModel | ScorecardModel | BoostingModel


def render_pd(model: SqlModel, types: Mapping[str, str], relation: str) -> str:
    """Return a query that adds `_cutline_total` and `_cutline_row_pd` to `relation`."""
    features = {}
    if isinstance(model, ScorecardModel):
        terms = [_build_points_term(model, predictor, types[predictor.name]) for predictor in model.predictors]
        intercept, log_odds = "0", f"({quote_double(model.offset)} - _cutline_total) / {quote_double(model.factor)}"
    elif isinstance(model, BoostingModel):
        features, terms = build_feature_terms(model, types), list(map(build_tree_term, model.ensemble.trees))
        intercept, log_odds = (
            str(int(model.ensemble.baseline)),
            f"_cutline_total / {quote_double(model.ensemble.divisor)}",
        )
    else:
        terms = [_build_logistic_term(model, predictor, types[predictor.name]) for predictor in model.predictors]
        intercept, log_odds = quote_double(model.intercept), "_cutline_total"
    return render_query(
        "model_sql/total",
        macros=load_decision_macros(),
        relation=relation,
        intercept=intercept,
        features={name: render_term(term) for name, term in features.items()},
        terms=list(map(render_term, terms)),
        log_odds=log_odds,
        decimals=PD_DECIMALS,
    )


def build_effect_terms(model: LogisticModel | ScorecardModel, types: Mapping[str, str]) -> dict[str, str]:
    """Return, by predictor, SQL for what `compute_effects` gives."""
    effects = {}
    for predictor in model.predictors:
        name = predictor.name
        if isinstance(model, ScorecardModel):
            points = render_term(_build_points_term(model, predictor, types[name]))
            neutral = quote_double(model.characteristics[name].neutral)
            effects[name] = f"({neutral} - {points}) / {quote_double(model.factor)}"
        else:
            term = render_term(_build_logistic_term(model, predictor, types[name]))
            effects[name] = f"{term} - ({quote_double(model.typical[name])})"
    return effects


def _build_logistic_term(model: LogisticModel, predictor: Predictor, column_type: str) -> Term:
    column, weights = qualify_column(predictor.name), [*map(quote_double, model.weights[predictor.name])]
    if predictor.type == "category":
        return build_category_term(predictor, column_type, weights)
    slope, missing, *code_values = weights
    branches = list_special_branches(predictor, dict(zip(predictor.code_labels, code_values, strict=True)), missing)
    # Some engines raise an error on overflow and underflow. Neither bound changes a pd.
    branches += [(f"abs({column}) > 1e150", f"sign({column}) * 1e150 * {slope}"), (f"abs({column}) < 1e-150", "0")]
    return branches, f"{column} * {slope}"


def _build_points_term(model: ScorecardModel, predictor: Predictor, column_type: str) -> Term:
    characteristic, column = model.characteristics[predictor.name], qualify_column(predictor.name)
    bins = characteristic.bins
    points = [str(value) if isinstance(value, int) else quote_double(value) for value in characteristic.points]
    if bins.missing_bin is not None:
        points.append(points[bins.missing_bin])
    if predictor.type == "category":
        values = [*(points[group] for group in bins.group_of_level), *points[-2:]]
        return build_category_term(predictor, column_type, values)
    code_points = {code: points[index] for index, code in enumerate(bins.special_codes, len(bins.cuts) + 1)}
    branches = list_special_branches(predictor, code_points, points[-1])
    branches += [(f"{column} < {quote_double(cut)}", points[index]) for index, cut in enumerate(bins.cuts)]
    return branches, points[len(bins.cuts)]

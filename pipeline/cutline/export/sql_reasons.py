"""The reasons for a rejection, as SQL that gives those of decisions/reasons.py."""

from collections.abc import Sequence
from dataclasses import dataclass

from cutline.common.identifiers import quote_double
from cutline.common.templates import render_query
from cutline.decisions.promotion import Promotion
from cutline.decisions.reasons import MAX_REASONS, MIN_EFFECT
from cutline.export.model_terms import SqlModel, build_effect_terms
from cutline.export.tree_terms import build_feature_terms, build_tree_effects
from cutline.runner.expressions import qualify_column
from cutline.training.boosting.model import BoostingModel


@dataclass(frozen=True)
class ReasonQuery:
    carried: dict[str, str]  # by name, the columns that `cutline_decided` must have for `sql`
    sql: str


def render_reasons(promotion: Promotion, model: SqlModel, passed: Sequence[str]) -> ReasonQuery:
    """Return a query of `cutline_decided` that adds `reasons` to its columns `passed`."""
    types, wording = promotion.input_schema.types, promotion.wording
    if isinstance(model, BoostingModel):
        # The trees are walked again only for rejections.
        carried = {name: qualify_column(name) for name in build_feature_terms(model, types)}
        effects = build_tree_effects(model, types)
    else:
        terms = build_effect_terms(model, types)
        columns = {name: f"_cutline_effect_{number}" for number, name in enumerate(terms, 1)}
        carried = {columns[name]: term for name, term in terms.items()}
        effects = {name: qualify_column(column) for name, column in columns.items()}
    reasons = [
        {
            "text": text,
            "effect": " + ".join(effects[name] for name in names),
            "accepted_effect": sum(promotion.accepted_effects.get(name, 0) for name in names),
        }
        for text, names in wording.group_predictors(effects).items()
    ]
    sql = render_query(
        "model_sql/reasons",
        passed=passed,
        reasons=reasons,
        wording=wording,
        fixed=wording.list_fixed_reasons(promotion.policy),
        min_effect=quote_double(MIN_EFFECT),
        rank_count=min(MAX_REASONS, len(reasons)),
    )
    return ReasonQuery(carried, sql)

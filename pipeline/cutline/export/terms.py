"""Terms: the CASE expressions of which a model's SQL is made."""

import math
from collections.abc import Mapping, Sequence

from cutline.common.identifiers import get_code_column, quote_double, quote_literal
from cutline.dataset.flag_inputs import quote_categories
from cutline.runner.expressions import qualify_column
from cutline.training.predictors import Predictor

# (condition, value) branches, and the default value.
type Term = tuple[list[tuple[str, str]], str]


def render_term(term: Term) -> str:
    branches, default = term
    return f"case {''.join(f'when {condition} then {value} ' for condition, value in branches)}else {default} end"


def list_special_branches(predictor: Predictor, values: Mapping[float, str], missing: str) -> list[tuple[str, str]]:
    """`values` are by encoded code. An infinity or a letter that is not among them counts as missing."""
    column, labels = qualify_column(predictor.name), predictor.code_labels

    def render_condition(code: float) -> str:
        if code in labels and code not in predictor.special_codes:
            return f"{qualify_column(get_code_column(predictor.name))} = {quote_literal(labels[code])}"
        operator = "=" if math.isfinite(code) else ">" if code > 0 else "<"
        return f"{column} {operator} {quote_double(code)}"

    branches = [(render_condition(code), value) for code, value in values.items()]
    return [*branches, (f"{column} is null or abs({column}) > {quote_double(math.inf)}", missing)]


def build_category_term(predictor: Predictor, column_type: str, values: Sequence[str]) -> Term:
    """`values` has the value of each category, then of an unseen one, then of a missing one."""
    column, groups = qualify_column(predictor.name), dict[str, list[str]]()
    for literal, value in zip(quote_categories(predictor, column_type), values[:-2], strict=True):
        groups.setdefault(value, []).append(literal)
    branches = [(f"{column} in ({', '.join(literals)})", value) for value, literals in groups.items()]
    return [(f"{column} is null", values[-1]), *branches], values[-2]

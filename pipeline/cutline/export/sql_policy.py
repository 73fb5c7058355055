"""A policy in another dialect: its rules and limit, and the refusal of own macros that may give other values there."""

from collections.abc import Collection
from typing import Any, Literal

import sqlglot
from sqlglot import exp

from cutline.common.errors import CutlineError
from cutline.dataset.policy_rules import GRADE, PD, RESULT_TYPES, SCORE
from cutline.decisions.promotion import Promotion
from cutline.export.sql_dialects import Dialect
from cutline.export.sql_expressions import ExpressionTranslator
from cutline.export.sql_steps import StepBuilder, Value
from cutline.runner.expressions import BoundExpression
from cutline.runner.templates import load_decision_macros

_POLICY_NODES = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Boolean, exp.Paren, exp.Case, exp.If, exp.Is),
    *(exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Abs, exp.And, exp.Or, exp.Not),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between),
)


def check_policy(promotion: Promotion, dialect: Dialect) -> None:
    """A project can replace the macros of the policy. Their SQL is exported as it is, so it must be portable."""
    for name, sql in (("policy_accepts", promotion.accepts), ("expected_profit", promotion.expected_profit)):
        for node in sqlglot.parse_one(sql, dialect="duckdb").walk():
            is_scaling = isinstance(node, exp.Div) and node.right.is_number and node.right.to_py() != 0
            if not (dialect.is_duckdb or is_scaling or isinstance(node, _POLICY_NODES)):
                raise CutlineError(
                    f"The macro {name} has `{node.sql('duckdb')}`, which may give other values in {dialect.name}. "
                    "Use only +, -, *, abs, `case` and comparisons in it, or move it into `gain` and `loss`."
                )


def translate_policy(promotion: Promotion, builder: StepBuilder, marked: Collection[str]) -> dict[str, Any]:
    """Return the `policy` of the decision macros. The model's pd must precede the first step that this adds."""
    depth, read = len(builder.steps), {*expression.columns for expression in promotion.policy.expressions}
    builder.depths[PD] = depth
    if SCORE in read:
        score = "_cutline_total" if promotion.fitted["kind"] == "scorecard" else PD
        builder.add_derived_column(SCORE, Value(f"loan.{score}", "number", depth))
    if GRADE in read:
        grade = builder.dialect.translate_expression(load_decision_macros().assign_grade(PD, promotion.grades))
        builder.add_derived_column(GRADE, Value(builder.dialect.macros.collate_binary(grade), "text", depth))

    def translate(expression: BoundExpression, result_type: Literal["number", "boolean"], setting: str) -> str:
        translator = ExpressionTranslator(builder, promotion.input_schema.types | dict(RESULT_TYPES), setting)
        if result_type == "boolean":
            return builder.add_column(translator.translate_condition(expression.sql)).sql
        return builder.add_column(translator.translate_value(expression.sql, "number")).sql

    return promotion.policy.describe(promotion.input_schema, marked, translate)

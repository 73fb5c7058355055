"""A policy's rules and limit as bound SQL, and their description for sql/macros/decision.sql."""

from collections.abc import Callable, Collection
from typing import Any, Literal

from cutline.common.identifiers import get_unreadable_column
from cutline.common.templates import render_query
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import BoundExpression, qualify_column
from cutline.training.predictors import StoredModel

# The results of the model that a rule can read, and their columns in every query that evaluates one.
PD, SCORE, GRADE = "_cutline_row_pd", "_cutline_score", "_cutline_grade"
RESULT_TYPES = frozendict({PD: "number", SCORE: "number", GRADE: "text"})

# From an expression, its type and the name of its setting, to SQL.
type ExpressionRenderer = Callable[[BoundExpression, Literal["number", "boolean"], str], str]


def render_expression(expression: BoundExpression, result_type: str, _setting: str) -> str:
    return render_query("policy/expression", sql=expression.sql, type=result_type)


class BoundRule(StoredModel):
    name: str
    action: Literal["accept", "reject", "refer"]
    reason: str
    condition: BoundExpression


class PolicyRules(StoredModel):
    rules: tuple[BoundRule, ...] = ()
    limit: BoundExpression | None = None
    amount: BoundExpression | None = None  # only with a limit

    @property
    def expressions(self) -> list[BoundExpression]:
        return [*(rule.condition for rule in self.rules), *filter(None, [self.limit, self.amount])]

    @property
    def columns(self) -> list[str]:
        """The application's columns that the policy reads."""
        return list(dict.fromkeys([*list_input_columns(expression) for expression in self.expressions]))

    @property
    def reads_score(self) -> bool:
        return any(SCORE in expression.columns for expression in self.expressions)

    def describe(
        self, schema: InputSchema, marked: Collection[str], render: ExpressionRenderer = render_expression
    ) -> dict[str, Any]:
        """Return the `policy` of the decision macros. `marked` columns have a marker of unreadable cells."""

        def describe_expression(expression: BoundExpression, sql: str) -> dict[str, Any]:
            inputs = schema.list_inputs(list_input_columns(expression))
            markers = [qualify_column(get_unreadable_column(name)) for name in inputs if name in marked]
            return {"sql": sql, "markers": markers, "reads_pd": not {PD, GRADE}.isdisjoint(expression.columns)}

        def describe_rule(rule: BoundRule) -> dict[str, Any]:
            sql = render(rule.condition, "boolean", f"rule {rule.name}")
            return {"name": rule.name, "action": rule.action, "condition": describe_expression(rule.condition, sql)}

        return {
            "rules": [describe_rule(rule) for rule in self.rules],
            "limit": self.limit and describe_expression(self.limit, render(self.limit, "number", "limit")),
            "amount": self.amount and render(self.amount, "number", "amount"),
        }


def list_input_columns(expression: BoundExpression) -> list[str]:
    return [name for name in expression.columns if name not in RESULT_TYPES]

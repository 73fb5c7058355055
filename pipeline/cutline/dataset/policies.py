"""Binding of the policies' rules, limits and score cut-offs to the book and its models. None of it needs training."""

import json
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa

from cutline.common.errors import CutlineError, QueryError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import find_column, get_unreadable_column, normalize_name, quote_double
from cutline.common.notices import Notice
from cutline.common.templates import render_query
from cutline.dataset.policy_rules import GRADE, PD, SCORE, BoundRule, PolicyRules, list_input_columns
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import ColumnSchema, InputSchema
from cutline.runner.expressions import (
    BoundExpression,
    bind_expression,
    bind_money,
    check_category_literals,
    list_columns,
    qualify_column,
)
from cutline.settings.policy import BUILT_IN_POLICIES, Policy
from cutline.settings.project import Project
from cutline.settings.schema import Settings
from cutline.training.imported import ImportedModel
from cutline.training.loading import load_model
from cutline.training.scorecard.model import ScorecardModel
from cutline.warehouse.state import SqlVariables

# The codes of the notices that `check_policies` returns.
POLICY_NOTICE_CODES = ("unknown_category", "column_hidden")


def bind_policy(settings: Settings, name: str, schema: InputSchema) -> PolicyRules:
    policy, amount = settings.policies.get(name, Policy()), settings.amount
    if policy.limit and not amount:
        raise CutlineError(f"policies.{name}.limit: it needs `amount`, the column of loan amounts. Set that.")
    amount_sql = bind_money("amount", "amount", amount and find_column(amount, schema.types, "amount"), schema)
    results = _list_results(settings)
    aliases = results | {
        f"loan.{key}": qualify_column(c) for c in schema.types if (key := normalize_name(c)) in results
    }
    aliases |= {"amount": amount_sql} if amount else {}

    graded = _add_grades(schema, settings)

    def bind_text(text: str, setting: str) -> BoundExpression:
        names = set(map(normalize_name, list_columns(text, setting)))
        if "grade" in names - aliases.keys() - set(map(normalize_name, schema.types)):
            raise CutlineError(f"{setting}: it reads `grade`, but no `grades` are set. Add grades: {{A: 0.05, B: 1}}.")
        return BoundExpression.from_sql(text, bind_expression(text, setting, graded, aliases))

    rules = (
        BoundRule(
            name=rule.name,
            action=rule.then,
            reason=rule.reason or rule.name,
            condition=bind_text(rule.when, f"policies.{name}, rule {rule.name}"),
        )
        for rule in policy.rules
    )
    if not policy.limit:
        return PolicyRules(rules=tuple(rules))
    limit = bind_text(policy.limit, f"policies.{name}.limit")
    return PolicyRules(rules=tuple(rules), limit=limit, amount=BoundExpression.from_sql("amount", amount_sql))


def list_policy_expressions(settings: Settings, schema: InputSchema) -> Iterator[tuple[str, BoundExpression, bool]]:
    """Yield the setting's name of each rule and limit, its expression, and whether that is a condition."""
    for name in settings.policies:
        bound = bind_policy(settings, name, schema)
        yield from ((f"policies.{name}, rule {rule.name}", rule.condition, True) for rule in bound.rules)
        if bound.limit:
            yield f"policies.{name}.limit", bound.limit, False


def check_policies(engine: Engine, project: Project, schema: InputSchema) -> list[Notice]:
    """Raise for a policy that cannot be evaluated. It needs no model, so a run calls it before training."""
    settings, notices = project.settings, list[Notice]()
    for name in settings.policies:
        find_policy_model(project, name, bind_policy(settings, name, schema))
    for setting in ("labels", "reasons"):
        for name in getattr(settings, setting):
            find_column(name, [*schema.types, *(("cutoff", "limit") if setting == "reasons" else ())], setting)
    hidden = _list_results(settings).keys() & set(map(normalize_name, schema.types))
    for setting, expression, is_condition in list_policy_expressions(settings, schema):
        _check_type(engine, setting, expression, is_condition)
        names = hidden.intersection(map(normalize_name, list_columns(expression.text, setting)))
        for name in sorted(names):
            message = f"{setting}: `{name}` is the model's. For the file's column of that name, write loan.{name}."
            notices.append(Notice("column_hidden", message))
        notices += check_category_literals(expression.text, setting, _add_grades(schema, settings))
    return notices


def find_policy_model(project: Project, name: str, bound: PolicyRules) -> str | None:
    """Return the model on whose scale policy `name` is written, if it has one."""
    names, model = [recipe.name for recipe in project.recipes], project.settings.policies[name].model
    if not model and bound.reads_score and len(names) > 1:
        raise CutlineError(
            f"policies.{name}: it reads `score`, and each model has its own scale. "
            f"Add `model`, such as model: {names[0]}."
        )
    if not model:
        return names[0] if bound.reads_score else None
    if match := next((other for other in names if normalize_name(other) == normalize_name(model)), None):
        return match
    raise CutlineError(f'policies.{name}.model: there is no model "{model}". {suggest_choice(model, names)}')


def compile_policies(engine: Engine, project: Project, schema: InputSchema, marked: Collection[str]) -> SqlVariables:
    """Write `raw.policies`, and return the policies' SQL variables. `marked` columns have unreadable cells."""
    settings = project.settings
    rows: list[Row] = [{"policy": name, "rule": name} for name in BUILT_IN_POLICIES]
    variables = SqlVariables(policy_rules={}, policy_models={}, score_cutoffs={}, grades=list_grades(settings))
    variables["stress"] = {name: quote_double(multiple) for name, multiple in settings.stress.items()}
    columns: list[str] = []
    for name, policy in settings.policies.items():
        bound, rule = bind_policy(settings, name, schema), policy.cutoff_rule
        target = getattr(policy, rule, None)
        if model := find_policy_model(project, name, bound):
            variables["policy_models"][name] = model
        if model and policy.score is not None:
            variables["score_cutoffs"][name] = (model, quote_double(policy.score))
            target = _convert_score(engine, name, model, policy.score)
        rows.append({"policy": name, "rule": rule, "target": target})
        if bound.expressions:
            variables["policy_rules"][name] = bound.describe(schema, marked) | {
                "score_model": model if bound.reads_score else None,
                "has_target_rate": rule in ("accept_rate", "max_bad_rate"),
            }
            columns += _list_stored_columns(bound.expressions, schema, marked)
    engine.write_rows("raw.policies", rows)
    variables["policy_columns"] = list(map(qualify_column, dict.fromkeys(columns)))
    return variables


def list_grades(settings: Settings) -> list[tuple[str, str]]:
    """Return the `grades` of the decision macros."""
    return [(name, quote_double(max_pd)) for name, max_pd in settings.grades.items()]


def _list_results(settings: Settings) -> dict[str, str]:
    return {"pd": PD, "score": SCORE} | ({"grade": GRADE} if settings.grades else {})


def _add_grades(schema: InputSchema, settings: Settings) -> InputSchema:
    """Return `schema`, in which the categories of `grade` are those of `grades`."""
    if not settings.grades:
        return schema
    grade = ColumnSchema(name="grade", type="text", levels=tuple(settings.grades))
    others = (column for column in schema.columns if normalize_name(column.name) != "grade")
    return schema.model_copy(update={"columns": (*others, grade)})


def _list_stored_columns(
    expressions: Sequence[BoundExpression], schema: InputSchema, marked: Collection[str]
) -> Iterator[str]:
    """Yield the columns that `int_policy_inputs` keeps for the expressions that differ by model."""
    for expression in (item for item in expressions if not {PD, GRADE}.isdisjoint(item.columns)):
        yield from (name for name in expression.columns if name not in (PD, GRADE))
        inputs = schema.list_inputs(list_input_columns(expression))
        yield from (get_unreadable_column(name) for name in inputs if name in marked)


def _check_type(engine: Engine, setting: str, expression: BoundExpression, is_condition: bool) -> None:
    try:
        (result_type,) = engine.fetch_table(render_query("policy/result_type", sql=expression.sql)).schema.types
    except QueryError as error:
        raise CutlineError(f"{setting}: `{expression.text}` fails. {error.first_line}") from error
    if is_condition and not pa.types.is_boolean(result_type):
        raise CutlineError(f"{setting}: `{expression.text}` is not a condition. Compare it with a value, as in x > 0.")
    is_number = any(test(result_type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))
    if not (is_condition or is_number):
        raise CutlineError(f"{setting}: `{expression.text}` is not a number. Give the largest amount to lend.")


def _convert_score(engine: Engine, policy: str, name: str, score: float) -> float:
    """Return the pd that model `name` gives at `score`."""
    (row,) = engine.run_query("policy/model_definition", model=name)
    model = load_model(json.loads(row["definition"]))
    pd = float(model.compute_pd(np.array([score]))[0]) if isinstance(model, ScorecardModel | ImportedModel) else score
    if not 0 <= pd <= 1:
        raise CutlineError(
            f"policies.{policy}.score: the score of model {name} is its pd, from 0 to 1, not {score:g}. "
            "Name a scorecard as `model`, or set `cutoff`."
        )
    return pd

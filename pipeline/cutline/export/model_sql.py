"""The promoted model, with its flags and decision, as one SQL query."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import sqlglot
from sqlglot import exp

from cutline.common.errors import CutlineError
from cutline.common.identifiers import normalize_name
from cutline.common.templates import render_query
from cutline.decisions.promotion import Promotion, get_current_promotion_id, load_promotion
from cutline.export.model_terms import SqlModel, render_pd
from cutline.export.sql_dialects import Dialect, find_dialect
from cutline.export.sql_expressions import ExpressionTranslator
from cutline.export.sql_inputs import InputColumn, list_decision_columns, list_inputs, render_read
from cutline.export.sql_policy import check_policy, translate_policy
from cutline.export.sql_reasons import render_reasons
from cutline.export.sql_steps import StepBuilder
from cutline.runner.expressions import BoundExpression
from cutline.training.boosting.model import BoostingModel
from cutline.training.logistic.model import LogisticModel
from cutline.training.scorecard.model import ScorecardModel
from cutline.warehouse.reader import WarehouseReader
lazy from cutline.export.check_sql import CASE_COLUMN, render_check

_RESULT_COLUMNS = ("pd", "score", "decision", "expected_profit", "flags", "decided_by", "reasons")


def render_model_sql(reader: WarehouseReader, dialect_name: str, table: str, check: bool = False) -> str:
    dialect, promotion_id = find_dialect(dialect_name), get_current_promotion_id(reader)
    sql = render_promotion(load_promotion(reader, promotion_id), dialect, table, check)
    purpose = "It returns the made-up applicants that this engine decides wrongly. " if check else ""
    return f"-- Cutline promotion {promotion_id}. {purpose}Export it again after each promotion.\n{sql}"


def render_promotion(promotion: Promotion, dialect: Dialect, table: str, check: bool = False) -> str:
    """Return a select that decides each row of `table`, or with `check`, that tests those decisions."""
    if not isinstance(model := promotion.model, LogisticModel | ScorecardModel | BoostingModel):
        raise CutlineError(
            f"The promoted model is of kind {promotion.fitted['kind']}, and only a logistic model, a scorecard or "
            "boosting can be written as SQL. Promote one of those, or decide with `cutline score`."
        )
    inputs = list_inputs(promotion, dialect)
    # With no id to join on, each decision is returned with its inputs.
    results = _list_result_columns(promotion)
    input_keys = {name: name for name in promotion.input_columns if normalize_name(name) not in results}
    keys = {CASE_COLUMN: CASE_COLUMN} if check else {"account_id": promotion.id} if promotion.id else input_keys
    ctes = _render_decision(promotion, model, inputs, len(keys), dialect)
    check_parts = render_check(promotion, inputs, dialect, results) if check else None
    sources = check_parts.tables if check_parts else [_quote_table(table, dialect)]
    return render_query(
        "model_sql/decisions",
        dialect=dialect,
        sql=dialect.macros,
        read=render_read(inputs, sources, list(keys.values()), dialect),
        ctes=ctes,
        key_names=list(keys),
        kind=model.kind,
        results=results,
        check=check_parts,
    )


def _render_decision(
    promotion: Promotion,
    model: SqlModel,
    inputs: Sequence[InputColumn],
    key_count: int,
    dialect: Dialect,
) -> Mapping[str, str]:
    """Return the CTEs from `cutline_inputs` to `cutline_explained`."""
    builder, types = StepBuilder(dialect), promotion.input_schema.types
    derivations = promotion.input_schema.list_derived(list_decision_columns(promotion))
    columns_by_name = {column.name: column for column in promotion.input_schema.columns}
    for derived in derivations:
        translator = ExpressionTranslator(builder, types, f"derive.{derived.name}")
        builder.add_derived_column(
            derived.name, translator.translate_value(derived.sql, columns_by_name[derived.name].type)
        )
    gain, loss = (
        builder.add_column(ExpressionTranslator(builder, types, setting).translate_expression(sql, "number")).sql
        for setting, sql in (("gain", promotion.gain.sql), ("loss", promotion.loss.sql))
    )

    def translate_condition(condition: BoundExpression, setting: str) -> str:
        value = ExpressionTranslator(builder, types, setting).translate_expression(condition.sql, "boolean")
        return builder.add_column(value).sql

    population = promotion.population if promotion.is_strict else ()
    failures = {condition.text: f"not {translate_condition(condition, 'where')}" for condition in population}
    kinds = {kind.text: translate_condition(kind, "declines") for kind in promotion.declined_kinds}
    check_policy(promotion, dialect)
    marked = [item.column.name for item in inputs if item.column.type != "text"]
    unscored_count = len(builder.steps)
    policy = translate_policy(promotion, builder, marked)
    keys = [*(f"_cutline_key_{number}" for number in range(1, key_count + 1)), "_cutline_total"]
    results = [name for name in _list_result_columns(promotion) if name not in ("score", "reasons")]
    reasons = render_reasons(promotion, model, [*keys, *results])
    feature_count = len(model.split_features) if isinstance(model, BoostingModel) else 0
    dialect.check_size(
        key_count + feature_count + sum(2 + bool(item.column.letter_codes) for item in inputs), builder.steps
    )

    ctes = dict[str, str]()

    def add_steps(relation: str, numbers: range) -> str:
        for number in numbers:
            select = render_query("model_sql/step", relation=relation, columns=builder.steps[number])
            ctes[relation := f"cutline_step_{number + 1}"] = select
        return relation

    aliases = {name: alias for item in inputs for name, alias in item.aliases.items()}
    relation = add_steps("cutline_inputs", range(unscored_count))
    ctes |= dialect.translate_ctes(render_pd(model, types, relation), "cutline_scored", aliases)
    relation = add_steps("cutline_scored", range(unscored_count, len(builder.steps)))
    decided = promotion.render_decision(
        relation, keys, marked, gain, loss, failures, policy=policy, declined_kinds=kinds, carried=reasons.carried
    )
    ctes |= dialect.translate_ctes(decided, "cutline_decided", aliases)
    return ctes | dialect.translate_ctes(reasons.sql, "cutline_explained")


def _list_result_columns(promotion: Promotion) -> list[str]:
    optional = {"grade": promotion.grades, "amount_lent": promotion.policy.limit}
    return [*_RESULT_COLUMNS, *(name for name, setting in optional.items() if setting)]


def _quote_table(name: str, dialect: Dialect) -> str:
    """Keep a qualified name such as risk.applications. Any other text becomes one quoted identifier."""
    with suppress(sqlglot.errors.SqlglotError):
        table = sqlglot.parse_one(name, into=exp.Table, dialect=dialect.name)
        has_only_name = {key for key, value in table.args.items() if value} <= {"this", "db", "catalog"}
        if isinstance(table, exp.Table) and has_only_name:
            return table.sql(dialect.name, comments=False)
    return dialect.quote_name(name)

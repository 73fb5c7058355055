"""Construction of a promotion from the last run."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import find_column, normalize_name, split_words
from cutline.common.templates import read_query
from cutline.dataset.leak_detection import has_later_name
from cutline.dataset.policies import bind_policy, list_grades
from cutline.dataset.screening import ExclusionCode
from cutline.decisions.baseline import compute_accepted_effects, compute_baseline
from cutline.decisions.promotion import Promotion
from cutline.decisions.reasons import Wording
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.runner.expressions import BoundExpression, bind_expression, list_bound_columns, split_conjunction
from cutline.runner.project import SqlProject
from cutline.runner.templates import Renderer
from cutline.settings.ledger import PARSING_OPTIONS
from cutline.settings.project import validate_settings
from cutline.settings.schema import Settings
from cutline.training.loading import load_model
from cutline.warehouse.minimization import minimize_schema
from cutline.warehouse.reader import WarehouseReader
from cutline.warehouse.redaction import Redactor
from cutline.warehouse.state import RunState

_POLICY_SETTINGS = ("amount", "policies", "grades", "labels", "reasons")
_LAYOUT_SETTINGS = ("sheet", "table", "separator", "encoding", "header_row")
_LEDGER_SETTINGS = ("id", "month", "days_past_due", *sorted(PARSING_OPTIONS))
# Columns that say how far a loan has progressed, which no application can match.
_LIFECYCLE_NAME = re.compile(
    r"((loan|account|acct|app|application|contract|final|mis) )?(status|stat|stage|decision|outcome|result)"
    r"|(is )?(closed|ended|matured?|approved|booked|funded|disbursed|seasoned|active)( flag| ind)?"
    r"|mob|months on books?|loan age|seasoning|(months|days) (observed|elapsed|since (issue|origination))"
)
_NON_POPULATION_CODES = (
    ExclusionCode.ROLE,
    ExclusionCode.DATE,
    ExclusionCode.IDENTIFIER,
    ExclusionCode.LEAK,
    ExclusionCode.RECODED_TARGET,
)


@dataclass(frozen=True)
class FrozenModel:
    row: Row  # of history.promotions
    baseline_bins: list[Row]


def find_candidate(reader: WarehouseReader, name: str | None) -> Row:
    """Return the row of decisions/promotion_candidates for model `name`, by default the champion."""
    rows = reader.fetch_rows(read_query("decisions/promotion_candidates"))
    name = next(row["model"] for row in rows if row["is_champion"]) if name is None else name
    matches = [row for row in rows if normalize_name(row["model"]) == normalize_name(name)]
    if not matches:
        raise CutlineError(
            f'The last run has no model "{name}". {suggest_choice(name, (row["model"] for row in rows))}'
        )
    candidate = matches[0]
    if candidate["cutoff"] is None and candidate["rule"] != "break_even":
        raise CutlineError(
            f"Policy {candidate['policy']} has no cut-off for model {candidate['model']}, so it cannot decide. "
            "Choose another, as with `cutline build --policy break_even`."
        )
    return candidate


def freeze_model(reader: WarehouseReader, engine: Engine, state: RunState, candidate: Row) -> FrozenModel:
    settings, schema, split = state.settings, state.input_schema, state.variables["headline_split"]
    renderer = Renderer(SqlProject(state.own_sql), state.variables)
    model = load_model(fitted := json.loads(candidate["definition"]))
    accepts = renderer.render_query("decisions/accepts", **candidate)
    drift_variables, baseline_bins = compute_baseline(engine, model, candidate["position"], split)
    tracking = _freeze_outcome_settings(engine, state)
    redactor = Redactor.from_warehouse(reader, settings["id"])
    conditions = _list_population_conditions(reader, state)

    def is_private(condition: BoundExpression) -> bool:
        derivations = (settings["derive"][derived.name] for derived in schema.list_derived(condition.columns))
        return any(map(redactor.is_private_condition, [condition.text, *derivations]))

    population = tuple(condition for condition in conditions if not is_private(condition))
    expression_sql = [state.variables["gain"], state.variables["loss"], *(condition.sql for condition in population)]
    validated = validate_settings(Settings, {name: settings[name] for name in _POLICY_SETTINGS if name in settings})
    policy = bind_policy(validated, candidate["policy"], schema)
    kinds = tuple(BoundExpression.from_sql(*kind) for kind in state.variables.get("declined_kinds", {}).items())
    expression_sql += [expression.sql for expression in (*policy.expressions, *kinds)]
    expression_sql += [tracking["realised"].sql] if tracking["realised"] else []
    used = [
        *(*list_bound_columns(sql) for sql in expression_sql),
        *filter(None, [tracking["target"], tracking["date"]]),
    ]
    used += [p.name for p in (*model.predictors, *(state.clusters.predictors if state.clusters else ()))]
    schema = schema.model_copy(update={"derived": schema.list_derived(used)})
    expression_sql += [derived.sql for derived in schema.derived]
    promotion = Promotion(
        fitted=fitted,
        accepted_effects=compute_accepted_effects(engine, model, candidate["position"], candidate["model"]),
        clusters=state.clusters,
        drift_variables=tuple(drift_variables),
        input_schema=minimize_schema(schema, model.predictors, expression_sql),
        layout_hints={name: settings[name] for name in _LAYOUT_SETTINGS if settings[name] is not None},
        id=settings["id"] and find_column(settings["id"], schema.types, "id"),
        **tracking,
        population=population,
        is_strict=True,
        has_own_economics=state.variables["has_own_economics"],
        gain=BoundExpression.from_sql(settings["gain"], state.variables["gain"]),
        loss=BoundExpression.from_sql(settings["loss"], state.variables["loss"]),
        accepts=accepts,
        policy=policy,
        declined_kinds=kinds,
        grades=tuple(list_grades(validated)),
        wording=Wording.from_settings(validated.labels, validated.reasons, (p.name for p in model.predictors)),
        expected_profit=renderer.render_query("decisions/expected_profit"),
    )
    select = renderer.render_query("decisions/promotion_metrics", **candidate, split=split)
    (metrics,) = engine.fetch_rows(select)
    frozen = {name: redactor.redact_expression(settings[name]) for name in ("gain", "loss")}
    frozen["definition"] = promotion.model_dump_json()
    return FrozenModel(candidate | metrics | frozen, baseline_bins)


def _freeze_outcome_settings(engine: Engine, state: RunState) -> dict[str, Any]:
    """Return the fields of a promotion by which later outcomes are read and judged."""
    settings, types = state.settings, state.input_schema.types
    target, date = (settings[name] and find_column(settings[name], types, name) for name in ("target", "date"))
    statuses = engine.run_query("decisions/book_statuses", target=target) if target else []

    def list_statuses(is_bad: bool | None, named: Sequence[str] = ()) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*named, *(str(row["status"]) for row in statuses if row["is_bad"] is is_bad)]))

    bad, good = list_statuses(True, settings["bad"]), list_statuses(False, settings["good"])
    repayments, bad_when, cash_sql = (
        settings.get("repayments"),
        settings.get("bad_when"),
        state.variables.get("realised"),
    )
    # Without `bad_when`, the ledger's arrears only stand in for the target, so `outcome_months` comes first.
    has_curve = bad_when or (repayments and not settings["outcome_months"])
    curve = (
        engine.run_query("decisions/emergence", within_months=bad_when and bad_when["within_months"])
        if has_curve
        else []
    )
    return {
        "target": target,
        "date": date,
        "bad": bad,
        "good": good,
        "open": tuple(status for status in list_statuses(None) if status not in (*bad, *good)),
        "realised": BoundExpression.from_sql(settings["realised"], cash_sql) if cash_sql else None,
        "bad_when": bad_when,
        "ledger_layout": {name: repayments[name] for name in _LEDGER_SETTINGS} if repayments and bad_when else None,
        "emergence": tuple(row["share"] for row in curve),
    }


def _list_population_conditions(reader: WarehouseReader, state: RunState) -> tuple[BoundExpression, ...]:
    """Return the parts of `where` that define the kind of loan, as opposed to its date or outcome."""
    schema, where = state.input_schema, state.settings["where"]
    ignored = {
        row["predictor"] for row in reader.fetch_view("predictors") if row["reason_code"] in _NON_POPULATION_CODES
    }
    ignored |= {column.name for column in schema.columns if column.type == "date"}
    ignored |= {name for name in schema.types if _LIFECYCLE_NAME.fullmatch(" ".join(split_words(name)))}
    ignored |= set(filter(has_later_name, schema.types))
    texts = split_conjunction(where, "where") if where else []
    conditions = (BoundExpression.from_sql(text, bind_expression(text, "where", schema)) for text in texts)
    return tuple(c for c in conditions if c.columns and ignored.isdisjoint(schema.list_ancestors(c.columns)))

"""The check that a policy's rules and limit read nothing that is protected, or known only after the outcome."""

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column
from cutline.dataset.columns import list_money_columns
from cutline.dataset.inheritance import list_later_columns, list_outcome_relatives
from cutline.dataset.policies import list_policy_expressions
from cutline.dataset.policy_rules import list_input_columns
from cutline.dataset.protected_columns import list_protected_columns
from cutline.dataset.screening import ExclusionCode
from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.settings.schema import Settings


def check_policy_columns(engine: Engine, settings: Settings, schema: InputSchema) -> None:
    """Raise for the first such column, or one derived from it. The evidence is in `raw.predictors`."""
    if not (expressions := list(list_policy_expressions(settings, schema))):
        return
    allowed = {find_column(name, schema.types, "allow_protected") for name in settings.allow_protected}
    protected, later = (
        set(list_protected_columns(engine, settings, schema)),
        _list_later_facts(engine, settings, schema),
    )
    for setting, expression, _ in expressions:
        for column in list_input_columns(expression):
            for name in schema.list_ancestors([column]):
                subject = f'{setting}: it reads "{column}"' + (f', derived from "{name}"' if name != column else "")
                if name in later:
                    raise CutlineError(f"{subject}, {later[name]}")
                if name in protected and allowed.isdisjoint([name, column]):
                    raise CutlineError(
                        f"{subject}, which is protected. Remove it or, where the law allows it, list it in "
                        "`allow_protected` and use `cutline run`."
                    )


def _list_later_facts(engine: Engine, settings: Settings, schema: InputSchema) -> dict[str, str]:
    """Return, for each column that no application has, the cause and the fix."""
    codes = {row["predictor"]: row["reason_code"] for row in engine.run_query("policy/exclusions")}
    leaks = [name for name, code in codes.items() if code in (ExclusionCode.LEAK, ExclusionCode.RECODED_TARGET)]
    declared = [*(settings.predictors or []), *settings.economics_by, *filter(None, [settings.amount])]
    known = {find_column(name, schema.types, "predictors") for name in declared if name != "amount"}
    # A name weighs only in a file that was cut after the outcome.
    named = list_later_columns(schema) - known if leaks or settings.realised else set()
    suspected = dict.fromkeys(named, "whose name suggests a later fact") | dict.fromkeys(
        leaks, "which gives the outcome away"
    )
    certain = {name: f"which is {role}" for name, role in list_outcome_relatives(settings, schema).items()}
    certain |= {
        name: "which `realised` reads" for name in list_money_columns(settings, schema, "realised") if name not in known
    }
    for setting in ("target", "weight", "split_column"):
        if name := getattr(settings, setting):
            certain[find_column(name, schema.types, setting)] = f"which is the {setting.replace('_', ' ')}"
    rule = ", but a decision can use only what is known at application. Remove it"
    override = " or, if it is known then, list it in `predictors` and use `cutline run`."
    return {name: f"{cause}{rule}{override}" for name, cause in suspected.items()} | {
        name: f"{cause}{rule}." for name, cause in certain.items()
    }

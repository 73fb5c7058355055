"""What a derived column inherits: one that reads a protected, leaking or outcome column is such a column too."""

from collections.abc import Collection, Mapping

from cutline.common.identifiers import find_column, normalize_name
from cutline.dataset.columns import list_money_columns
from cutline.dataset.leak_detection import has_later_name
from cutline.dataset.screening import Exclusion, ExclusionCode, Exclusions
from cutline.ingest.schema import InputSchema
from cutline.settings.schema import Settings

# The first that any input has is inherited.
_INHERITED = {
    ExclusionCode.LEAK: "a leak",
    ExclusionCode.RECODED_TARGET: "a recoding of the target",
    ExclusionCode.PROTECTED: "protected",
}


def list_outcome_relatives(settings: Settings, schema: InputSchema) -> dict[str, str]:
    """Return the role of each column from which the target or the cash is derived, or that is derived from those."""
    if not schema.derived:
        return {}
    known = set(map(normalize_name, (settings.amount or "", settings.date or "", *settings.economics_by)))
    outcomes = dict.fromkeys(list_money_columns(settings, schema, "realised"), "the realised cash")
    outcomes |= {find_column(settings.target, schema.types, "target"): "the target"} if settings.target else {}
    roles: dict[str, str] = {}
    for outcome, description in outcomes.items():
        ancestors = {name for name in schema.list_ancestors([outcome]) if normalize_name(name) not in known}
        roles |= dict.fromkeys(ancestors, f"an input of {description}")
        descendants = (d.name for d in schema.derived if ancestors.intersection(schema.list_ancestors([d.name])))
        roles |= {name: f"derived from {description}" for name in descendants if name not in ancestors}
    return {name: role for name, role in roles.items() if name not in outcomes}


def inherit_findings(findings: Exclusions, settings: Settings, schema: InputSchema) -> Exclusions:
    """Return `findings`, in which each derived column also has those of its inputs."""
    findings, relatives = dict(findings), list_outcome_relatives(settings, schema)
    allowed = set(map(normalize_name, settings.allow_protected))
    for derived in schema.derived:
        inherited = _find_inherited(findings, derived.columns)
        if relatives.get(derived.name, "").startswith("derived"):
            findings[derived.name] = Exclusion(ExclusionCode.RECODED_TARGET, relatives[derived.name])
        elif inherited and inherited.code != ExclusionCode.PROTECTED:
            findings[derived.name] = inherited
        elif inherited and normalize_name(derived.name) not in allowed:
            own = findings.get(derived.name)
            findings[derived.name] = own if own and own.code in _INHERITED else inherited
    return findings


def list_later_columns(schema: InputSchema) -> set[str]:
    """Return the columns whose name, or that of an input, suggests a fact that arises after the loan is made."""
    return {name for name in schema.types if any(map(has_later_name, schema.list_ancestors([name])))}


def _find_inherited(findings: Mapping[str, Exclusion], inputs: Collection[str]) -> Exclusion | None:
    for code, description in _INHERITED.items():
        for name in inputs:
            if name in findings and findings[name].code == code:
                return Exclusion(code, f"{description}: derived from {name}")
    return None

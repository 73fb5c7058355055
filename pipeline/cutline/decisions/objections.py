"""Reasons not to promote a model."""

import json
from collections.abc import Iterator
from pathlib import Path

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list, format_money, format_percent
from cutline.common.paths import SETTINGS_FILE
from cutline.engines.tables import Row
from cutline.settings.policy import MONEY_POLICIES
from cutline.settings.project import validate_settings
from cutline.settings.schema import Settings
from cutline.settings.yaml_loader import read_yaml
from cutline.warehouse.reader import WarehouseReader
from cutline.warehouse.state import RunState

_DECISION_SETTINGS = (
    *("amount", "gain", "loss", "realised", "economics_by"),
    *("policy", "policies", "grades", "labels", "reasons"),
)
# Accepted loans plainly fail if their bads exceed this multiple of the forecast, by more than chance.
MAX_BAD_RATIO = 1.5


def check_settings(directory: Path, state: RunState, candidate: Row) -> None:
    """Raise if the policy rests on economics that the user has not given, or has edited but not built."""
    written = read_yaml(path) if (path := directory / SETTINGS_FILE).exists() else state.given["written"]
    if changed := [name for name in _DECISION_SETTINGS if written.get(name) != state.given["written"].get(name)]:
        raise CutlineError(
            f"{SETTINGS_FILE} has a new {format_list(changed)}, which the warehouse's figures do not yet reflect. "
            "Run `cutline build`, review the result, and then promote."
        )
    policy, name = candidate["policy"], candidate["model"]
    if (model := state.variables.get("policy_models", {}).get(policy, name)) != name:
        raise CutlineError(
            f"Policy {policy} is written for model {model}, so it cannot decide with {name}. "
            "Change its `model`, or choose another `policy`, then run `cutline build`."
        )
    given = {*state.given["written"], *state.given["flags"], *state.variables.get("fitted", {})}
    if (unset := [name for name in ("gain", "loss") if name not in given]) and candidate["rule"] in MONEY_POLICIES:
        examples = {"gain": "0.3 * amount  # earned on a good loan", "loss": "amount  # lost on a bad loan"}
        lines = "\n".join(f"{name}: {examples[name]}" for name in unset)
        raise CutlineError(
            f"Policy {candidate['policy']} rests on money, and only a placeholder stands for {' and '.join(unset)}. "
            f"Add your own figures to {SETTINGS_FILE}, then run `cutline build`:\n\n{lines}\n\n"
            "Or set `realised` to the cash that each loan made. "
            "Or choose a policy by `cutoff`, `score`, `accept_rate` or `max_bad_rate`."
        )


def list_objections(reader: WarehouseReader, state: RunState, row: Row) -> list[str]:
    """Return the reasons that `--force` overrides. `row` is the candidate with its decisions/promotion_metrics."""
    return [*_find_leak_objections(reader, row), *_find_what_if_objections(state), *_find_failures(state, row)]


def _find_leak_objections(reader: WarehouseReader, row: Row) -> Iterator[str]:
    predictors = {predictor["name"] for predictor in json.loads(row["definition"])["fitted"]["predictors"]}
    for notice in reader.fetch_view("notices", code="leak_suspected"):
        if notice["model"] == row["model"] or predictors.intersection(json.loads(notice["column_names"] or "[]")):
            yield f"a leak is suspected. {notice['message']} Retrain without each column not known at application."
            return


def _find_what_if_objections(state: RunState) -> Iterator[str]:
    written = {name: value for name, value in state.given["written"].items() if name in _DECISION_SETTINGS}
    # A flag may have defined the policy that cutline.yml names.
    policies = state.settings["policies"] | written.get("policies", {})
    stated = validate_settings(Settings, written | {"policies": policies}).model_dump(mode="json")
    if changed := [
        name for name in written if "".join(str(stated[name]).split()) != "".join(str(state.settings[name]).split())
    ]:
        yield (
            f"the last build overrode {format_list(changed)} in {SETTINGS_FILE}. Run `cutline build` without those "
            f"flags, or write them in {SETTINGS_FILE}."
        )


def _find_failures(state: RunState, row: Row) -> Iterator[str]:
    failure, loan_count = f"it fails on {row['split']}, the latest evidence", row["accepted_loans"] or 0
    bads, expected = (loan_count * (row[rate] or 0) for rate in ("bad_rate", "expected_bad_rate"))
    if bads > max(MAX_BAD_RATIO * expected, expected + 3 * expected**0.5 + 1):
        yield (
            f"{failure}: {format_percent(row['bad_rate'])} of the loans that it accepts are bad, where it expects "
            f"{format_percent(row['expected_bad_rate'])}. Retrain on later loans."
        )
    elif row["auc"] is not None and row["auc"] <= 0.5:
        yield f"{failure}: its AUC is {row['auc']:.3f}, no better than chance. Choose another model."
    elif state.variables["has_own_economics"] and (row["profit_per_1000"] or 0) < 0:
        yield f"{failure}: it earns {format_money(row['profit_per_1000'])} per 1,000. Choose another policy."

"""A promotion: everything that deciding needs, frozen as plain JSON in `history.promotions`."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from cutline.common.errors import CutlineError
from cutline.common.templates import render_query
from cutline.dataset.flag_inputs import describe_inputs
from cutline.dataset.policy_rules import PolicyRules
from cutline.decisions.drift import DriftVariable
from cutline.decisions.reasons import Wording
from cutline.engines.protocol import Engine
from cutline.engines.tables import Row
from cutline.ingest.schema import InputSchema
from cutline.runner.expressions import BoundExpression
from cutline.runner.templates import load_decision_macros
from cutline.settings.ledger import BadWhen
from cutline.training.clustering.model import ClusterModel
from cutline.training.loading import load_model
from cutline.training.model import Model
from cutline.training.predictors import StoredModel
from cutline.warehouse.history import get_utc_now
from cutline.warehouse.migrations import upgrade_promotion
from cutline.warehouse.reader import WarehouseReader


class Promotion(StoredModel):
    """A change to these fields needs a migration."""

    fitted: dict[str, Any]
    accepted_effects: dict[str, float]  # the model's mean effects over the accounts that the policy accepts
    clusters: ClusterModel | None
    drift_variables: tuple[DriftVariable, ...]

    input_schema: InputSchema
    layout_hints: dict[str, Any]  # the book's sheet, header row and so on, where the settings gave them
    id: str | None
    target: str | None  # None under `bad_when`
    bad: tuple[str, ...]
    good: tuple[str, ...]

    population: tuple[BoundExpression, ...]  # conditions that every training account met
    gain: BoundExpression
    loss: BoundExpression
    # SQL over pd, gain and loss, as the project's macros rendered it at promotion.
    accepts: str
    expected_profit: str
    # Whether a number out of range, or an application outside `population`, is referred. Format 1 decided both.
    is_strict: bool = False
    has_own_economics: bool = True  # false if `gain` or `loss` is a placeholder

    date: str | None = None
    open: tuple[str, ...] = ()  # the book's statuses that are neither bad nor good
    realised: BoundExpression | None = None
    bad_when: BadWhen | None = None
    ledger_layout: dict[str, Any] | None = None  # the columns of `repayments`, and how their cells are parsed
    emergence: tuple[float, ...] = ()  # by month on book, the share of the ledger's bads that had emerged

    policy: PolicyRules = PolicyRules()
    grades: tuple[tuple[str, str], ...] = ()  # each name, and its highest pd as SQL
    wording: Wording = Wording()
    declined_kinds: tuple[BoundExpression, ...] = ()  # applicants who meet one were almost always declined

    @cached_property
    def model(self) -> Model:
        return load_model(self.fitted)

    @cached_property
    def required_columns(self) -> list[str]:
        declined = (*kind.columns for kind in self.declined_kinds)
        return list(dict.fromkeys([*self._flagged_columns, *self.policy.columns, *declined]))

    @cached_property
    def _flagged_columns(self) -> list[str]:
        predictors = (predictor["name"] for predictor in self.fitted["predictors"])
        return list(dict.fromkeys([*predictors, *self.gain.columns, *self.loss.columns]))

    @cached_property
    def input_columns(self) -> list[str]:
        """The columns that a batch must bring: `required_columns`, with the inputs of each derived one in its place."""
        return self.input_schema.list_inputs(self.required_columns)

    def render_decision(
        self,
        relation: str,
        keys: Sequence[str],
        marked: Collection[str],
        gain: str,
        loss: str,
        failures: Mapping[str, str] = frozendict(),
        *,
        policy: Mapping[str, Any] | None = None,
        declined_kinds: Mapping[str, str] | None = None,
        carried: Mapping[str, str] = frozendict(),
    ) -> str:
        """Return the query that decides `relation`, as sql/queries/decisions/decide.sql describes.

        `marked` columns have a marker of unreadable cells. `failures` has, by the text of each condition in
        `population`, SQL that is true for an application that fails it. An export gives `policy` and
        `declined_kinds`, which it has translated to another dialect.
        """
        flagged = [name for name in self.input_schema.list_inputs(self._flagged_columns) if name in marked]
        inputs = describe_inputs(self.model.predictors, self.input_schema, flagged, is_strict=self.is_strict)
        inputs["declined_kinds"] = declined_kinds or {kind.text: kind.sql for kind in self.declined_kinds}
        return render_query(
            "decisions/decide",
            macros=load_decision_macros(),
            inputs=inputs | {"failures": failures if self.is_strict else {}},
            relation=relation,
            keys=list(keys),
            carried=carried,
            policy=policy or self.policy.describe(self.input_schema, marked),
            has_decided_by=bool(policy or self.policy.expressions),
            grades=self.grades,
            gain=gain,
            loss=loss,
            accepts=self.accepts,
            expected_profit=self.expected_profit,
        )


def get_current_promotion_id(reader: WarehouseReader) -> int:
    if promotion_id := reader.get_last_id("history.promotions", "promotion_id"):
        return promotion_id
    raise CutlineError("No model has been promoted yet. Promote the champion with `cutline promote`.")


def load_promotion(reader: WarehouseReader, promotion_id: int) -> Promotion:
    (row,) = reader.fetch_relation("history.promotions", promotion_id=promotion_id)
    return Promotion.model_validate(upgrade_promotion(json.loads(row["definition"]), reader.format_version))


def record_promotion(reader: WarehouseReader, engine: Engine, row: Row, baseline_bins: Sequence[Row]) -> bool:
    """Append a promotion, unless it equals the current one. Return whether it was appended."""
    last_id = reader.get_last_id("history.promotions", "promotion_id")
    for last in reader.fetch_relation("history.promotions", promotion_id=last_id):
        is_same_definition = json.loads(last["definition"]) == json.loads(row["definition"])
        if is_same_definition and (last["model"], last["policy"]) == (row["model"], row["policy"]):
            return False
    keys = {"promotion_id": last_id + 1, "promoted_at": get_utc_now()}
    engine.append_rows("history.promotions", [row | keys])
    engine.append_rows("history.baseline_bins", (bin_row | keys for bin_row in baseline_bins))
    return True

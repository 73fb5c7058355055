"""What a run stores in `raw.state` for later commands. A change to these types needs a migration."""

import json
from typing import Any, TypedDict

from cutline.engines.protocol import Engine
from cutline.ingest.schema import InputSchema
from cutline.training.clustering.model import ClusterModel
from cutline.training.predictors import StoredModel
from cutline.warehouse.reader import ModelLineage, WarehouseReader


class SqlVariables(TypedDict, total=False):
    """The values of `var()` in the SQL models. SQL fragments refer to the input as `loan`."""

    amount: str
    gain: str
    loss: str
    realised: str | None
    economics_cell: str
    fitted: dict[str, str]  # the formula of each of `gain` and `loss` that was fitted to `realised`
    has_own_economics: bool
    path_positions: list[int]  # of the hidden models in raw.path_scores
    path_scale: int
    placeholders: list[str]
    has_borrowers: bool
    has_dates: bool
    has_random_split: bool
    has_fold_scores: bool
    selection_max_draw: float  # the champion is chosen on the train accounts up to this draw; absent if it is not
    has_ledger: bool
    outcome_months: int | None
    policy: str
    policy_rules: dict[str, dict[str, Any]]  # by policy with rules or a limit, the `policy` of sql/macros/decision.sql
    policy_columns: list[str]  # those that a rule reads beside the pd or the grade
    policy_models: dict[str, str]  # by policy, the model on whose scale it is written
    score_cutoffs: dict[str, tuple[str, str]]  # by policy, its model and its `score`
    grades: list[tuple[str, str]]
    stress: dict[str, str]
    protected_groups: dict[str, str]  # by protected column, the label of an account's group
    decline_weight: str  # only if there are declined applicants
    declined_kinds: dict[str, str]  # by its text, each condition whose applicants were almost always declined
    segments: dict[str, str]
    alerts: dict[str, int | float]
    comparison_split: str
    headline_split: str
    segment_grid: int
    cluster_on: dict[str, str]
    model_inputs: dict[str, dict[str, Any]]  # by model, the `inputs` of sql/macros/decision.sql


class GivenSettings(TypedDict):
    written: dict[str, Any]  # in cutline.yml
    flags: dict[str, Any]


class RunState(StoredModel):
    settings: dict[str, Any]
    given: GivenSettings
    input_hash: str
    input_schema: InputSchema
    unreadable_columns: tuple[str, ...]  # those with a marker column in `raw.input`
    clusters: ClusterModel | None
    variables: SqlVariables
    own_sql: dict[str, str]  # as last built, so that deciding never depends on an edit that was not
    input_lineage: dict[str, ModelLineage] = {}  # noqa: RUF012
    lineage: dict[str, ModelLineage] = {}  # noqa: RUF012


def read_state(reader: WarehouseReader) -> RunState:
    return RunState.model_validate({row["name"]: json.loads(row["json"]) for row in reader.fetch_relation("raw.state")})


def write_state(engine: Engine, state: RunState) -> None:
    fields = state.model_dump(mode="json")
    engine.write_rows("raw.state", ({"name": name, "json": json.dumps(value)} for name, value in fields.items()))

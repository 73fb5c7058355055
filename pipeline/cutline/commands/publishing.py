"""The steps that `run`, `build` and a migration share: build and test the SQL models, and publish them."""

import hashlib
import json
from collections.abc import Callable, Mapping

from cutline import __version__
from cutline.common.output import OutputWriter
from cutline.common.paths import REPORT_FILE
from cutline.dataset.flag_inputs import describe_book_inputs
from cutline.report.page import write_report
from cutline.runner.data_tests import run_data_tests
from cutline.runner.executor import build_models
from cutline.runner.graph import compile_plan
from cutline.runner.project import SqlProject
from cutline.settings.project import Project
from cutline.warehouse.history import record_run
from cutline.warehouse.state import RunState, read_state, write_state
from cutline.warehouse.transaction import Transaction

type ProgressCallback = Callable[[str], None]


def compute_job_hash(project: Project, own_sql: Mapping[str, str], input_hash: str) -> str:
    """Return a hash that is equal for two runs with the same results."""
    parts = [input_hash, project.dump_settings(), SqlProject(own_sql).compute_hash(), __version__]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def build_views(transaction: Transaction, state: RunState) -> None:
    """Build, test and publish every SQL model, and store `state`."""
    variables = state.variables | {"model_inputs": describe_book_inputs(transaction.reader, state)}
    plan = compile_plan(SqlProject(state.own_sql), variables)
    build_models(transaction.engine, plan)
    run_data_tests(transaction.engine, plan)
    transaction.catalog.publish_views(plan)
    changes = {"variables": variables, "lineage": state.input_lineage | plan.describe_lineage()}
    write_state(transaction.engine, state.model_copy(update=changes))


def publish_run(transaction: Transaction, project: Project, command: str, outputs: OutputWriter) -> None:
    state = read_state(transaction.reader)
    record_run(transaction, command, state, compute_job_hash(project, state.own_sql, state.input_hash))
    write_report(transaction.reader, project.directory / REPORT_FILE, outputs)

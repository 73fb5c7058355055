"""The transaction of a command that appends to the history."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cutline.common.output import OutputWriter
from cutline.common.paths import REPORT_FILE, WAREHOUSE_FILE, list_protected_paths
from cutline.decisions.batches import attach_workspace
from cutline.engines.protocol import Engine
from cutline.engines.tables import get_table_schemas
from cutline.report.page import write_report
from cutline.runner.data_tests import run_data_tests
from cutline.runner.executor import build_models
from cutline.runner.graph import RUN_HISTORY, compile_plan
from cutline.runner.project import SqlProject
from cutline.settings.project import load_project
from cutline.settings.spark import SparkOptions
from cutline.warehouse.reader import Row, WarehouseReader, require_warehouse
from cutline.warehouse.state import RunState, read_state
from cutline.warehouse.transaction import Transaction, open_transaction
lazy from cutline.commands.publishing import build_views

_HISTORY_TABLES = {name for name in get_table_schemas() if name.startswith("history.")} - RUN_HISTORY


@dataclass(frozen=True)
class Recording:
    directory: Path
    transaction: Transaction
    reader: WarehouseReader
    engine: Engine
    state: RunState
    outputs: OutputWriter

    def publish_history(self) -> None:
        """Rebuild the views that read the history, and the report. Without this call, appended rows are discarded."""
        self.rebuild_views()
        write_report(self.reader, self.directory / REPORT_FILE, self.outputs)
        self.transaction.is_rolled_back = False

    def rebuild_views(self) -> None:
        catalog = self.transaction.catalog
        plan = compile_plan(SqlProject(self.state.own_sql), self.state.variables)
        plan = plan.select_downstream([*_HISTORY_TABLES, *catalog.list_user_views()])  # which may read the history
        catalog.drop_built(("core", "main"), plan.models)
        build_models(self.engine, plan)
        run_data_tests(self.engine, plan)
        catalog.publish_views(plan)

    def fetch_batch_rows(self, view: str, batches: Sequence[str]) -> list[Row]:
        return [row for row in self.reader.fetch_relation(view) if row["batch"] in batches]


@contextmanager
def open_recording(directory: Path, inputs: Sequence[Path] = ()) -> Iterator[Recording]:
    """Open a transaction with the last run's engine. No output may replace one of `inputs`."""
    # The outer stack replaces the output files only after the warehouse is published.
    with ExitStack() as stack, open_transaction(require_warehouse(directory / WAREHOUSE_FILE)) as transaction:
        reader, state = transaction.reader, read_state(transaction.reader)
        outputs = stack.enter_context(
            OutputWriter([*inputs, *list_protected_paths(directory, state.settings)], is_refresh=True)
        )
        # The warehouse stores no password, so Spark's settings come from cutline.yml again.
        spark = load_project(directory, {}, state.given).settings if state.settings["spark"] else SparkOptions()
        with transaction.use_engine(spark, state.settings["memory_limit"], directory) as engine:
            if transaction.was_migrated:
                transaction.catalog.drop_built(("core", "main"))
                build_views(transaction, state)
                state = read_state(reader)
            transaction.is_rolled_back = not transaction.was_migrated
            with attach_workspace(transaction.connection):
                yield Recording(directory, transaction, reader, engine, state, outputs)

"""Execution of a file of sql/prepare/ in a temporary database, which has the `sources` and can read nothing else."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.identifiers import quote_identifier, quote_literal
from cutline.common.locations import redact_password
from cutline.common.templates import render_query
from cutline.dataset.joins import JoinChecker
from cutline.engines.duckdb import DuckDBEngine
from cutline.ingest.blocks import read_blocks
from cutline.ingest.raw_table import RawColumn
from cutline.ingest.snapshot import Snapshot, write_snapshot
from cutline.ingest.source_table import SourceTable, load_source_table
from cutline.ingest.sources import Source, hash_sources
from cutline.runner.data_tests import run_data_tests
from cutline.runner.executor import build_models
from cutline.runner.graph import Plan
from cutline.runner.prepare import compile_prepare_plan, list_source_names
from cutline.settings.project import Project
from cutline.warehouse.reader import ModelLineage
from cutline.warehouse.transaction import set_memory_limit

# Opens the source of a name, until the stack closes.
type SourceOpener = Callable[[str, ExitStack], Source]


def prepare_rows(
    project: Project, path: Path, id_column: str | None, open_source: SourceOpener, stack: ExitStack
) -> Snapshot:
    """Return the rows of the file at `path`, in which `id_column` must be unique."""
    settings, digest = project.settings, hashlib.sha256()
    plan = compile_prepare_plan(project.directory, path, settings.sources)
    *_, target = plan.models.values()
    ids = [name for name in (id_column, settings.id, settings.borrower) if name]
    with (
        TemporaryDirectory(prefix="cutline-") as directory,
        duckdb.connect(Path(directory, "prepare.duckdb"), config={"autoinstall_known_extensions": False}) as connection,
    ):
        connection.execute(render_query("prepare/initialize"))
        set_memory_limit(connection, settings.memory_limit)
        tables: dict[str, SourceTable] = {}
        for name in sorted({*list_source_names(model) for model in plan.models.values()}):
            try:
                with ExitStack() as source_stack:
                    source = open_source(name, source_stack)
                    digest.update(hash_sources([source]).encode())
                    tables[name] = load_source_table(connection, name, source, settings.sources[name], ids)
            except CutlineError as error:
                raise CutlineError(f"sources.{name}: {error}") from error
        _build_models(connection, plan, tables)
        checker = JoinChecker(DuckDBEngine(connection), plan, tables, id_column)
        checker.check_unique_ids()
        notices = [*(*table.notices for table in tables.values()), *checker.report_row_counts()]

        result = connection.sql(f"from core.{quote_identifier(target.file.name)}")
        types = zip(result.columns, map(str, result.types), strict=True)
        columns = [RawColumn(quote_identifier(name), type_name) for name, type_name in types]
        select = render_query(
            "prepare/result", model=target.file.name, columns=columns, id=checker.id, is_ordered=checker.is_ordered
        )
        blocks = (pa.Table.from_batches([block]) for block in read_blocks(connection, select))
        snapshot = write_snapshot(target.file.label, result.columns, blocks, stack)
    digest.update(repr([(model.sql, plan.descriptions[name].grain) for name, model in plan.models.items()]).encode())
    lineage = _describe_lineage(project, plan, list(tables))
    quoted_names = {*table.quoted_columns for table in tables.values()}
    quoted = frozenset(
        i for i, name in enumerate(snapshot.column_names) if name in quoted_names and columns[i].type == "VARCHAR"
    )
    return replace(snapshot, quoted_indexes=quoted, notices=notices, input_hash=digest.hexdigest(), lineage=lineage)


def _build_models(connection: duckdb.DuckDBPyConnection, plan: Plan, tables: Mapping[str, SourceTable]) -> None:
    for relation in sorted({*model.sources for model in plan.models.values()}):
        schema, _, name = relation.partition(".")
        connection.execute(render_query("prepare/alias_source", schema=schema, name=name, table=tables[name].relation))
    # Otherwise a file could be read that is in neither the lineage nor the hash.
    connection.execute("set enable_external_access = false")
    try:
        build_models(engine := DuckDBEngine(connection), plan)
        run_data_tests(engine, plan)
    except duckdb.PermissionException as error:
        raise CutlineError("SQL in sql/prepare/ cannot open a file. List the file under `sources`.") from error
    except duckdb.OutOfMemoryException as error:
        raise CutlineError("sql/prepare/ ran out of memory. Check its joins, or raise `memory_limit`.") from error
    except CutlineError as error:
        if "VARCHAR" in str(error) and (names := [*(*table.list_untyped() for table in tables.values())]):
            hint = f"These columns are text, as some cells are not numbers or dates: {format_list(names)}."
            raise CutlineError(f"{error}\n{hint} List such cells under `missing`, or use try_cast.") from error
        raise


def _describe_lineage(project: Project, plan: Plan, source_names: Sequence[str]) -> dict[str, ModelLineage]:
    """Return an entry for each source, and then for each model."""
    lineage = {}
    for name in source_names:
        source = project.settings.sources[name]
        location = f"{redact_password(source.data)}{f', table {quote_literal(source.table)}' if source.table else ''}"
        entry = ModelLineage(file=location, reads=[], sql=source.query or "", grain=[], is_account_level=True)
        lineage[f"sources.{name}"] = entry
    for name, entry in plan.describe_lineage().items():
        model = plan.models[name]
        reads = [f"prepare.{parent}" for parent in sorted(model.parents)]
        lineage[f"prepare.{name}"] = entry | {"reads": reads + [f"sources.{n}" for n in list_source_names(model)]}
    return lineage

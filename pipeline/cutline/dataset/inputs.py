"""Resolution of a location to a source that the engines read: a database query or a .sql file becomes a snapshot."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from cutline.common.errors import CutlineError
from cutline.common.locations import DATA_FRAME, expand_variables, get_database_kind
from cutline.common.templates import render_query
from cutline.ingest.schema import InputSchema
from cutline.ingest.snapshot import Snapshot
from cutline.ingest.sources import Source
from cutline.settings.project import Project
from cutline.settings.reading import ReadOptions
from cutline.settings.spark import is_remote
from cutline.warehouse.reader import ModelLineage
lazy from cutline.dataset.preparation import prepare_rows
lazy from cutline.ingest.databases.server import fetch_from_server


def is_sql_file(location: object) -> bool:
    return isinstance(location, str | Path) and str(location).lower().endswith(".sql") and not is_remote(str(location))


def open_location(location: str, directory: Path, options: ReadOptions, stack: ExitStack) -> Source:
    """Return a path under `directory`, a string for Spark, or a snapshot that exists until `stack` closes."""
    location = expand_variables(location)
    if get_database_kind(location):
        return fetch_from_server(location, options, stack)
    return location if is_remote(location) else directory / Path(location).expanduser()


def check_local(source: Source, setting: str) -> Source:
    if isinstance(source, str):
        raise CutlineError(
            f"{setting}: a database URL starts with postgresql:// or mysql://. Only Spark reads another URL or a "
            "catalog table. Set `spark` and `lake`, or name a file."
        )
    return source


def open_prepared(
    project: Project, path: Path, id_column: str | None, stack: ExitStack, frames: Mapping[str, Source] = frozendict()
) -> Source:
    """Run the file of sql/prepare/ at `path`. A DataFrame in `frames` replaces the source `sources.NAME`."""

    def open_source(name: str, source_stack: ExitStack) -> Source:
        settings = project.settings.sources[name]
        if f"sources.{name}" in frames:
            return frames[f"sources.{name}"]
        if settings.data == DATA_FRAME:
            raise CutlineError("it was a DataFrame in the last run. Give its location in cutline.yml.")
        if is_sql_file(settings.data):
            raise CutlineError("a source cannot be a SQL file. Put the file in sql/prepare/, and read it with `ref`.")
        return check_local(open_location(settings.data, project.directory, settings, source_stack), "data")

    return prepare_rows(project, path, id_column, open_source, stack)


def describe_input_lineage(sources: Sequence[Source], schema: InputSchema) -> dict[str, ModelLineage]:
    """Return the lineage up to `raw.input`, which is empty for loans that were neither joined nor derived."""
    lineages = [source.lineage for source in sources if isinstance(source, Snapshot) and source.lineage]
    if not (lineages or schema.derived):
        return {}
    book = ModelLineage(
        file="`derive`" if schema.derived else "the parsed loans",
        reads=[list(lineage)[-1] for lineage in lineages],
        sql=render_query("derive/description", derived=schema.derived),
        grain=[],
        is_account_level=True,
    )
    return {**lineage for lineage in lineages} | {"raw.input": book}

"""Opening of a command's input. A database is queried once, before the warehouse is touched."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cutline.common.errors import CutlineError
from cutline.common.locations import expand_variables, get_database_kind
from cutline.common.paths import WAREHOUSE_FILE
from cutline.dataset.inputs import check_local, is_sql_file, open_location, open_prepared
from cutline.ingest.sources import Source
from cutline.settings.project import Options, Project, load_project, validate_settings
from cutline.settings.reading import ReadOptions
from cutline.warehouse.reader import open_warehouse
from cutline.warehouse.state import read_state


@contextmanager
def open_book_sources(project: Project, frames: Mapping[str, Source]) -> Iterator[list[Source]]:
    """Yield the data, then any validation data, declines and ledger. A DataFrame in `frames` replaces its setting."""
    settings = project.settings
    locations = {name: location for name in ("data", "validation_data") if (location := getattr(settings, name))}
    if "data" not in locations:
        raise CutlineError(
            "Name the file of past loans: `cutline run FILE`, or `data:` in cutline.yml. "
            "To try Cutline on synthetic loans, use `cutline demo`."
        )
    if settings.spark:
        _check_spark_support(project, locations)
    with ExitStack() as stack:

        def open_setting(name: str, location: str, options: ReadOptions, unique_column: str | None) -> Source:
            if name in frames:
                return frames[name]
            source = open_location(location, project.directory, options, stack)
            if isinstance(source, Path) and is_sql_file(source):
                return open_prepared(project, source, unique_column, stack, frames)
            return source if settings.spark else check_local(source, name)

        sources = [open_setting(name, location, settings, settings.id) for name, location in locations.items()]
        if settings.declines:
            sources.append(open_setting("declines", settings.declines, settings, None))
        if ledger := settings.repayments:
            sources.append(open_setting("repayments", ledger.data, ledger, None))
        yield sources


@contextmanager
def open_batch_source(
    directory: Path, source: Source, options: Options, id_column: str | None = None, *, has_unique_ids: bool = True
) -> Iterator[Source]:
    """Yield the applications or outcomes that an argument names. A relative path is in the working directory."""
    with ExitStack() as stack:
        if isinstance(source, str):
            source = open_location(source, Path(), validate_settings(ReadOptions, options), stack)
        if isinstance(source, Path) and is_sql_file(source):
            with open_warehouse(directory / WAREHOUSE_FILE) as reader:
                project = load_project(directory, {}, read_state(reader).given)
            unique_column = (id_column or project.settings.id) if has_unique_ids else None
            source = open_prepared(project, source, unique_column, stack)
        yield source


def _check_spark_support(project: Project, locations: Mapping[str, str]) -> None:
    for name in ("declines", "declined"):
        if getattr(project.settings, name):
            raise CutlineError(f"{name}: it does not run on Spark. Remove it, or drop `spark`.")
    if project.settings.derive:
        raise CutlineError("derive: it does not run on Spark. Add those columns to the table, or drop `spark`.")
    for name, location in locations.items():
        if get_database_kind(location := expand_variables(location)) or is_sql_file(location):
            raise CutlineError(
                f"{name}: Spark reads neither a database URL nor sql/prepare/. Name Parquet files or table:NAME, or "
                "drop `spark`."
            )

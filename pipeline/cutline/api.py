"""The Python API. The command line is a thin layer over this module."""

import datetime as dt
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import pandas as pd

from cutline.common.identifiers import quote_identifier
from cutline.common.locations import DATA_FRAME, has_variables
from cutline.common.paths import REPORT_FILE, WAREHOUSE_FILE
from cutline.warehouse.reader import open_warehouse, require_warehouse, translate_query_errors
lazy from cutline.commands.build import build_project
lazy from cutline.commands.decide import decide_applications
lazy from cutline.commands.demo import record_demo_history, write_demo_project
lazy from cutline.commands.export import export_data, export_report
lazy from cutline.commands.inputs import open_batch_source, open_book_sources
lazy from cutline.commands.migrate import open_migrated
lazy from cutline.commands.outcomes import OutcomeResult, load_outcomes
lazy from cutline.commands.promote import PromotionResult, promote_model
lazy from cutline.commands.run import is_up_to_date, run_project
lazy from cutline.commands.score import ScoreResult, score_batch
lazy from cutline.report.summary import Summary, build_summary
lazy from cutline.settings.project import load_project
lazy from cutline.settings.spark import is_remote

type PathLike = str | os.PathLike[str]
type Data = PathLike | pd.DataFrame
type DateLike = str | dt.date
type Statuses = str | float | Sequence[str | float]


def _ignore_progress(step: str) -> None:
    pass


def _resolve_source(data: Data) -> str | Path | pd.DataFrame:
    if isinstance(data, str) and (is_remote(data) or has_variables(data)):
        return data
    return Path(data) if isinstance(data, str | os.PathLike) else data


@dataclass(frozen=True)
class Warehouse:
    """A project's warehouse. It holds no lock between calls, and each call sees the latest refresh."""

    folder: Path
    was_skipped: bool = False  # true if `run(if_changed=True)` found no change

    @property
    def path(self) -> Path:
        return self.folder / WAREHOUSE_FILE

    def query(self, sql: str, *parameters: Any) -> pd.DataFrame:
        """Run a read-only query. Each `?` in it takes a parameter."""
        with open_warehouse(self.path) as reader, translate_query_errors():
            return reader.connection.execute(sql, parameters).df()

    def view(self, name: str) -> pd.DataFrame:
        with open_warehouse(self.path) as reader, translate_query_errors():
            return reader.connection.execute(f"from main.{quote_identifier(reader.find_view(name))}").df()

    __getitem__ = view

    def views(self) -> list[str]:
        with open_warehouse(self.path) as reader:
            return reader.list_views()

    def summary(self) -> Summary:
        with open_migrated(self.folder) as reader:
            return build_summary(reader)

    def decide(self, applications: Data, **reading: Any) -> pd.DataFrame:
        """Decide with the promoted model, and write nothing. The result has a DataFrame's own index."""
        with open_batch_source(self.folder, _resolve_source(applications), reading) as source:
            return decide_applications(self.path, source, reading)

    def report(self, to: PathLike | None = None) -> Path:
        """Write the report, by default to the project's report.html."""
        export_report(self.folder, path := Path(to) if to else self.folder / REPORT_FILE)
        return path

    def export(self, to: PathLike, *views: str, **options: Any) -> list[str]:
        """Write the named views, or all summary views, to files or PostgreSQL. Return their names."""
        return export_data(self.folder, os.fspath(to), views, **options)


def connect(folder: PathLike = ".") -> Warehouse:
    """Return the warehouse that an earlier run wrote in `folder`."""
    warehouse = Warehouse(Path(folder).resolve())
    require_warehouse(warehouse.path)
    return warehouse


def run(
    data: Data | None = None,
    *,
    folder: PathLike = ".",
    if_changed: bool = False,
    progress: Callable[[str], None] = _ignore_progress,
    **settings: Any,
) -> Warehouse:
    """Train, score, build, check and publish. `settings` override the folder's cutline.yml."""
    directory, frames = Path(folder).resolve(), {}
    settings = {name: value for name, value in (settings | {"data": data}).items() if value is not None}
    for name in {"data", "validation_data", "declines"} & settings.keys():
        if not isinstance(source := _resolve_source(settings[name]), str | Path):
            frames[name], settings[name] = source, DATA_FRAME
        elif isinstance(source, Path):
            # An argument is relative to the working directory, and a path in cutline.yml to the project.
            settings[name] = os.fspath(settings[name] if directory == Path.cwd() else source.absolute())
    if isinstance(named := settings.get("sources"), dict):
        named_frames = {name: source for name, source in named.items() if isinstance(source, pd.DataFrame)}
        frames |= {f"sources.{name.lower()}": frame for name, frame in named_frames.items()}
        settings["sources"] = named | dict.fromkeys(named_frames, DATA_FRAME)
    if isinstance(ledger := settings.get("repayments"), dict) and isinstance(ledger.get("data"), pd.DataFrame):
        frames["repayments"], settings["repayments"] = ledger["data"], ledger | {"data": DATA_FRAME}
    project = load_project(directory, settings)
    progress("Reading the loans")
    with open_book_sources(project, frames) as sources:
        if if_changed and is_up_to_date(project, sources):
            return Warehouse(directory, was_skipped=True)
        directory.mkdir(parents=True, exist_ok=True)
        run_project(project, sources, progress)
    return connect(directory)


def build(*, folder: PathLike = ".", progress: Callable[[str], None] = _ignore_progress, **settings: Any) -> Warehouse:
    """Apply new economics, policies, segments or SQL to the stored scores, without training."""
    build_project(Path(folder).resolve(), settings, progress)
    return connect(folder)


def promote(
    model: str | None = None, *, force: bool = False, restore: int | None = None, folder: PathLike = "."
) -> PromotionResult:
    """Put a model of the last run, by default its champion, in production, or restore an earlier promotion."""
    return promote_model(Path(folder).resolve(), model, force, restore)


def score(
    applications: Data,
    batch: str,
    *,
    to: PathLike | None = None,
    id: str | None = None,
    date: DateLike | None = None,
    folder: PathLike = ".",
    **reading: Any,
) -> ScoreResult:
    """Decide a batch with the promoted model and record it. `to` is a file for its decisions."""
    directory = Path(folder).resolve()
    with open_batch_source(directory, _resolve_source(applications), reading, id) as source:
        return score_batch(directory, source, str(batch), id, Path(to) if to else None, reading, date)


def outcomes(
    statuses: Data,
    *,
    batch: str | None = None,
    id: str | None = None,
    target: str | None = None,
    bad: Statuses = (),
    good: Statuses = (),
    open: Statuses = (),
    realised: str | None = None,
    as_of: DateLike | None = None,
    force: bool = False,
    folder: PathLike = ".",
    **reading: Any,
) -> OutcomeResult:
    """Record the outcomes of decided applications. Columns and statuses default to those of the promoted model."""
    given: dict[str, Any] = {"batch": batch, "id": id, "target": target, "bad": bad, "good": good, "open": open}
    given |= {"realised": realised, "as_of": as_of, "force": force}
    directory = Path(folder).resolve()
    with open_batch_source(directory, _resolve_source(statuses), reading, has_unique_ids=False) as source:
        return load_outcomes(directory, source, given, reading)


def demo(folder: PathLike = ".", *, progress: Callable[[str], None] = _ignore_progress) -> Warehouse:
    """Write a synthetic portfolio and its cutline.yml to `folder`, run everything on it, and decide two months."""
    write_demo_project(Path(folder))
    warehouse = run(folder=folder, progress=progress)
    progress("Deciding two later months")
    record_demo_history(warehouse.folder)
    return warehouse


def query(sql: str, *parameters: Any, folder: PathLike = ".") -> pd.DataFrame:
    """Run a read-only query on the warehouse in `folder`."""
    return connect(folder).query(sql, *parameters)

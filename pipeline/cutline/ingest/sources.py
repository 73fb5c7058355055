"""Resolution of a source (a path, a glob pattern, a snapshot or a DataFrame), and selection of each file's reader."""

import glob
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
lazy import pandas as pd

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import normalize_name
from cutline.common.locations import redact_password
from cutline.ingest.raw_table import RawTable, translate_read_errors
from cutline.ingest.readers.delimited import open_delimited
from cutline.ingest.readers.duckdb import hash_external_state, open_database
from cutline.ingest.readers.frame import hash_frame, open_frame
from cutline.ingest.readers.parquet import open_parquet
from cutline.ingest.readers.readstat import READSTAT_FORMATS, read_readstat
from cutline.ingest.readers.signatures import DUCKDB, PARQUET, SQLITE, TEXT, WORKBOOK, detect_format
from cutline.ingest.readers.text import is_gzip
from cutline.ingest.readers.workbook import open_workbook
from cutline.ingest.request import ReadRequest, respell_names
from cutline.ingest.snapshot import Snapshot, open_snapshot
lazy from cutline.ingest.databases.sqlite import fetch_sqlite

type Source = str | Path | Snapshot | pd.DataFrame


@contextmanager
def open_sources(
    connection: duckdb.DuckDBPyConnection, sources: Sequence[Source], request: ReadRequest
) -> Iterator[list[list[RawTable]]]:
    """Yield the raw tables of each source, which are readable until the block ends."""
    if request.options.query and not any(map(_takes_query, sources)):
        raise CutlineError("query: only PostgreSQL, MySQL and SQLite run one. To query a file, use sql/prepare/.")
    with ExitStack() as stack:
        groups = [_open_source(connection, source, request, stack) for source in sources]
        # The later files of a book take the spellings of its first file.
        first_names = [] if request.schema else respell_names(groups[0][0].column_names, request.expected_keys)
        expected_names = [*request.expected_keys, *first_names]
        known_names = list(request.schema.types) if request.schema else []
        yield [[_respell_columns(raw_table, expected_names, known_names) for raw_table in group] for group in groups]


def list_files(source: str | Path) -> list[Path]:
    """Return the files that a path or pattern matches, sorted by name."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise CutlineError(f'{source} is a directory. Name a file, or a pattern such as "{path / "*.csv"}".')
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    # Excel keeps a lock file, ~$name, beside an open workbook.
    if files := [file for file in matches if file.is_file() and not file.name.startswith("~$")]:
        return files
    siblings = sorted(file.name for file in path.parent.glob("*.*"))
    hint = suggest_choice(path.name, siblings) if siblings else ""
    raise CutlineError(f"There is no file {redact_password(str(source))}. {hint}".strip())


def get_source_name(source: Source) -> str | None:
    """Return a name without a directory, a host or a password. A DataFrame has none."""
    if isinstance(source, Snapshot):
        return source.label
    return Path(source).name if isinstance(source, str | Path) else None


def list_formats(source: Source) -> set[str]:
    return set(map(detect_format, list_files(source))) if isinstance(source, str | Path) else set()


def hash_sources(sources: Sequence[Source]) -> str:
    """Return a hash of the contents, which does not depend on file names or times."""
    digest = hashlib.sha256()
    for source in sources:
        if isinstance(source, str | Path):
            for path in list_files(source):
                with translate_read_errors(path.name), path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
                    if (file_format := detect_format(path)) == DUCKDB:
                        digest.update(hash_external_state(path))
                    elif file_format == SQLITE and (log := Path(f"{path}-wal")).exists():
                        digest.update(log.read_bytes())
        elif isinstance(source, Snapshot):
            digest.update(repr((hash_sources([source.path]), source.column_names, source.input_hash)).encode())
        else:
            digest.update(hash_frame(source))
        digest.update(b"\n")
    return digest.hexdigest()


def _takes_query(source: Source) -> bool:
    return not source.lineage if isinstance(source, Snapshot) else SQLITE in list_formats(source)


def _open_source(
    connection: duckdb.DuckDBPyConnection, source: Source, request: ReadRequest, stack: ExitStack
) -> list[RawTable]:
    if isinstance(source, str | Path):
        return [_open_file(connection, path, request, stack) for path in list_files(source)]
    if isinstance(source, Snapshot):
        return [open_snapshot(connection, source, request.schema)]
    return [open_frame(connection, "The DataFrame", source, stack)]


def _open_file(connection: duckdb.DuckDBPyConnection, path: Path, request: ReadRequest, stack: ExitStack) -> RawTable:
    with translate_read_errors(path.name):
        file_format = detect_format(path)
        if file_format != TEXT and is_gzip(path):
            raise CutlineError(f"{path.name} is {file_format}, gzipped. Only text is read from gzip: save it as CSV.")
        if file_format == PARQUET:
            return open_parquet(connection, path)
        if file_format == DUCKDB:
            return open_database(connection, path, request, stack)
        if file_format == SQLITE:
            return open_snapshot(connection, fetch_sqlite(path, request.options, stack), request.schema)
        if file_format in READSTAT_FORMATS:
            return open_frame(connection, path.name, read_readstat(path, file_format, request), stack)
        if file_format not in (TEXT, WORKBOOK):
            fix = "Extract it, and name the file inside" if "archive" in file_format else "Save it as CSV or Parquet"
            raise CutlineError(f"{path.name} is {file_format}, which Cutline does not read. {fix}.")
        copy_path = Path(stack.enter_context(TemporaryDirectory(prefix="cutline-")), "rows.csv")
        return (open_workbook if file_format == WORKBOOK else open_delimited)(path, request, copy_path)


def _respell_columns(raw_table: RawTable, expected_names: Sequence[str], known_names: Sequence[str]) -> RawTable:
    names = respell_names(raw_table.column_names, expected_names, known_names)
    if names == raw_table.column_names:
        return raw_table
    renamed = dict(zip(map(normalize_name, raw_table.column_names), map(normalize_name, names), strict=True))
    duplicate_keys = frozenset(renamed.get(key, key) for key in raw_table.duplicate_keys)
    raw_table = replace(raw_table, column_names=names, duplicate_keys=duplicate_keys)
    if not (open_reader := raw_table.open_general_reader):
        return raw_table
    return replace(raw_table, open_general_reader=lambda: _respell_columns(open_reader(), expected_names, known_names))

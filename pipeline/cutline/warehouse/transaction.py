"""Atomic changes to the warehouse: modify a copy beside it, then rename the copy over it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
import filelock

from cutline.common.arrays import THREAD_COUNT
from cutline.common.errors import CutlineError, WarehouseBusyError
from cutline.common.identifiers import quote_literal
from cutline.common.output import copy_permissions
from cutline.engines.duckdb import DuckDBEngine
from cutline.engines.protocol import Engine
from cutline.settings.spark import SparkOptions
from cutline.warehouse.catalog import Catalog
from cutline.warehouse.compaction import copy_database, merge_history_tails
from cutline.warehouse.migrations import migrate_warehouse
from cutline.warehouse.reader import FORMAT_VERSION, WarehouseReader, open_warehouse
lazy from cutline.engines.spark.engine import SparkEngine
lazy from cutline.engines.spark.lake import Lake

# The oldest DuckDB that BI drivers embed.
STORAGE_VERSION = "v1.4.0"

type FileVersion = tuple[int, int, int] | None


class Transaction:
    """The next warehouse. It starts as a migrated copy of the current one, with its history and the user's objects."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, was_migrated: bool) -> None:
        self.connection, self.reader = connection, WarehouseReader(connection)
        self.engine: Engine = DuckDBEngine(connection, THREAD_COUNT)
        self.was_migrated = was_migrated  # if so, the views need a rebuild
        self.catalog = Catalog(connection)
        self.is_rolled_back = False  # set it to leave the warehouse as it was

    @contextmanager
    def use_engine(self, options: SparkOptions, memory_limit: str | None, project_directory: Path) -> Iterator[Engine]:
        """Switch `engine` to the one that `options` select."""
        set_memory_limit(self.connection, memory_limit)
        if memory_limit:
            self.engine.max_sessions = 1  # concurrent queries would each need a minimum of memory
        has_lake = self.reader.fetch_relation("duckdb_tables()", schema_name="raw", table_name="lake")
        entries = self.reader.fetch_relation("raw.lake") if has_lake else []
        if options.spark:
            with Lake(options, project_directory) as lake:
                self.engine = spark = SparkEngine(self.connection, lake, entries)
                yield spark
                spark.save_entries()
        elif any(entry["relation"].startswith("history.") for entry in entries):
            raise CutlineError(
                "This warehouse keeps decisions in the lake, and would lose them without Spark. "
                "Set `spark` and `lake` again, or use another directory."
            )
        else:
            yield self.engine


@contextmanager
def open_transaction(path: Path, *, replaces_book: bool = False) -> Iterator[Transaction]:
    """Yield a transaction, and publish it if the block raises nothing.

    With `replaces_book`, it starts without the last run's tables, and with none of their bytes in the file.
    """
    path = path.resolve()
    directory = path.with_name(f".{path.name}.draft")
    with _lock_writers(path), ExitStack() as read_locks:
        shutil.rmtree(directory, ignore_errors=True)  # left by a process that was killed
        try:
            directory.mkdir(mode=0o700)
            copy = directory / "warehouse.duckdb"
            version = get_file_version(path)
            is_outdated = version is not None and _copy_under_lock(path, copy, read_locks) < FORMAT_VERSION
            _check_no_wal(path)
            if is_outdated or (version and replaces_book):
                _rewrite_copy(copy, replaces_book)
            with _connect_writable(copy) as connection:
                yield (transaction := Transaction(connection, was_migrated=is_outdated))
                if transaction.is_rolled_back:
                    return
                transaction.catalog.record_built()
                merge_history_tails(transaction.reader)
                connection.execute("checkpoint")  # closing would not report a full disk
            _sync_file(copy)
            _check_unmodified(path, version, read_locks)
            copy_permissions(path, copy)
            if os.name == "nt":
                read_locks.close()  # Windows cannot replace an open file
            _replace_warehouse(copy, path)
        except duckdb.OutOfMemoryException as error:
            raise CutlineError(
                f"DuckDB ran out of memory, so {path.name} is unchanged. Raise `memory_limit`."
            ) from error
        except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise CutlineError(
                f"{path.name} is unchanged, as the new one could not be written: {error}. "
                "Check that the directory is writable and has room for a second copy."
            ) from error
        finally:
            shutil.rmtree(directory, ignore_errors=True)


def set_memory_limit(connection: duckdb.DuckDBPyConnection, memory_limit: str | None) -> None:
    try:
        if memory_limit:
            connection.execute(f"set memory_limit = {quote_literal(memory_limit)}")
    except duckdb.Error as error:
        raise CutlineError(f'memory_limit: write a size such as 2GB, not "{memory_limit}".') from error


def _connect_writable(copy: Path) -> duckdb.DuckDBPyConnection:
    config = {"storage_compatibility_version": STORAGE_VERSION, "autoinstall_known_extensions": "false"}
    connection = duckdb.connect(copy, config=dict(config))
    # Vacuuming partly filled row groups takes seconds on a large book, and saves little.
    connection.execute("set enable_progress_bar = false; set max_vacuum_tasks = 0")
    # A crash discards the copy, so it is synced only once, before it is published.
    return connection.execute("set fsync_mode = 'none'")


def _rewrite_copy(copy: Path, replaces_book: bool) -> None:
    """Migrate `copy`, drop the relations that the command will rebuild, and move the rest to a new file."""
    rewritten = copy.with_name("rewritten.duckdb")
    with _connect_writable(copy) as connection:
        migrate_warehouse(reader := WarehouseReader(connection))
        catalog = Catalog(connection)
        if replaces_book:
            catalog.drop_book()
        else:
            catalog.drop_built(("core", "main"))
        copy_database(reader, rewritten)
    rewritten.replace(copy)


def _copy_under_lock(path: Path, copy: Path, read_locks: ExitStack) -> int:
    """Exclude writers until `read_locks` closes, and return the format version.

    On POSIX, closing any descriptor of the file releases the lock.
    """
    format_version = read_locks.enter_context(open_warehouse(path)).format_version
    source = read_locks.enter_context(path.open("rb", buffering=0))
    with copy.open("wb") as target:
        # Linux copies within the kernel, and on Btrfs, XFS and ZFS shares the blocks instead.
        with suppress(AttributeError, OSError):
            while os.copy_file_range(source.fileno(), target.fileno(), 1 << 30):
                pass
        shutil.copyfileobj(source, target, 1 << 22)  # whatever is left
    return format_version


def _sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)


def get_file_version(path: Path) -> FileVersion:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _check_unmodified(path: Path, expected_version: FileVersion, read_locks: ExitStack) -> None:
    """Lock again first, as a reader that closed in this process will have released the first lock."""
    if expected_version and path.exists():
        read_locks.enter_context(open_warehouse(path))
    if get_file_version(path) != expected_version:
        raise WarehouseBusyError(f"Another program changed {path.name} meanwhile, so it was not replaced. Try again.")
    _check_no_wal(path)


def _check_no_wal(path: Path) -> None:
    if path.with_name(f"{path.name}.wal").exists():
        raise WarehouseBusyError(
            f"{path.name}.wal holds another program's unsaved writes. Open {path.name} read-write in a DuckDB "
            "client and close it, which saves them, then try again. Do not delete the .wal."
        )


def _replace_warehouse(copy: Path, path: Path) -> None:
    try:
        copy.replace(path)
    except PermissionError as error:
        raise WarehouseBusyError(f"{path.name} cannot be replaced while it is open. Close it and try again.") from error


@contextmanager
def _lock_writers(path: Path) -> Iterator[None]:
    lock_path = path.with_name(f".{path.name}.lock")
    try:
        lock = filelock.FileLock(lock_path).acquire(blocking=False)
    except filelock.Timeout as error:
        raise WarehouseBusyError(f"Another Cutline command is refreshing {path.name}. Wait for it to end.") from error
    except OSError as error:
        raise CutlineError(f"Cannot write in {path.parent}: {error.strerror}. {path.name} is unchanged.") from error
    with lock:
        try:
            yield
        finally:
            with suppress(PermissionError):  # on Windows, filelock deletes it on release
                lock_path.unlink()

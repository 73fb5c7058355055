"""Read-only access to a warehouse. It imports no library but DuckDB, so that a query starts fast."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import duckdb

from cutline.common.errors import CutlineError, WarehouseBusyError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import quote_literal
from cutline.common.templates import read_query

FORMAT_VERSION = 3
# DuckDB's messages for a file that has a writer: in another process, in this one, and on Windows.
_LOCK_MESSAGES = ("could not set lock", "file handle conflict", "being used by another process", "is already open in")

type Row = dict[str, Any]


class ModelLineage(TypedDict):
    file: str
    reads: list[str]
    sql: str
    grain: list[str]
    is_account_level: bool


@dataclass(frozen=True)
class WarehouseReader:
    """Queries on a published warehouse, or on one inside a transaction."""

    connection: duckdb.DuckDBPyConnection

    @property
    def format_version(self) -> int:
        return max((row["cutline_format"] for row in self.fetch_relation("history.format")), default=0)

    def fetch_rows(self, sql: str, *parameters: Any) -> list[Row]:
        result = self.connection.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def fetch_row(self, sql: str, *parameters: Any) -> Row | None:
        return next(iter(self.fetch_rows(sql, *parameters)), None)

    def fetch_relation(self, relation: str, order_by: str | None = None, /, **equal: Any) -> list[Row]:
        """Return the rows of `relation` in which each column named in `equal` has the given value."""
        where = " and ".join(f"{column} = ?" for column in equal) or "true"
        order = f"order by {order_by}" if order_by else ""
        return self.fetch_rows(f"from {relation} where {where} {order}", *equal.values())

    def fetch_view(self, name: str, order_by: str = "all", **equal: Any) -> list[Row]:
        return self.fetch_relation(f"main.{name}", order_by, **equal)

    def get_last_id(self, relation: str, column: str) -> int:
        """Return the highest value of a counter column, or 0 if `relation` is empty."""
        return self.fetch_rows(f"select max({column}) as last_id from {relation}")[0]["last_id"] or 0

    def read_lineage(self) -> dict[str, ModelLineage]:
        return json.loads(self.fetch_relation("raw.state", name="lineage")[0]["json"])

    def read_settings(self) -> dict[str, Any]:
        """Return the settings of the last run or build."""
        return json.loads(self.fetch_relation("raw.state", name="settings")[0]["json"])

    def list_views(self) -> list[str]:
        return [row["table_name"] for row in self.fetch_rows(read_query("warehouse/list_public_relations"))]

    def get_descriptions(self) -> dict[str, str | None]:
        return {row["view_name"]: row["comment"] for row in self.fetch_rows(read_query("warehouse/list_descriptions"))}

    def list_columns(self, name: str) -> list[Row]:
        return self.fetch_rows(read_query("warehouse/list_columns"), name)

    def find_view(self, name: str) -> str:
        names = {view.lower(): view for view in self.list_views()}
        if name.lower() not in names:
            raise CutlineError(f'There is no view "{name}". {suggest_choice(name, names.values())}')
        return names[name.lower()]


def require_warehouse(path: Path) -> Path:
    if not path.exists():
        raise CutlineError(
            f"There is no {path.name} in {path.parent.resolve()}. Make one with `cutline run` or `cutline demo`."
        )
    return path


@contextmanager
def open_warehouse(path: Path, *, file_access: bool = False) -> Iterator[WarehouseReader]:
    """Hold a shared lock on the warehouse. Without `file_access`, SQL cannot read or write any other file."""
    require_warehouse(path)
    # `duckdb.connect(path)` would return a cached instance of a file that has since been replaced.
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        try:
            connection.execute(f"attach {quote_literal(str(path))} as warehouse (type duckdb, read_only)")
        except duckdb.Error as error:
            if any(message in str(error).lower() for message in _LOCK_MESSAGES):
                raise WarehouseBusyError(
                    f"Another program has {path.name} open for writing. Close it, or connect it read-only, "
                    "and try again."
                ) from error
            raise CutlineError(f"{path.name} does not open, so it was not modified. {error}") from error
        connection.execute("use warehouse")
        if not file_access:
            connection.execute("set enable_external_access = false; set lock_configuration = true")
        reader = WarehouseReader(connection)
        _check_format(reader, path)
        yield reader


def _check_format(reader: WarehouseReader, path: Path) -> None:
    try:
        version = reader.format_version
    except (duckdb.ProgrammingError, KeyError) as error:
        raise CutlineError(
            f"{path.name} was not made by Cutline, so it was not modified. Move it, or use another directory."
        ) from error
    if version > FORMAT_VERSION:
        raise CutlineError(
            f"{path.name} has format {version}, and this Cutline reads formats up to {FORMAT_VERSION}. Upgrade Cutline."
        )


@contextmanager
def translate_query_errors() -> Iterator[None]:
    """Raise CutlineError for an error in a user's query."""
    try:
        yield
    except duckdb.PermissionException as error:
        raise CutlineError("A query cannot read or write files. To save a view, use `cutline export`.") from error
    except duckdb.Error as error:
        raise CutlineError(str(error)) from error

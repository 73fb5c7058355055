"""The reader of MySQL and MariaDB: an unbuffered cursor sends text, and Arrow converts it to the declared types."""

import configparser
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow as pa
import pyarrow.compute as pc
import pymysql
from pymysql.constants import FIELD_TYPE
from pymysql.cursors import SSCursor

from cutline.common.errors import CutlineError
from cutline.common.templates import read_query
from cutline.ingest.databases.selection import build_select
from cutline.ingest.snapshot import Snapshot, write_snapshot
from cutline.settings.reading import ReadOptions

BLOCK_CELLS = 500_000
_URL_PARAMETERS = ("password", "unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
_URL_FORM = (
    "Write the URL as mysql://USER@HOST:PORT/DATABASE, and put the password in MYSQL_PWD or ~/.my.cnf. Within a URL, "
    "characters such as @ / ? # % must be percent-encoded. Its parameters can be ssl_ca, ssl_cert, ssl_key and "
    "unix_socket."
)
# Any other type is read as text.
_ARROW_TYPES = {
    **dict.fromkeys([FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.YEAR], pa.int32()),
    **dict.fromkeys([FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE], pa.float64()),
    **dict.fromkeys([FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP], pa.timestamp("us")),
    FIELD_TYPE.LONG: pa.int64(),
    FIELD_TYPE.BIT: pa.uint64(),
    FIELD_TYPE.DATE: pa.date32(),
}
_LOST_CONNECTION_CODES = (1053, 1927, 2006, 2013)

type Column = Sequence[Any]  # of a DB-API description


def fetch_mysql(url: str, options: ReadOptions, stack: ExitStack) -> Snapshot:
    with closing(_open_connection(url)) as server:
        label = database = f"MySQL database {name}" if (name := unquote(urlsplit(url).path[1:])) else "the MySQL server"
        cursor = server.cursor(SSCursor)

        def list_tables() -> list[tuple[str, str, bool]]:
            cursor.execute(read_query("databases/mysql_tables"))
            return [(schema, name, is_visible == "1") for schema, name, is_visible in cursor.fetchall()]

        try:
            cursor.execute(read_query("databases/mysql_session"))
            label, select = build_select(database, options, list_tables, "`")
            cursor.execute(select)
            if not (columns := cursor.description):
                raise CutlineError(f"{label} must be a select.")
            return write_snapshot(label, [column[0] for column in columns], _read_blocks(cursor, columns), stack)
        except pymysql.MySQLError as error:
            reason = str(error.args[-1]).rstrip(".")
            if error.args[0] in _LOST_CONNECTION_CODES:
                message = f"{label}: the connection was lost, so nothing was changed. Try again. Cause: {reason}."
                raise CutlineError(message) from error
            raise CutlineError(f"{label} cannot be read: {reason}.") from error
        finally:
            # After an error, PyMySQL's finalizers would read the remaining rows from the closed socket.
            if result := cursor._result:
                result.unbuffered_active = False
            cursor.connection = None


def _open_connection(url: str) -> pymysql.Connection:
    """Errors are never chained, as that of a malformed URL may quote a part of the password."""
    message = _URL_FORM
    try:
        # A stray @ or / would make part of the password the host name, which errors include.
        parts = urlsplit(url)
        parameters: dict[str, Any] = dict(parse_qsl(parts.query))
        if re.fullmatch(r"[\w+]+://([^@/?#]*@)?[^@#]*", url) and parameters.keys() <= set(_URL_PARAMETERS):
            password = unquote(parts.password or "") or parameters.get("password") or os.environ.get("MYSQL_PWD", "")
            is_verified = "ssl_ca" in parameters or None
            return pymysql.connect(
                **parameters | {"password": password.encode(), "charset": "utf8mb4"},
                host=parts.hostname,
                port=parts.port or 0,
                user=unquote(parts.username or "") or None,
                database=unquote(parts.path[1:]) or None,
                read_default_file="~/.my.cnf",
                ssl_verify_cert=is_verified,
                ssl_verify_identity=is_verified,
                connect_timeout=15,
                conv=pymysql.converters.encoders,  # with no decoder, which leaves each value as text
            )
    except pymysql.MySQLError as error:
        message = f"Cannot connect to MySQL: {error.args[-1]}"
    except OSError as error:
        message = f"Cannot connect to MySQL: the file in ssl_ca, ssl_cert or ssl_key is unusable. {error.args[-1]}."
    except configparser.Error:
        message = "~/.my.cnf cannot be read. It must start with a section such as [client], and repeat no option."
    except ValueError:
        pass
    raise CutlineError(message)


def _read_blocks(cursor: SSCursor, columns: Sequence[Column]) -> Iterator[pa.Table]:
    while rows := cursor.fetchmany(BLOCK_CELLS // len(columns)):
        arrays = list(map(_convert_column, columns, zip(*rows, strict=True), strict=True))
        yield pa.Table.from_arrays(arrays, [column[0] for column in columns])


def _convert_column(column: Column, values: Sequence[Any]) -> pa.Array:
    data_type = _get_arrow_type(column)
    if column[1] == FIELD_TYPE.BIT:
        return pa.array([value if value is None else _parse_bits(value) for value in values], data_type)
    if isinstance(next((value for value in values if value is not None), None), bytes):
        values = [value if value is None else value.hex() for value in values]
    texts = pa.array(values, pa.string())
    if pa.types.is_temporal(data_type):
        # MySQL allows 0 for the year, the month and the day, to mean that it is unknown.
        texts = pc.if_else(pc.match_substring_regex(texts, "^0000|-00"), None, texts)
    return texts.cast(data_type)


def _parse_bits(value: bytes | str) -> int:
    return int.from_bytes(value) if isinstance(value, bytes) else int(value)


def _get_arrow_type(column: Column) -> pa.DataType:
    _, type_code, _, _, length, scale, _ = column
    if type_code == FIELD_TYPE.LONGLONG:
        return pa.decimal128(20, 0)  # the description does not say whether it is unsigned
    if type_code == FIELD_TYPE.NEWDECIMAL:
        # `length` also counts the sign and the point.
        return pa.decimal128(min(length, 38), scale) if length <= 40 or not scale else pa.float64()
    return _ARROW_TYPES.get(type_code, pa.string())

"""Connections to PostgreSQL, for reading loans and for exporting views."""

import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from cutline.common.errors import CutlineError

# The keepalives detect a server that vanished without closing the connection.
_CONNECTION_DEFAULTS = "connect_timeout=15 application_name=cutline keepalives_idle=30 keepalives_interval=10"

type ServerConnection = psycopg.Connection[Any]


def open_connection(url: str) -> ServerConnection:
    """psycopg's errors may quote the password, so they are redacted and never chained."""
    message = (
        "Write the URL as postgresql://USER@HOST:PORT/DATABASE, and put the password in PGPASSWORD or "
        "~/.pgpass. Within a URL, characters such as @ / ? & % must be percent-encoded."
    )
    # A stray @ or / would make part of the password the host name, which errors include.
    match = re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?://((?:[^@/]*@)?[^@]*)", url.strip())
    options: dict[str, Any] | None = None
    try:
        if match:
            options = conninfo_to_dict(f"postgresql://{match[1]}")
            conninfo = make_conninfo(_CONNECTION_DEFAULTS, **options)
            return psycopg.connect(conninfo, client_encoding="utf8", autocommit=True)
    except (psycopg.Error, UnicodeError) as error:
        if options is not None and re.fullmatch(r"[0-9,]*", options.get("port", "")):
            reason = " ".join(str(error).split())
            for secret in filter(None, (options.get("password"), options.get("sslpassword"))):
                reason = reason.replace(secret, "***")
            message = f"Cannot connect to PostgreSQL: {reason}"
    raise CutlineError(message)

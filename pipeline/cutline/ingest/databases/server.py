"""Selection of the driver for a database URL."""

from contextlib import ExitStack

from cutline.common.errors import CutlineError
from cutline.common.locations import get_database_kind
from cutline.ingest.snapshot import Snapshot
from cutline.settings.reading import ReadOptions
lazy from cutline.ingest.databases.mysql import fetch_mysql
lazy from cutline.ingest.databases.postgres import fetch_postgres

# By extra: the server's name, and the driver's requirement.
_DRIVERS = {"postgres": ("PostgreSQL", "psycopg[binary]"), "mysql": ("MySQL", "pymysql[rsa]")}


def fetch_from_server(url: str, options: ReadOptions, stack: ExitStack) -> Snapshot:
    """Copy the `table` or `query` in `options`. The snapshot exists until `stack` closes."""
    kind = str(get_database_kind(url))
    try:
        fetch_rows = fetch_postgres if kind == "postgres" else fetch_mysql
    except ImportError as error:
        server, requirement = _DRIVERS[kind]
        raise CutlineError(
            f'Reading {server} needs the driver in Cutline\'s `{kind}` extra. Install it: pip install "{requirement}"'
        ) from error
    return fetch_rows(url.strip(), options, stack)

"""The statement that the `table` or `query` setting stands for."""

import re
from collections.abc import Callable, Iterable

from cutline.common.errors import CutlineError
from cutline.common.formatting import format_list
from cutline.common.templates import render_query
from cutline.ingest.request import choose_table
from cutline.settings.reading import ReadOptions

# The rows of a catalog query: schema, name, and whether the name alone finds the table.
type Catalog = Iterable[tuple[str, str, bool]]


def build_select(
    database: str, options: ReadOptions, list_tables: Callable[[], Catalog], quote: str, *, is_server: bool = True
) -> tuple[str, str]:
    """Return a label for messages, and the select. `quote` is the dialect's quote for names."""
    if options.query and options.table:
        raise CutlineError("`table` and `query` each say what to read; keep one.")
    if options.query:
        return f"The query on {database}", re.sub(r"[;\s]+$", "", options.query)
    rows = list(list_tables())
    tables = {name if is_visible else f"{schema}.{name}": (schema, name) for schema, name, is_visible in rows}
    if is_server and not options.table:
        raise CutlineError(
            f"Say what to read from {database}, with `table` or `query`. It has: {format_list(tables) or 'no tables'}."
        )
    if options.table and "." in options.table:
        tables |= {f"{schema}.{name}": (schema, name) for schema, name, _ in rows}
    name = choose_table(database, tables, options.table)
    relation = ".".join(quote + part.replace(quote, 2 * quote) + quote for part in tables[name])
    return f"Table {name} of {database}", render_query("databases/select_table", relation=relation)

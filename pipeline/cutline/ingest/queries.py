"""Rendering of the queries in sql/queries/ingest."""

from functools import cache
from types import SimpleNamespace
from typing import Any

from cutline.common.identifiers import ROW_COLUMN, get_code_column
from cutline.common.templates import load_query_template, render_query

# Each file can call the macros of those before it.
_MACRO_FILES = ("basics", "text", "numbers", "dates", "cells")


@cache
def load_macros() -> Any:
    macros: dict[str, Any] = {}
    for name in _MACRO_FILES:
        module = load_query_template(f"ingest/macros/{name}").make_module(macros)
        macros |= {key: value for key, value in vars(module).items() if not key.startswith("_")}
    return SimpleNamespace(**macros)


def render_sql(name: str, /, **parameters: Any) -> str:
    """Render a query, which can also use the parser's `macros`, `row_column` and `get_code_column`."""
    shared = {"macros": load_macros(), "row_column": ROW_COLUMN, "get_code_column": get_code_column}
    return render_query(f"ingest/{name}", **shared, **parameters)

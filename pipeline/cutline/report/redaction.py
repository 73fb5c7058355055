"""Keeps paths and input cells out of the report, which is meant to be shared."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from cutline.common.locations import get_database_kind, has_variables
from cutline.report.context import ReportContext
from cutline.report.text import format_truncation

MAX_NOTICES = 12
_FITTING_CODES = frozenset({"cluster_diagnostics", "model_sampled", "no_clusters", "redundant_terms", "separation"})


def get_file_name(settings: Mapping[str, Any], setting: str = "data") -> str:
    """Return the name of an input, without its directory, host or user."""
    if get_database_kind(location := settings[setting]) or has_variables(location):
        return settings["table"] or ("a database query" if settings.get("query") else "the input")
    return PureWindowsPath(location).name  # splits at both kinds of slash


def list_notices(context: ReportContext, severity: str, *, is_fitting: bool = False) -> list[str]:
    """Return messages without their `cell_values`. `is_fitting` selects the notes on fitting, or all the others."""
    messages = [
        notice["message"]
        for notice in context.summary.notices
        if notice["code"] != "placeholder_economics"  # the first screen states it
        if notice["severity"] == severity and is_fitting == (severity == "note" and notice["code"] in _FITTING_CODES)
    ]
    truncation = format_truncation(MAX_NOTICES, len(messages), f"{severity}s", "notices")
    return [*messages[:MAX_NOTICES], truncation] if truncation else messages

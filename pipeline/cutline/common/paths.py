"""File names in a project directory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

SETTINGS_FILE = "cutline.yml"
WAREHOUSE_FILE = "warehouse.duckdb"
REPORT_FILE = "report.html"


def list_protected_paths(directory: Path, settings: Mapping[str, Any]) -> list[Path]:
    """Return the paths and glob patterns that no output may replace: the warehouse, the settings and the data."""
    names = [WAREHOUSE_FILE, SETTINGS_FILE, *map(settings.get, ("data", "validation_data", "declines"))]
    names += [source["data"] for source in settings.get("sources", {}).values()]
    names.append((settings.get("repayments") or {}).get("data"))
    names += [recipe.get("card") for recipe in settings.get("models", []) if isinstance(recipe, dict)]
    return [directory / Path(name).expanduser() for name in names if name]

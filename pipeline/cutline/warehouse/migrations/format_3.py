"""Format 2 to 3: dated applications and outcomes, and realised cash. The catalog creates the new history tables."""

from typing import Any

from cutline.common.templates import read_query
from cutline.warehouse.reader import WarehouseReader


def migrate_tables(reader: WarehouseReader) -> None:
    reader.connection.execute(read_query("migrations/format_3"))


def upgrade_promotion(definition: dict[str, Any]) -> dict[str, Any]:
    return definition  # each new field has a default

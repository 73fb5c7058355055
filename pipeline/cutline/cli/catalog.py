"""The output of `cutline views`, read from the warehouse's catalog and lineage."""

import re
from collections.abc import Sequence

from rich.table import Table

from cutline.cli.terminal import create_console
from cutline.warehouse.reader import ModelLineage, WarehouseReader


def print_view_list(reader: WarehouseReader) -> None:
    descriptions = reader.get_descriptions()
    create_console().print(_build_grid([(name, descriptions.get(name) or "") for name in reader.list_views()]))
    lineage = reader.read_lineage()
    if inputs := [(name, _describe_input(model)) for name, model in lineage.items() if "." in name]:
        create_console().print("\nHow the loans were prepared:", _build_grid(inputs))


def print_view_details(reader: WarehouseReader, name: str) -> None:
    lineage, console = reader.read_lineage(), create_console()
    # Private models, sources and the files of sql/prepare/ are only in the lineage.
    keys = (f"{prefix}{name.lower()}" for prefix in ("", "prepare.", "sources."))
    name = next((key for key in keys if key in lineage), None) or reader.find_view(name)
    model = lineage.get(name)
    console.print(name, style="bold")
    if description := reader.get_descriptions().get(name):
        console.print(description)
    if model and model["grain"]:
        console.print(f"One row per {', '.join(model['grain'])}.")
    if columns := reader.list_columns(name):
        console.print()
        rows = [(row["column_name"], row["data_type"].lower(), row["comment"] or "") for row in columns]
        console.print(_build_grid(rows))
    if model:
        dependents = ", ".join(other for other in lineage if name in lineage[other]["reads"])
        console.print(f"\nReads: {', '.join(model['reads']) or 'nothing'}\nRead by: {dependents or 'nothing'}")
        console.print(f"\n-- {model['file']}{'' if name.startswith('sources.') else ', compiled'}", style="dim")
        console.print(re.sub(r"\n\s*\n", "\n\n", model["sql"]).strip(), soft_wrap=True)


def _describe_input(model: ModelLineage) -> str:
    return f"{model['file']}, from {', '.join(model['reads'])}" if model["reads"] else model["file"]


def _build_grid(rows: Sequence[tuple[str, ...]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    for row in rows:
        grid.add_row(*row)
    return grid

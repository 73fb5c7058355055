"""Write docs/views.md from a warehouse's catalog, which holds the descriptions from the YAML beside the SQL.

python docs/tools/reference.py [WAREHOUSE]   # default: a fresh demo
"""

import sys
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import cutline
from cutline.warehouse.reader import WarehouseReader, open_warehouse

PAGE = Path(__file__).parents[1] / "views.md"
# The directories of sql/marts, in page order. Any other follows under its own name.
TOPICS = {
    "money": "Cut-offs and profit",
    "policy": "Rules, grades, stress and fairness",
    "comparison": "Comparing models",
    "ranking": "Ranking and calibration",
    "segments": "Segments and clusters",
    "models": "Inside the models",
    "repayments": "Vintages and roll rates",
    "monitoring": "Decisions and monitoring",
    "book": "The book and its runs",
}
INTRODUCTION = """\
# Views

<!-- Written by docs/tools/reference.py from the YAML in sql/. Edit the YAML, then run that script. -->

These are the public views, in schema `main`. The same descriptions are in the warehouse's catalog, and
`cutline views NAME` prints them with the compiled SQL. Rates run from 0 to 1, and only `pct_` columns run to 100.
Money is in the loan file's currency. An undefined figure is NULL.
"""
LINEAGE = """\
## Lineage

The steps that the views share, in schema `core`. Each topic below has a diagram that carries on from here.
Public views are rounded. An arrow is left out where a longer path implies it.
"""

type Lineage = Mapping[str, Mapping[str, Any]]


def render_reference_page(reader: WarehouseReader) -> str:
    lineage = reader.read_lineage()
    public = [name for name in reader.list_views() if name in lineage]
    views_by_directory: dict[str, list[str]] = {directory: [] for directory in TOPICS}
    for name in public:
        views_by_directory.setdefault(PurePosixPath(lineage[name]["file"]).parent.name, []).append(name)
    topics = {
        TOPICS.get(directory, directory.capitalize()): names for directory, names in views_by_directory.items() if names
    }
    contents = [[topic, ", ".join(f"[{name}](#{name})" for name in names)] for topic, names in topics.items()]
    parts = [INTRODUCTION, _render_table(["Topic", "Views"], contents), LINEAGE]
    parts.append(_render_diagram(lineage.keys() - set(public), lineage, public, "TD"))
    for topic, names in topics.items():
        parts += [f"## {topic}\n", _render_diagram(names, lineage, public, "LR")]
        parts += [_render_view(reader, name, lineage[name]) for name in names]
    return "\n".join(parts)


def _render_view(reader: WarehouseReader, name: str, model: Mapping[str, Any]) -> str:
    facts = [f"One row per {_format_names(model['grain'])}."] if model["grain"] else []
    facts += ["Exported only when named."] if model["is_account_level"] else []
    facts += [f"Reads {_format_names(model['reads'])}.", f"[SQL](../{model['file'].removeprefix('cutline/')})"]
    columns = [[f"`{c['column_name']}`", c["data_type"].lower(), c["comment"] or ""] for c in reader.list_columns(name)]
    table = _render_table(["Column", "Type", "Meaning"], columns)
    return f"### {name}\n\n{reader.get_descriptions()[name]}\n\n{' '.join(facts)}\n\n{table}"


def _render_diagram(names: Collection[str], lineage: Lineage, public: Collection[str], direction: str) -> str:
    def format_node(name: str) -> str:
        return f"{name}([{name}])" if name in public else name if name in lineage else f"{name}[({name})]"

    arrows = [
        f"    {format_node(parent)} --> {format_node(name)}\n"
        for name in sorted(names)
        for parent in _list_direct_parents(name, lineage)
    ]
    return f"```mermaid\nflowchart {direction}\n{''.join(arrows)}```\n"


def _list_direct_parents(name: str, lineage: Lineage) -> list[str]:
    """Return the parent models after transitive reduction, or the source schemas if it has no parent model."""
    reads = lineage[name]["reads"]
    implied = {ancestor for parent in reads for ancestor in _find_ancestors(parent, lineage)}
    models = [parent for parent in reads if parent in lineage and parent not in implied]
    return models or sorted({table.partition(".")[0] for table in reads})


def _find_ancestors(name: str, lineage: Lineage) -> set[str]:
    parents = lineage[name]["reads"] if name in lineage else []
    return {ancestor for parent in parents for ancestor in {parent, *_find_ancestors(parent, lineage)}}


def _format_names(names: Collection[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _render_table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in line) + " |\n" for line in lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        with open_warehouse(Path(sys.argv[1]) if sys.argv[1:] else cutline.demo(directory).path) as warehouse:
            PAGE.write_text(render_reference_page(warehouse), encoding="utf-8", newline="\n")
        print(f"Wrote {PAGE}.")

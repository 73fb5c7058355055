"""The section on the run's data, settings and versions."""

import json
from typing import Any

from cutline.common.formatting import format_count, format_percent, format_plural
from cutline.report.components import Block, Columns, Section, Table, TableGroup
from cutline.report.context import MAX_MODELS_LISTED, ReportContext
from cutline.report.redaction import get_file_name, list_notices
from cutline.report.text import format_label, format_truncation

MAX_COLUMNS = 60
MAX_ITEMS = 30
# An allowlist, so that a new setting cannot put a path or a password in the page.
_SHOWN_SETTINGS = (
    *("where", "target", "bad", "good", "id", "weight", "date", "amount", "gain", "loss", "predictor_cost"),
    *("folds", "realised", "economics_by", "bad_when", "outcome_months"),
    *("missing", "validation", "split_column", "test_from", "seed", "predictors", "exclude", "categorical", "numeric"),
    *("derive", "policy", "policies", "grades", "declined", "segments", "clusters", "cluster_on"),
)
_SHOWN_RECIPE_KEYS = ("kind", "fit", "trend", "select", "estimator", "column", "scale")


def build_provenance_section(context: ReportContext) -> Section:
    settings = context.settings
    splits = context.reader.fetch_view("splits", "split = 'test', split")
    split_columns: Columns = ["split", "loans", ("Outcome unknown", "unknown_loans", format_count)]
    split_columns += ["goods", "bads", "bad_rate"]
    shown: dict[str, Any] = {"data": get_file_name(settings)}
    shown |= {key: settings.get(key) for key in _SHOWN_SETTINGS}
    # The waterfall has the rules.
    shown["policies"] = {
        name: policy | {"rules": [rule["name"] for rule in policy.get("rules", [])]}
        for name, policy in settings["policies"].items()
    }
    if settings["validation_data"]:
        shown["validation"] = get_file_name(settings, "validation_data")
    elif settings["split_column"] or settings.get("folds"):
        del shown["validation"]
    models = settings["models"][:MAX_MODELS_LISTED]
    recipes = {recipe["name"]: {key: recipe.get(key) for key in _SHOWN_RECIPE_KEYS} for recipe in models}
    recipe_note = format_truncation(len(recipes), len(settings["models"]), "recipes", "runs")
    versions = json.loads(context.run["versions"]) | {"input hash": context.run["input_hash"][:16]}
    weight_note = f"Goods and bads are weighted by column {settings['weight']}." if settings["weight"] else ""
    blocks: list[Block] = [
        Table("The splits", split_columns, splits, weight_note),
        _build_key_value_table("Settings", shown, is_half_width=True),
        _build_key_value_table("Versions", versions, is_half_width=True),
        _build_key_value_table("Recipes", recipes, recipe_note),
        _build_column_group(context),
    ]
    if notes := [{"note": note} for note in list_notices(context, "note", is_fitting=True)]:
        blocks.insert(1, Table("Notes on fitting", [("", "note", str)], notes))
    introduction = (
        f"The figures rest on {format_plural(sum(row['loans'] for row in splits), 'loan')} from {shown['data']}. "
        "Models and cut-offs are fitted on train. They describe applicants like those in the file, and not those whom "
        "an earlier policy turned away."
    )
    views = ["splits", "runs", "column_profile", "predictors"]
    return Section("provenance", "Data and settings", views, "", introduction, blocks)


def _build_key_value_table(title: str, values: dict[str, Any], note: str = "", is_half_width: bool = False) -> Table:
    rows = [{"name": name, "value": text} for name, value in values.items() if (text := _format_setting(value))]
    return Table(title, [("", "name", format_label), ("", "value", str)], rows, note, is_half_width)


def _format_setting(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}: {formatted}" for name, item in value.items() if (formatted := _format_setting(item))]
    if isinstance(value, list):
        suffix = f" and {len(value) - MAX_ITEMS:,} more" if len(value) > MAX_ITEMS else ""
        return ", ".join(map(_format_setting, value[:MAX_ITEMS])) + suffix
    return "" if value is None else str(value)


def _build_column_group(context: ReportContext) -> TableGroup:
    predictors = context.reader.fetch_view("predictors")
    usage = {row["predictor"]: row["reason"] or "offered to the models" for row in predictors}
    profile = context.reader.fetch_view("column_profile", "position")
    rows = [row | {"use": usage.get(row["column_name"])} for row in profile]
    columns: Columns = [
        ("Column", "column_name", format_label),
        ("Read as", "read_as", format_label),
        ("Use", "use", format_label),
        ("Missing", "missing_share", format_percent),
        ("Distinct values", "distinct_values", format_count),
    ]
    note = format_truncation(MAX_COLUMNS, len(rows), "columns", "column_profile")
    table = Table("", columns, rows[:MAX_COLUMNS], note, wide_only=("distinct_values",))
    return TableGroup(f"The file's {format_plural(len(rows), 'column')}", "", [table], is_open=False)

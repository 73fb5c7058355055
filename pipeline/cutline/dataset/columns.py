"""Resolution of the column names in the settings against the input."""

from cutline.common.errors import CutlineError
from cutline.common.identifiers import find_column, normalize_name
from cutline.ingest.schema import ColumnRoles, InputSchema
from cutline.runner.expressions import list_columns
from cutline.settings.project import Project
from cutline.settings.recipes import ImportedRecipe
from cutline.settings.schema import Settings


def find_typed_column(name: str, schema: InputSchema, setting: str, *allowed_types: str) -> str:
    column = find_column(name, types := schema.types, setting)
    if types[column] not in allowed_types:
        raise CutlineError(
            f'{setting}: column "{column}" is read as {types[column]}, and must be {" or ".join(allowed_types)}.'
        )
    return column


def list_money_columns(settings: Settings, schema: InputSchema, setting: str) -> list[str]:
    """Return the columns that `gain`, `loss` or `realised` reads, except the amount."""
    names = list_columns(text, setting) if (text := getattr(settings, setting)) else []
    amount_keys = {"amount", normalize_name(settings.amount or "")}
    columns = (find_column(name, schema.types, setting) for name in names if normalize_name(name) not in amount_keys)
    return list(dict.fromkeys(columns))


def get_column_roles(project: Project) -> ColumnRoles:
    """Return what schema inference must know about the columns that the settings name."""
    settings = project.settings
    expressions = {"where": settings.where, "gain": settings.gain, "loss": settings.loss, "realised": settings.realised}
    expressions |= {f"derive.{name}": text for name, text in settings.derive.items()}
    used = [settings.target, settings.split_column, *settings.segments, *settings.categorical, *settings.economics_by]
    used += [*(settings.predictors or []), *(settings.cluster_on or [])]
    used += [name for setting, text in expressions.items() if text for name in list_columns(text, setting)]
    numbers = [settings.amount, settings.weight, *settings.numeric]
    for recipe in project.recipes:
        if isinstance(recipe, ImportedRecipe):
            numbers.append(recipe.column)
        else:
            used += recipe.predictors or []
    return ColumnRoles(
        *(
            [name for name in names if name]
            for names in ([settings.id, settings.borrower], numbers, [settings.date], used)
        )
    )

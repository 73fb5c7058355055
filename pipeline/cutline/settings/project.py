"""Loads a project directory: its `cutline.yml`, overridden by flags, and its recipes."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeForm

from pydantic import TypeAdapter, ValidationError

from cutline.common.errors import CutlineError
from cutline.common.formatting import suggest_choice
from cutline.common.identifiers import normalize_name
from cutline.common.locations import redact_password
from cutline.common.paths import SETTINGS_FILE, WAREHOUSE_FILE
from cutline.settings.recipes import Recipe
from cutline.settings.schema import REPRICEABLE, Settings
from cutline.settings.sources import redact_locations
from cutline.settings.spark import SparkOptions
from cutline.settings.yaml_loader import read_yaml

# A flag for one of a group replaces all of that group in cutline.yml.
_ALTERNATIVES = ({"validation", "validation_data", "split_column", "folds"}, {"table", "query"})

type Options = Mapping[str, Any]  # settings as they were given, before validation


@dataclass(frozen=True)
class Project:
    directory: Path
    settings: Settings
    recipes: tuple[Recipe, ...]
    written: dict[str, Any]  # the content of cutline.yml without the Spark settings and passwords
    flags: dict[str, Any]

    @property
    def warehouse(self) -> Path:
        return self.directory / WAREHOUSE_FILE

    @property
    def is_trained(self) -> bool:
        return any(recipe.kind != "imported" for recipe in self.recipes)

    def dump_settings(self) -> dict[str, Any]:
        """Return every setting as JSON-compatible data, with recipe names expanded."""
        recipes = [recipe.model_dump(mode="json") for recipe in self.recipes]
        return self.settings.model_dump(mode="json") | {"models": recipes}


def load_project(directory: Path, flags: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Project:
    """Read the settings. `earlier` holds the `written` and `flags` of a run that this command builds on.

    A flag of that run applies unless cutline.yml sets it to a value that is repriceable or has since changed.
    """
    settings_path = directory / SETTINGS_FILE
    written = read_yaml(settings_path) if settings_path.exists() else {}
    written = {name: value for name, value in written.items() if value is not None}
    # Spark's settings and the locations may contain secrets.
    stored = redact_locations({name: value for name, value in written.items() if name not in SparkOptions.model_fields})
    if earlier:
        flags = {
            name: value
            for name, value in earlier["flags"].items()
            if name not in written or (name not in REPRICEABLE and stored[name] == earlier["written"].get(name))
        } | dict(flags)
    replaced = {*group for group in _ALTERNATIVES if group & flags.keys()}
    merged = {name: value for name, value in written.items() if name not in replaced} | dict(flags)
    settings = validate_settings(Settings, merged)
    json_flags = settings.model_dump(mode="json", include=set(flags))
    return Project(directory, settings, _load_recipes(directory, settings), stored, json_flags)


def validate_settings[T](schema: TypeForm[T], value: Any, label: str = "") -> T:
    try:
        return TypeAdapter[T](schema).validate_python(value)
    except ValidationError as error:
        detail = error.errors()[0]
        # Pydantic's path also names the branches of unions, such as `constrained-float`.
        path = ".".join(part for part in detail["loc"] if isinstance(part, str) and part.isidentifier())
        message = detail["msg"].removeprefix("Value error, ").rstrip(".")
        if detail["type"] not in ("value_error", "missing") and not isinstance(detail["input"], dict):
            message += f", not {redact_password(repr(detail['input']))}"
        if detail["type"].startswith("union_tag"):
            message = "kind must be logistic, scorecard, boosting, sklearn or imported"
        full_message = ": ".join(filter(None, [label, path, message]))
        raise CutlineError(full_message if full_message.endswith("?") else f"{full_message}.") from error


def _load_recipes(directory: Path, settings: Settings) -> tuple[Recipe, ...]:
    recipe_directories = [Path(str(files("cutline.models"))), directory / "models"]
    paths = {path.stem: path for parent in recipe_directories for path in sorted(parent.glob("*.y*ml"))}
    recipes: dict[str, Recipe] = {}
    for entry in settings.models:
        if isinstance(entry, str):
            if entry not in paths:
                raise CutlineError(f'models: there is no recipe "{entry}". {suggest_choice(entry, paths)}')
            entry = {"name": entry} | read_yaml(paths[entry])
        recipe: Recipe = validate_settings(Recipe, entry, f"model {entry.get('name', 'in `models`')}")
        if normalize_name(recipe.name) in recipes:
            raise CutlineError(f'models: two models are named "{recipe.name}". Give each its own name.')
        recipes[normalize_name(recipe.name)] = recipe
    return tuple(recipes.values())

"""Generates command-line flags from the settings schema."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

import click

lazy from cutline.settings.reading import ReadOptions
lazy from cutline.settings.schema import Settings
lazy from cutline.settings.yaml_loader import parse_yaml

# The values of these settings may contain commas, so a list needs a repeated flag.
_UNSPLIT_SETTINGS = {"bad", "good", "declined", "missing"}
_SINGULAR_FLAGS = {"models": "--model", "segments": "--segment"}


json_option = click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")


def list_read_options() -> Collection[str]:
    return ReadOptions.model_fields


class SettingsCommand(click.Command):
    """Passes the given flags to its callback as `settings`. `list_settings` restricts them, and is called lazily."""

    def __init__(self, *args: Any, list_settings: Callable[[], Collection[str]] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._list_settings = list_settings

    @cached_property
    def flags(self) -> list[click.Option]:
        allowed = self._list_settings() if self._list_settings else Settings.model_fields
        names = [name for name in Settings.model_fields if name != "data" and name in allowed]
        names.sort(key=lambda name: name in ReadOptions.model_fields)
        return [_build_option(name, Settings.model_fields[name]) for name in names]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.flags, *super().get_params(ctx)]

    def invoke(self, ctx: click.Context) -> Any:
        values = {flag.name: ctx.params.pop(flag.name) for flag in self.flags if flag.name}
        ctx.params["settings"] = {key: _parse_flag(key, text) for key, text in values.items() if text not in (None, ())}
        return super().invoke(ctx)


def _build_option(name: str, field: Any) -> click.Option:
    is_list = bool(re.search(r"\b(Many|list)\[", str(field.annotation)))
    default = ", ".join(field.default) if isinstance(field.default, list) else field.default
    return click.Option(
        [f"--{name.replace('_', '-')}", *([_SINGULAR_FLAGS[name]] if name in _SINGULAR_FLAGS else []), name],
        multiple=is_list,
        metavar="A,B" if is_list and name not in _UNSPLIT_SETTINGS else "VALUE",
        help=f"{field.description} Default: {default}." if default else field.description,
    )


def _parse_flag(name: str, values: str | tuple[str, ...]) -> Any:
    """Parse a value that starts with a bracket as YAML, and leave other text for the schema to convert."""
    if isinstance(values, str):
        return parse_yaml(values, f"--{name}") if values.startswith("{") else values
    items: list[Any] = []
    for text in values:
        if name in _UNSPLIT_SETTINGS:
            items.append(text)
        elif "{" in text or text.startswith("["):
            items += parse_yaml(text if text.startswith("[") else f"[{text}]", f"--{name}")
        else:
            items += [item.strip() for item in text.split(",") if item.strip()]
    return items

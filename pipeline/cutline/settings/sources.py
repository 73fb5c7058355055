"""The settings that locate inputs. Their serialized form, which the warehouse stores, contains no password."""

import os
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from cutline.common.locations import redact_password
from cutline.settings.base import Many, Text
from cutline.settings.reading import ReadOptions

_LOCATION_SETTINGS = ("data", "validation_data", "declines")


def _coerce_path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _normalize_source_name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError(f'name a source with letters, digits and _, not "{redact_password(name)}"')
    return name.lower()


# A path, a glob or a URL.
Location = Annotated[Text, BeforeValidator(_coerce_path), PlainSerializer(redact_password)]
SourceName = Annotated[str, AfterValidator(_normalize_source_name)]


class SourceSettings(ReadOptions):
    """A location with its own reading settings. A location alone is short for {data: LOCATION}."""

    data: Location
    text: Many[Text] = Field([])  # columns to keep as written, such as a join key or a time of day

    @model_validator(mode="before")
    @classmethod
    def _expand_location(cls, value: Any) -> Any:
        return {"data": value} if isinstance(value, str | os.PathLike) else value


def redact_locations(written: dict[str, Any]) -> dict[str, Any]:
    """Return the content of cutline.yml without the password of any location, at any depth."""

    def redact_value(name: str, value: Any, is_location: bool) -> Any:
        if isinstance(value, dict):
            return {key: redact_value(key, item, name == "sources") for key, item in value.items()}
        return redact_password(value) if isinstance(value, str) and (is_location or "://" in value) else value

    return {name: redact_value(name, value, name in _LOCATION_SETTINGS) for name, value in written.items()}

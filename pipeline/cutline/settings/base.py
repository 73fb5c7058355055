"""The types and the base class of the settings schema."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from cutline.common.formatting import suggest_choice


def _coerce_to_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set) else [value]


def _coerce_to_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


# A string that YAML may parse as a number, as in `bad: 1`.
Text = Annotated[str, BeforeValidator(_coerce_to_text)]
# A list that also accepts a single item.
type Many[T] = Annotated[list[T], BeforeValidator(_coerce_to_list)]


class Section(BaseModel):
    """A group of settings in which an unknown key is an error, with a suggestion."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(f'unknown setting "{name}". {suggest_choice(str(name), cls.model_fields)}')
        return values

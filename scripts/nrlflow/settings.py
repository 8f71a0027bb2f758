"""Typed settings, whose mistakes are told in one line."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from nrlflow.errors import InputError, nearest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {nearest(str(key), cls.model_fields)}")
        return values

    @classmethod
    def parse(cls, values: Any, where: str) -> Self:
        """Validate what a user wrote; `where` tells them where they wrote it."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join([where, *map(str, first["loc"])])
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] not in ("value_error", "missing"):
                problem += f", not {first['input']!r}"
            raise InputError(f"{place}: {problem}") from None

"""One field of an action's data."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from babel.numbers import is_currency
from pydantic import Field, PrivateAttr, field_validator, model_validator

from visto.config.values import Settings, Text
from visto.i18n import currencies

_ONLY_FOR = {
    "pattern": ("string",),
    "choices": ("string",),
    "max_length": ("string",),
    "min": ("integer", "number", "money"),
    "max": ("integer", "number", "money"),
    "currency": ("money",),
    "of": ("list",),
}
# Such as "^ch_" or "@example\\.com$".
_ONLY_ONE_END = re.compile(r"\^.*(?<!\\)[\w/:#@-]|(?:[@_-]|\\\.).*\$")


class Param(Settings):
    type: Literal["string", "integer", "number", "money", "boolean", "date", "email", "list"]
    label: Text | None = None
    description: str | None = None
    required: bool = True
    dedupe: bool = True
    must_be_mentioned: bool = False
    sensitive: bool = False
    pattern: str | None = None
    choices: list[str] | None = Field(None, min_length=1)
    max_length: int | None = Field(None, gt=0)
    min: Decimal | None = None
    max: Decimal | None = None
    currency: str | None = None
    of: "Param | None" = None

    _minor_digits: Mapping[str, int] = PrivateAttr({})

    def sent_with(self, minor_digits: Mapping[str, int]) -> Self:
        """This param for a connection that has its own `minor_digits`."""
        copy = self.model_copy(update={"of": self.of and self.of.sent_with(minor_digits)})
        copy._minor_digits = minor_digits
        return copy

    @property
    def minor_digits(self) -> int:
        """The power of ten that turns its money into minor units."""
        currency = self.currency or ""
        return self._minor_digits.get(currency, currencies.minor_digits(currency))

    @property
    def kind(self) -> str:
        """Its kind. Two params of the same kind read a value in the same way."""
        if self.of:
            return f"list of {self.of.kind}"
        return f"money in {self.currency}" if self.currency else self.type

    @field_validator("of", mode="before")
    @classmethod
    def _a_type_alone(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if _ONLY_ONE_END.fullmatch(pattern or ""):
            raise ValueError(
                'a pattern matches the whole value. Add ".*" at its open end if more may stand there, '
                'or else anchor it with both "^" and "$"'
            )
        return pattern

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        for key, types in _ONLY_FOR.items():
            if getattr(self, key) is not None and self.type not in types:
                raise ValueError(f'"{key}" is for {" or ".join(types)}, not {self.type}. Remove it')
        if self.type == "money" and not is_currency(self.currency or ""):
            raise ValueError('money needs an ISO 4217 code, such as currency = "EUR"')
        if self.type == "list" and (self.of is None or self.of.type == "list"):
            raise ValueError('say what the list holds, such as of = "string"; it cannot hold lists')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so no value fits")
        return self

"""The record that a request is about: where it is read, and the types and labels of its fields."""

from typing import Literal, Self

from babel.numbers import is_currency
from pydantic import model_validator

from visto.config.expressions import Expression
from visto.config.money import currency_path
from visto.config.values import Name, Settings, Text


class Fact(Settings):
    type: (
        Literal["string", "integer", "number", "money", "boolean", "date", "email", "phone", "list"] | None
    ) = None
    label: Text | None = None
    currency: str | None = None
    minor: bool = False

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.type != "money" and (self.currency or self.minor):
            raise ValueError('currency and minor are for type = "money". Add that, or remove them')
        if self.type == "money" and not (currency_path(self.currency) or is_currency(self.currency or "")):
            raise ValueError('money needs an ISO 4217 code, such as currency = "EUR", or "{facts.currency}"')
        return self


class Facts(Settings):
    action: str
    pick: Expression = "response"
    fields: dict[Name, Fact] = {}

"""One field of an action's data."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from babel.numbers import is_currency
from pydantic import Field, PrivateAttr, field_validator, model_validator

from visto.config.expressions import Expression, Path
from visto.config.money import Limit, currency_in, currency_path, limit_in
from visto.config.values import Name, Settings, Text, fault_at, read_text
from visto.i18n import currencies
from visto.protocol import Json

_ONLY_FOR = {
    "pattern": ("string",),
    "choices": ("string",),
    "choices_from": ("string", "integer"),
    "allow_empty": ("string",),
    "fields": ("object",),
    "max_length": ("string",),
    "min": ("integer", "number", "money"),
    "max": ("integer", "number", "money"),
    "currency": ("money",),
    "of": ("list",),
}
# Such as "^ch_" or "@example\\.com$".
_ONLY_ONE_END = re.compile(r"\^.*(?<!\\)[\w/:#@-]|(?:[@_-]|\\\.).*\$")


class ChoicesFrom(Settings):
    action: str
    pick: Expression = "response"


class Param(Settings):
    type: Literal[
        "string", "integer", "number", "money", "boolean", "date", "email", "phone", "file", "object", "list"
    ]
    label: Text | None = None
    description: str | None = None
    required: bool = True
    dedupe: bool = True
    must_be_mentioned: bool = False
    sensitive: bool = False
    pattern: str | None = None
    choices: list[str] | dict[str, Text] | None = Field(None, min_length=1)
    choices_from: ChoicesFrom | None = None
    allow_empty: bool | None = None
    max_length: int | None = Field(None, gt=0)
    min: Limit | None = None
    max: Limit | None = None
    currency: str | None = None
    fields: "dict[Name, Param] | None" = Field(None, min_length=1)
    of: "Param | None" = None

    _minor_digits: Mapping[str, int] = PrivateAttr({})
    _is_records_currency: bool = PrivateAttr(default=False)

    def sent_with(self, minor_digits: Mapping[str, int]) -> Self:
        """This param for a connection that has its own `minor_digits`."""
        copy = self.with_inner(lambda inner: inner.sent_with(minor_digits))
        copy._minor_digits = minor_digits
        return copy

    def with_inner(self, change: Callable[["Param"], "Param"]) -> Self:
        fields = self.fields and {name: change(field) for name, field in self.fields.items()}
        return self.model_copy(update={"of": self.of and change(self.of), "fields": fields})

    def for_facts(self, facts: Json) -> Self:
        """This param with the currency of a record. It stays as it is if the facts name none."""
        if self.of or self.fields:
            return self.with_inner(lambda inner: inner.for_facts(facts))
        code = self.currency_path and currency_in(self.currency, facts)
        return self.in_currency(code) if code else self

    def in_currency(self, code: str) -> Self:
        copy = self.model_copy(update={"currency": code})
        copy._is_records_currency = True
        return copy

    @property
    def is_records_currency(self) -> bool:
        return self._is_records_currency

    def parts(self, key: str = "") -> Iterator[tuple[str, "Param"]]:
        """Itself and every param inside it, each with its key in visto.toml."""
        yield key, self
        if self.of:
            yield from self.of.parts(f"{key}.of")
        for name, field in (self.fields or {}).items():
            yield from field.parts(f"{key}.fields.{name}")

    @property
    def currency_path(self) -> Path | None:
        return currency_path(self.currency)

    @property
    def code(self) -> str | None:
        """Its currency, once that is known."""
        return None if self.currency_path else self.currency

    @property
    def lowest(self) -> Decimal | None:
        return limit_in(self.min, self.currency)

    @property
    def highest(self) -> Decimal | None:
        return limit_in(self.max, self.currency)

    @property
    def choice_labels(self) -> dict[str, Text]:
        choices = self.choices or {}
        return choices if isinstance(choices, dict) else {choice: choice for choice in choices}

    @property
    def chosen_part(self) -> tuple[str, "Param"] | None:
        """What is picked from a shop's list: itself, its items, or the field so named of its items."""
        if (item := self.of or self).choices_from:
            return "", item
        chosen = [(name, field) for name, field in (item.fields or {}).items() if field.choices_from]
        return chosen[0] if self.of and len(chosen) == 1 else None

    @property
    def is_looked_up(self) -> bool:
        """Whether a read has to say which values it takes."""
        return any(part.choices_from or part.currency_path for _, part in self.parts())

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
        if self.fields:
            inner = ", ".join(f"{name}: {field.kind}" for name, field in sorted(self.fields.items()))
            return f"object ({inner})"
        return f"money in {self.currency}" if self.currency else self.type

    @model_validator(mode="before")
    @classmethod
    def _ignores_files_in_duplicates(cls, given: Any) -> Any:
        """The same refund with a second photo of the damage is still the same refund."""
        item = given.get("of", given) if isinstance(given, dict) else None
        is_file = item == "file" or (isinstance(item, dict) and item.get("type") == "file")
        return {"dedupe": False} | given if is_file else given

    @field_validator("of", mode="before")
    @classmethod
    def _a_type_alone(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @field_validator("choices", mode="before")
    @classmethod
    def _values_or_labels(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {value: read_text(label) for value, label in given.items()}
        if given is None or (isinstance(given, list) and all(isinstance(one, str) for one in given)):
            return given
        raise ValueError('write a list such as ["S", "M"], or a table of labels such as { S = "Small" }')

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
        if self.type == "money" and not (self.currency_path or is_currency(self.currency or "")):
            raise fault_at(
                "currency", 'money needs an ISO 4217 code, such as currency = "EUR", or "{facts.currency}"'
            )
        if self.type == "object" and not self.fields:
            raise fault_at("fields", 'say what the object holds, such as fields.street = { type = "string" }')
        if self.choices and self.choices_from:
            raise fault_at("choices", "it takes choices or choices_from, not both. Remove one")
        if self.type == "list" and (self.of is None or self.of.type == "list"):
            raise ValueError('say what the list holds, such as of = "string"; it cannot hold lists')
        return self

    @model_validator(mode="after")
    def _has_room_between_its_limits(self) -> Self:
        codes = [code for limit in (self.min, self.max) if isinstance(limit, dict) for code in limit]
        if codes and not self.currency_path:
            raise ValueError('a table by currency is for money with currency = "{facts.…}". Write one number')
        for code in codes or [""]:
            low, high = limit_in(self.min, code), limit_in(self.max, code)
            if low is not None and high is not None and low > high:
                raise fault_at("min", "min is above max, so no value fits")
        return self

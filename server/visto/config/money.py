"""A currency that comes from the record, and limits that differ by currency."""

import re
from decimal import Decimal
from typing import Annotated

from babel.numbers import is_currency
from pydantic import BeforeValidator, TypeAdapter, ValidationError

from visto.config.expressions import Path, look_up
from visto.protocol import Json

_FROM_FACTS = re.compile(r"\{(facts(?:\.[\w-]+)+)\}")
_NUMBER = TypeAdapter(Decimal)


def currency_path(currency: str | None) -> Path | None:
    """Where "{facts.…}" points. None for a code."""
    found = _FROM_FACTS.fullmatch(currency or "")
    return tuple(found[1].split(".")) if found else None


def currency_in(currency: str | None, facts: Json) -> str | None:
    """The code that a `currency` stands for, or None if the facts hold none. Stripe writes "eur"."""
    code = look_up({"facts": facts}, path) if (path := currency_path(currency)) else currency
    return code.upper() if isinstance(code, str) and is_currency(code.upper()) else None


def _limit(given: object) -> Decimal | dict[str, Decimal]:
    try:
        if not isinstance(given, dict):
            return _NUMBER.validate_python(given)
        if given and all(map(is_currency, given)):
            return {code: _NUMBER.validate_python(amount) for code, amount in given.items()}
    except ValidationError:
        pass
    raise ValueError('write a number, or a table by ISO 4217 code such as { EUR = "500", SEK = "5000" }')


Limit = Annotated[Decimal | dict[str, Decimal], BeforeValidator(_limit)]


def limit_in(limit: Limit | None, currency: str | None) -> Decimal | None:
    return limit.get(currency or "") if isinstance(limit, dict) else limit

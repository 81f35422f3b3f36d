"""An amount as text. Until its record has been read, it keeps the currency that was written beside it."""

from decimal import Decimal

from visto.protocol import Json


def with_currency(amount: Decimal | str, currency: str | None) -> str:
    return f"{amount} {currency}" if currency else str(amount)


def amount_of(value: Json) -> Decimal:
    return Decimal(str(value).partition(" ")[0])


def currency_of(value: Json) -> str | None:
    return (value.strip().partition(" ")[2] or None) if isinstance(value, str) else None

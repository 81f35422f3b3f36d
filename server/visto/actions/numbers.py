"""Checks numbers and amounts, as people type them or as programs send them."""

import re
from decimal import Decimal

from babel.numbers import get_currency_precision

from visto.actions.money import currency_of, with_currency
from visto.actions.refusals import Unfit
from visto.config import Param
from visto.i18n import Words, currencies
from visto.i18n.amounts import (
    AmbiguousAmount,
    NotAnAmount,
    WrongCurrency,
    currency_written,
    read_amount,
    reads_two_ways,
)
from visto.protocol import Json

_CURRENCY_CHARS = 30
DIGITS = 15  # What a JSON number carries exactly.


def read_number(param: Param, value: Json, typed: bool) -> int | float:
    return as_number(read_decimal(param, value, typed))


def read_money(param: Param, value: Json, typed: bool) -> str:
    if param.currency_path:
        return _money_in_any_currency(param, value, typed)
    currency = param.currency or ""
    if any(isinstance(limit, dict) and currency not in limit for limit in (param.min, param.max)):
        raise Unfit(
            lambda words: words.gettext("Amounts in {currency} are not possible here.", currency=currency)
        )
    if param.is_records_currency and not typed and (written := currency_of(value)):
        if not currencies.names(currency, written):
            raise Unfit(lambda words: words.gettext("Enter the amount in {currency}.", currency=currency))
        value = value.split()[0]
    amount = read_decimal(param, value, typed)
    # A third decimal only where it is in use: 1.200 Iraqi dinars are over a thousand.
    in_use = max(2, get_currency_precision(currency))
    if amount != round(amount, min(param.minor_digits, currencies.minor_digits(currency), in_use)):
        raise Unfit(lambda words: words.gettext("This has more decimals than the currency does."))
    if param.min is None and amount <= 0:
        raise Unfit(lambda words: words.gettext("Enter an amount above zero."))
    return f"{amount + 0:.{currencies.written_digits(amount, currency)}f}"


def _money_in_any_currency(param: Param, value: Json, typed: bool) -> str:
    """Its decimals, its limits and the currency written with it are checked once the record is read."""
    if typed and isinstance(value, str):
        written = currency_written(value)
        amount = _as_typed(param, value, written)
    else:
        written = currency_of(value)
        is_named = written and len(written) <= _CURRENCY_CHARS and written.isprintable()
        amount = _exactly(param, value.split()[0] if is_named else value)
    _check_digits(amount)
    if param.min is None and amount <= 0:
        raise Unfit(lambda words: words.gettext("Enter an amount above zero."))
    return with_currency(f"{amount:.{max(2, -int(amount.as_tuple().exponent))}f}", written)


def read_decimal(param: Param, value: Json, typed: bool) -> Decimal:
    number = _as_typed(param, value) if typed and isinstance(value, str) else _exactly(param, value)
    _check_digits(number)

    def bound(words: Words, limit: Decimal) -> str:
        return words.money(limit, param.currency) if param.currency else words.number(limit)

    if (low := param.lowest) is not None and number < low:
        raise Unfit(lambda words: words.gettext("The minimum is {limit}.", limit=bound(words, low)))
    if (high := param.highest) is not None and number > high:
        raise Unfit(lambda words: words.gettext("The maximum is {limit}.", limit=bound(words, high)))
    return number


def _check_digits(number: Decimal) -> None:
    if abs(number.adjusted()) >= DIGITS - 2 or any(number.as_tuple().digits[DIGITS:]):
        raise Unfit(lambda words: words.gettext("This number has too many digits."))


def _exactly(param: Param, value: Json) -> Decimal:
    is_text = isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]{1,20})?", value.strip())
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    if (is_text or is_number) and (number := Decimal(str(value))).is_finite():
        if _may_mean_thousands(param, value):
            raise Unfit(_two_ways)
        return number
    raise Unfit(
        lambda words: words.gettext("This must be a plain number with a decimal point, such as 12.50.")
    )


def _may_mean_thousands(param: Param, value: Json) -> bool:
    """Whether it is written like "1.200", unless that is this param's own normal form."""
    if param.currency_path or (param.currency and get_currency_precision(param.currency) == 3):
        return False
    # JSON from outside keeps its zeros, as a Decimal: a model copies "1.200 €" with or without quotes.
    is_as_written = isinstance(value, str) or (isinstance(value, Decimal) and param.type != "number")
    return is_as_written and reads_two_ways(str(value).strip().removeprefix("-"))


def _two_ways(words: Words) -> str:
    return words.gettext(
        "This can be read in two ways. Leave out thousands separators, and use at most two decimals."
    )


def _as_typed(param: Param, text: str, written: str | None = None) -> Decimal:
    try:
        return read_amount(text, param.code, written)
    except WrongCurrency:
        raise Unfit(
            lambda words: words.gettext("Enter the amount in {currency}.", currency=param.currency)
        ) from None
    except AmbiguousAmount:
        raise Unfit(_two_ways) from None
    except NotAnAmount:
        raise Unfit(lambda words: words.gettext("Enter a number.")) from None


def as_number(exact: Decimal) -> int | float:
    return int(exact) if exact == int(exact) else float(exact)

"""The normal form of each type of param."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from decimal import Decimal

from babel.numbers import get_currency_precision

from visto.actions.refusals import Sentence
from visto.config import Param
from visto.i18n import Words
from visto.i18n.amounts import AmbiguousAmount, NotAnAmount, WrongCurrency, read_amount
from visto.protocol import Json

MAX_LENGTH = 2000
MAX_ITEMS = 100
_DIGITS = 15  # What a JSON number carries exactly.

# Controls, surrogates, and the marks that make an approver read text in another order than it is sent.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EMAIL = re.compile(r"[^\s@,;:<>()\[\]\\\"]{1,64}@(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}")
_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Unfit(Exception):
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence


def normalise(param: Param, value: Json, *, typed: bool) -> Json:
    return _BY_TYPE[param.type](param, value, typed)


def _string(param: Param, value: Json, typed: bool) -> str:
    if not isinstance(value, str):
        raise Unfit(lambda words: words.gettext("This must be text."))
    text = unicodedata.normalize("NFC", value.replace("\r\n", "\n")).strip()
    if len(text) > (limit := param.max_length or MAX_LENGTH):
        raise Unfit(lambda words: words.gettext("Use at most {limit} characters.", limit=words.number(limit)))
    if _UNPRINTABLE.search(text):
        raise Unfit(
            lambda words: words.gettext("This contains invisible control characters. Please retype it.")
        )
    if choices := param.choices:
        alike = [choice for choice in choices if typed and choice.casefold() == text.casefold()]
        text = alike[0] if len(alike) == 1 else text
        if text not in choices:
            raise Unfit(lambda words: words.gettext("Choose one of: {choices}.", choices=", ".join(choices)))
    if param.pattern and not re.search(param.pattern, text):
        raise Unfit(lambda words: words.gettext("This is not in the expected format."))
    return text


def _email(param: Param, value: Json, typed: bool) -> str:
    name, at, domain = _string(param, value, typed).rpartition("@")
    if not _EMAIL.fullmatch(address := f"{name}{at}{domain.lower()}"):
        raise Unfit(lambda words: words.gettext("Enter an email address, such as name@example.com."))
    return address


def _boolean(param: Param, value: Json, typed: bool) -> bool:
    truth = _TRUTH.get(value.strip().lower()) if typed and isinstance(value, str) else value
    if not isinstance(truth, bool):
        raise Unfit(lambda words: words.gettext("This must be true or false."))
    return truth


def _date(param: Param, value: Json, typed: bool) -> str:
    try:
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value.strip()):
            return date.fromisoformat(value.strip()).isoformat()
    except ValueError:
        pass
    raise Unfit(lambda words: words.gettext("Enter a date as year-month-day, such as 2026-03-31."))


def _integer(param: Param, value: Json, typed: bool) -> int:
    number = _decimal(param, value, typed)
    if number != int(number):
        raise Unfit(lambda words: words.gettext("Enter a whole number."))
    return int(number)


def _number(param: Param, value: Json, typed: bool) -> int | float:
    return as_number(_decimal(param, value, typed))


def _money(param: Param, value: Json, typed: bool) -> str:
    amount, places = _decimal(param, value, typed), get_currency_precision(param.currency or "")
    if amount != round(amount, places):
        raise Unfit(lambda words: words.gettext("This has more decimals than the currency does."))
    if param.min is None and amount <= 0:
        raise Unfit(lambda words: words.gettext("Enter an amount above zero."))
    return f"{amount + 0:.{places}f}"


def _list(param: Param, value: Json, typed: bool) -> list[Json]:
    assert param.of
    if typed and isinstance(value, str):
        value = [line for line in value.splitlines() if line.strip()]
    if not isinstance(value, list) or len(value) > MAX_ITEMS:
        raise Unfit(lambda words: words.gettext("Give a list of at most {limit} items.", limit=MAX_ITEMS))
    return [normalise(param.of, item, typed=typed) for item in value]


def _decimal(param: Param, value: Json, typed: bool) -> Decimal:
    number = _as_typed(param, value) if typed and isinstance(value, str) else _exactly(value)
    if abs(number.adjusted()) >= _DIGITS - 2 or len(number.normalize().as_tuple().digits) > _DIGITS:
        raise Unfit(lambda words: words.gettext("This number has too many digits."))

    def bound(words: Words, limit: Decimal) -> str:
        return words.money(limit, param.currency) if param.currency else words.number(limit)

    if (low := param.min) is not None and number < low:
        raise Unfit(lambda words: words.gettext("The minimum is {limit}.", limit=bound(words, low)))
    if (high := param.max) is not None and number > high:
        raise Unfit(lambda words: words.gettext("The maximum is {limit}.", limit=bound(words, high)))
    return number


def _exactly(value: Json) -> Decimal:
    is_text = isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]{1,20})?", value.strip())
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    if (is_text or is_number) and (number := Decimal(str(value))).is_finite():
        return number
    raise Unfit(
        lambda words: words.gettext("This must be a plain number with a decimal point, such as 12.50.")
    )


def _as_typed(param: Param, text: str) -> Decimal:
    try:
        return read_amount(text, param.currency)
    except WrongCurrency:
        raise Unfit(
            lambda words: words.gettext("Enter the amount in {currency}.", currency=param.currency)
        ) from None
    except AmbiguousAmount:
        raise Unfit(
            lambda words: words.gettext(
                "This can be read in two ways. Leave out thousands separators, and use at most two decimals."
            )
        ) from None
    except NotAnAmount:
        raise Unfit(lambda words: words.gettext("Enter a number.")) from None


def as_number(exact: Decimal) -> int | float:
    return int(exact) if exact == int(exact) else float(exact)


_BY_TYPE: dict[str, Callable[[Param, Json, bool], Json]] = {
    "string": _string,
    "email": _email,
    "boolean": _boolean,
    "date": _date,
    "integer": _integer,
    "number": _number,
    "money": _money,
    "list": _list,
}

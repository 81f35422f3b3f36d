"""The signs, codes and words that people put beside an amount, taken from CLDR, and a currency's digits."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, get_currency_precision, get_currency_symbol, list_currencies
from iso4217 import Currency

from visto.i18n.catalogs import languages
from visto.i18n.spelling import fold

SIGNS = "$¢£¤¥฿\u20a0-\u20bf"
_WIDELY_KNOWN = ("EUR", "USD", "GBP", "CHF", "JPY", "MXN")
_ALSO_WORDS = ("ALL", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP", "TRY")
_codes = cache(list_currencies)


def minor_digits(currency: str) -> int:
    """ISO 4217's, which payment APIs count in. CLDR has those that shops print: none for the forint."""
    listed = Currency.__members__.get(currency)
    return get_currency_precision(currency) if listed is None or listed.exponent is None else listed.exponent


def written_digits(amount: Decimal, currency: str) -> int:
    """As many decimals as is usual, or more where the amount would be rounded: 1200 or 1200.50 forints."""
    usual, needed = get_currency_precision(currency), -int(amount.normalize().as_tuple().exponent)
    return usual if needed <= usual else max(needed, 2)


def names(currency: str | None, label: str) -> bool:
    """Whether `label` is a way to write this currency: "€", "EUR", "euros"."""
    return currency is not None and label.casefold().replace(" ", "") in _labels(currency)


def names_any(label: str) -> bool:
    return (
        any(unicodedata.category(character) == "Sc" for character in label)
        or (label in _codes() and label not in _ALSO_WORDS)
        or any(names(currency, label) for currency in _WIDELY_KNOWN)
    )


@cache
def _labels(currency: str) -> frozenset[str]:
    labels = {currency, "Fr", "SFr"} if currency == "CHF" else {currency}
    locales = [Locale.parse(language, sep="-") for language in {"en", *languages()}]
    with suppress(UnknownLocaleError, ValueError):
        locales.append(Locale.parse(f"und_{currency[:2]}"))  # Its home, where PLN is "zł".
    for locale in locales:
        symbol = get_currency_symbol(currency, locale)
        labels |= {symbol.rstrip("."), *re.findall(f"[{SIGNS}]", symbol)}
        for count in (1, 2):
            # People say "dollars" for "US dollars" and for "dollars des États-Unis".
            words = re.findall(r"\w{3,}", get_currency_name(currency, count, locale))
            labels.update(words[:1], words[-1:])
    # An accent may be left out, but not added: "livré" is no "livre".
    return frozenset([*map(fold, labels), *map(str.casefold, labels)])

"""One language's sentences and formats."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale, dates, lists, numbers

from visto.i18n.catalogs import translations
from visto.i18n.currencies import written_digits

Text = str | dict[str, str]
"""Text from the configuration: one string for everyone, or one for each language."""


def N_(sentence: str) -> str:
    """Mark a sentence for the catalogs where it is written; `Words.gettext` translates it later."""
    return sentence


class Words:
    def __init__(self, language: str) -> None:
        self.language = language
        self.locale = Locale.parse(language, sep="-")

    def gettext(self, sentence: str, /, **values: object) -> str:
        """Translate a whole sentence. Its `{placeholders}` are filled only if values are given."""
        translated = translations(self.language).gettext(sentence)
        return translated.format(**values) if values else translated

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Translate a sentence about `{count}` things."""
        translated = translations(self.language).ngettext(one, many, count)
        return translated.format(count=self.number(count), **values)

    def pick(self, text: str | Mapping[str, str]) -> str:
        """This language's version of a configured text; else the English one; else the first."""
        if isinstance(text, str):
            return text
        return text.get(self.language) or text.get("en") or next(iter(text.values()), "")

    def money(self, amount: Decimal, currency: str) -> str:
        """Never rounded."""
        return _money(str(amount), currency, self.locale)

    def number(self, value: Decimal | float) -> str:
        return numbers.format_decimal(value, locale=self.locale, decimal_quantization=False)

    def date(self, day: date) -> str:
        return dates.format_date(day, "long", locale=self.locale)

    def moment(self, at: datetime) -> str:
        return f"{dates.format_date(at, locale=self.locale)}, {at:%H:%M} UTC"

    def duration(self, span: timedelta) -> str:
        return dates.format_timedelta(span, threshold=1.5, locale=self.locale)

    def list(self, items: Iterable[str]) -> str:
        return lists.format_list([*items], locale=self.locale)


@cache
def words(language: str) -> Words:
    return Words(language)


@lru_cache(1024)  # One request's amount is written in its form, its receipt, its card and its outcome.
def _money(amount: str, currency: str, locale: Locale) -> str:
    pattern = copy(locale.currency_formats["standard"])
    pattern.frac_prec = (written_digits(Decimal(amount), currency),) * 2
    return numbers.format_currency(Decimal(amount), currency, pattern, locale, currency_digits=False)

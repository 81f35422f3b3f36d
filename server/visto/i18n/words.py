"""One language's sentences and formats."""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from math import ceil
from typing import Literal

from babel import Locale, dates, lists, numbers, units

from visto.i18n.catalogs import translations
from visto.i18n.currencies import written_digits

Text = str | dict[str, str]
"""Text from the configuration: one string for everyone, or one for each language."""

_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


def N_(sentence: str) -> str:
    """Mark a sentence for the catalogs where it is written; `Words.gettext` translates it later."""
    return sentence


class Words:
    def __init__(self, language: str, zone: tzinfo = UTC) -> None:
        self.language = language
        self.zone = zone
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
        local = at.astimezone(self.zone)
        zone = f"{local:%Z}"  # "CET", or "+04" where there is no abbreviation.
        day = dates.format_date(local, locale=self.locale)
        return f"{day}, {local:%H:%M} {zone if zone.isalpha() else f'UTC{zone}'}"

    def duration(self, span: timedelta) -> str:
        """Rounded to one unit."""
        return dates.format_timedelta(span, threshold=1.5, locale=self.locale)

    def duration_at_most(self, span: timedelta) -> str:
        """In one or two units, such as "2 hr 29 min", and rounded up."""
        seconds = span.total_seconds()
        (large, large_seconds), (small, small_seconds) = next(
            pair for pair in pairwise(_UNITS.items()) if seconds >= pair[0][1] or pair[1][1] == 1
        )
        whole, rest = divmod(ceil(seconds / small_seconds), large_seconds // small_seconds)
        parts = {unit: count for unit, count in ((large, whole), (small, rest)) if count} or {small: 0}
        length: Literal["short", "long"] = "short" if len(parts) > 1 else "long"
        written = [
            units.format_unit(count, f"duration-{unit}", length, locale=self.locale)
            for unit, count in parts.items()
        ]
        return " ".join(written)

    def list(self, items: Iterable[str]) -> str:
        return lists.format_list([*items], locale=self.locale)


@cache
def words(language: str, zone: tzinfo = UTC) -> Words:
    return Words(language, zone)


@lru_cache(1024)  # One request's amount is written in its form, its receipt, its card and its outcome.
def _money(amount: str, currency: str, locale: Locale) -> str:
    pattern = copy(locale.currency_formats["standard"])
    pattern.frac_prec = (written_digits(Decimal(amount), currency),) * 2
    return numbers.format_currency(Decimal(amount), currency, pattern, locale, currency_digits=False)

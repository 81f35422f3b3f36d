"""Dates as people write them in a sentence."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache

from babel import Locale

from visto.i18n import languages
from visto.i18n.spelling import fold


@dataclass(frozen=True)
class DateMention:
    start: int
    end: int
    day: date | None
    """None for 03/04/2026, if the year is missing or short, or if there is no such day."""


_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[.º°])?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})"
_YEAR = r"(?:\.?,?\s(?:del?\s)?(?P<year>(?:19|20)\d\d))?"
_SPELLINGS = [
    re.compile(rf"(?<![\w./-]){spelling}(?![\w/-]|[.,]\d)", re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)(?:T[\d:.+-]+Z?)?",
        r"(?P<day>\d\d?)(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<year>\d{4}|\d\d)",
        rf"{_DAY}\s(?:de\s|of\s)?{_MONTH}{_YEAR}",
        rf"{_MONTH}\.?\s{_DAY}{_YEAR}",
    )
]


def dates_in(text: str) -> list[DateMention]:
    found: list[DateMention] = []
    taken: set[int] = set()
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            is_new = taken.isdisjoint(range(*match.span()))
            if is_new and (months := _months(match["month"], abbreviated=bool(match["year"]))):
                found.append(DateMention(*match.span(), _day(match, months)))
                taken.update(range(*match.span()))
    return sorted(found, key=lambda mention: mention.start)


def _day(match: re.Match[str], months: set[int]) -> date | None:
    if len(match["year"] or "") < 4:
        return None
    orders = {(month, int(match["day"])) for month in months}
    # Only Americans put the month first, and they do not write dates with dots.
    if match["month"].isdecimal() and match.start("day") < match.start("month") and match["by"] != ".":
        orders |= {(day, month) for month, day in orders}
    readings = []
    for month, day in sorted(orders):
        with suppress(ValueError):
            readings.append(date(int(match["year"]), month, day))
    return readings[0] if len(readings) == 1 else None


def _months(written: str, *, abbreviated: bool) -> set[int]:
    """Without a year, "2 set" and "3 mar" are more likely to be words than months."""
    if written.isdecimal():
        return {int(written)}
    widths = ("wide", "abbreviated") if abbreviated else ("wide",)
    folded = fold(written)
    return {number for width in widths for name, number in _month_names(width) if name == folded}


@cache
def _month_names(width: str) -> frozenset[tuple[str, int]]:
    return frozenset(
        (fold(name).rstrip("."), number)
        for language in {"en", *languages()}
        for number, name in Locale.parse(language, sep="-").months["format"][width].items()
    )

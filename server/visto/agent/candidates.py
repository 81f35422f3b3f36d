"""Finds the values that a message may hold for one field."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

from babel import Locale

from visto.actions.choices import spellings
from visto.actions.refusals import Unfit
from visto.actions.validation import normalise
from visto.agent import surroundings
from visto.config import Param
from visto.i18n import languages
from visto.i18n.amounts import Mention, amounts_in
from visto.i18n.spelling import fold
from visto.protocol import Json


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


class Field(NamedTuple):
    param: Param
    """For a list, that of its items."""
    names: frozenset[str]
    """What visitors call it."""


class Candidate(NamedTuple):
    start: int
    end: int
    value: Json
    """None if it is ambiguous, or may be part of something longer."""


_EMAIL = re.compile(r"(?<![\w.+%-])[\w.+%-]{1,64}(?:'[\w.+%-]{1,64})?@[\w-]+(?:\.[\w-]+)+")
_TOKEN = re.compile(r"#?[^\Wº]+(?:(?:[-/@]|(?<=\d)\.|\.(?!\d)|(?<=\d)[,:'](?=\d{1,3}\b))\w+)*")
_ID = re.compile(r"(?=.*\d{3}|(?=.*\d)(?=.*[A-Z]).{5})[A-Za-z0-9]+(?:[-_/][A-Za-z0-9]+)*")
_LONGEST_ID = 200
_DISTINCT = 5  # A token of this length is neither a year nor an everyday count.
_SUFFIX = re.compile(r" (?!I\b)[A-Z]{1,2}\b")
# The dot of a German date, as in "12.03.", or a unit.
_NO_MONEY = re.compile(
    r"(?<=\.(?:0[1-9]|1[0-2]))\.|\s?(?:[kcm]?[glm]|lbs?|oz|h|uhr|[ap]m)\b(?!['’])", re.IGNORECASE
)
_AND = re.compile(r",? ?(?:(?:and|y|und|et|e|&) )?", re.IGNORECASE)


def emails(field: Field, text: str) -> Iterator[Candidate]:
    for match in _EMAIL.finditer(text):
        yield Candidate(*match.span(), _fitting(field.param, match[0]))


def dates(field: Field, text: str) -> Iterator[Candidate]:
    for found in dates_in(text):
        is_whole = found.day and not surroundings.is_one_of_several(text, found.start, len(text))
        yield Candidate(found.start, found.end, str(found.day) if is_whole else None)


def choices(field: Field, text: str) -> Iterator[Candidate]:
    folded = "".join(fold(character)[:1] or " " for character in text)
    taken: set[int] = set()
    values = {
        one: value
        for value, label in field.param.choice_labels.items()
        for one in spellings(value, label)
        # A shop's short id is not what a visitor means by "2".
        if one and not (field.param.choices_from and len(one) < 4 and one.isdigit())
    }
    for choice in sorted(values, key=len, reverse=True):
        # The size "M" must be typed as it is listed, or every "5 m" would be one.
        is_exact = len(choice) < 3
        letters = choice if is_exact else "".join(fold(character)[:1] for character in choice)
        pattern = "[ _-]".join(map(re.escape, re.split("[ _-]", letters)))
        for match in re.finditer(
            rf"(?<![\w'’])(?<!\d[.,]){pattern}(?![\w'’]|[.,]\d)", text if is_exact else folded
        ):
            if taken.isdisjoint(span := range(*match.span())):
                taken.update(span)
                is_part = choice.isdigit() and surroundings.touches_digits(text, *match.span())
                yield Candidate(*match.span(), None if is_part else values[choice])


def references(field: Field, text: str) -> Iterator[Candidate]:
    """Find order numbers and the like. An unmarked one is never taken, but makes a marked one doubtful."""
    marked: list[Candidate] = []
    others: list[Candidate] = []
    for match in _TOKEN.finditer(text):
        if len(match[0]) > _LONGEST_ID or (value := _reference(field.param, match[0])) is None:
            continue
        found, last = Candidate(*match.span(), value), marked[-1] if marked else None
        is_listed = last and _length(last) == _length(found) and _AND.fullmatch(text, last.end, found.start)
        (marked if is_listed or _is_marked(field, text, found) else others).append(found)
    for found in marked:
        is_part = surroundings.touches_digits(text, found.start, found.end) or (
            not field.param.pattern and _SUFFIX.match(text, found.end)
        )
        yield found._replace(value=None) if is_part else found
    values, lengths = {found.value for found in marked}, {*map(_length, marked)}
    for found in others:
        if found.value not in values and _length(found) in lengths and not str(found.value).isalpha():
            yield found._replace(value=None)


def _length(found: Candidate) -> int:
    return len(str(found.value))


def _reference(param: Param, token: str) -> Json:
    bare = token.lstrip("#")
    if not param.pattern:
        return _fitting(param, bare) if _ID.fullmatch(bare) or (token != bare and bare.isdigit()) else None
    # A loose pattern fits any word, so a token must also look unlike one.
    stands_out = re.search(r"\d", bare) or (len(bare) > 1 and bare.isupper())
    return _fitting(param, bare, token, bare.upper(), f"#{bare}") if stands_out else None


def _is_marked(field: Field, text: str, found: Candidate) -> bool:
    token, param = text[found.start : found.end], field.param
    if token.isalpha() and text[max(0, found.start - 20) : found.end].isupper():
        return False  # Among other capitals, it does not stand out.
    is_distinct = len(token) >= _DISTINCT
    if surroundings.is_named(text, found.start, field.names, is_distinct=is_distinct):
        return True
    if token.isalpha() or surroundings.is_another_records(text, found.start, field.names):
        return False
    if surroundings.opens_the_message(text, found.start, found.end) or (token[0] == "#" and is_distinct):
        return True
    is_asked_about = is_distinct and surroundings.is_asked_about(text, found.start, found.end)
    if not param.pattern:  # "Return RTX4090" names a product, and "refund 15000" an amount.
        return is_asked_about and token.isdigit() and not surroundings.is_called_money(text, found.start)
    # A pattern that demands both letters and digits, as in "SUB-12", is a mark of its own.
    halves = re.sub(r"\D", "", token), re.sub(r"[\W\d_]", "", token)
    return is_asked_about or (all(halves) and _fitting(param, *halves, *map(str.upper, halves)) is None)


def amounts(field: Field, text: str) -> Iterator[Candidate]:
    """Find the amounts that have a currency."""
    for found in amounts_in(text, field.param.code):
        if found.marked or found.foreign:
            written = text[found.start : found.end]
            is_doubtful = (
                surroundings.is_one_of_several(text, found.start, found.end)
                or (
                    re.match(r"\d{1,3} ?[^\d.,' ]", written)
                    and surroundings.may_continue_a_number(text, found.start)
                )
                # "Order 123 450 €" is one number or two.
                or (
                    re.match(r"\d+ \d", written)
                    and surroundings.is_named(text, found.start, field.names, is_distinct=False)
                )
            )
            if field.param.currency_path and not is_doubtful:
                yield Candidate(found.start, found.end, _in_any_currency(field.param, written))
            else:
                yield Candidate(found.start, found.end, None) if is_doubtful else _money(field.param, found)


def bare_amounts(field: Field, text: str) -> Iterator[Candidate]:
    """Find the amounts without a currency: "refund 12.50", or a message that is only "12,50"."""
    whole = len(text.strip())
    for found in amounts_in(text, field.param.code):
        start, end = found.start, found.end
        has_cents = re.search(r"[.,']\d\d$", text[start:end]) and not _NO_MONEY.match(text, end)
        if has_cents and (end - start == whole or surroundings.is_called_money(text, start, field.names)):
            is_part = surroundings.touches_digits(text, start, end) or surroundings.is_one_of_several(
                text, start, end
            )
            yield Candidate(start, end, None) if is_part else _money(field.param, found)


def _in_any_currency(param: Param, written: str) -> Json:
    with suppress(Unfit):
        return normalise(param, written, typed=True)
    return None


def _money(param: Param, found: Mention) -> Candidate:
    # One above the maximum is kept, so that the form can say what the maximum is.
    return Candidate(found.start, found.end, _fitting(param.model_copy(update={"max": None}), found.value))


def numbers(field: Field, text: str) -> Iterator[Candidate]:
    whole = len(text.strip())
    for found in amounts_in(text, None):
        start, end = found.start, found.end
        is_named = surroundings.is_named(text, start, field.names, is_distinct=True)
        if is_named or end - start == whole or surroundings.counts(text, end, field.names):
            is_part = surroundings.touches_digits(text, start, end) or surroundings.is_one_of_several(
                text, start, end
            )
            yield Candidate(start, end, None if is_part else _fitting(field.param, found.value))


def _fitting(param: Param, *readings: Json) -> Json:
    for spelling in readings:
        with suppress(Unfit):
            return normalise(param, spelling, typed=False)
    return None

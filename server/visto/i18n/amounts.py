"""Amounts as people type them. The reader's language decides nothing: people mix conventions."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from visto.i18n import currencies


class NotAnAmount(ValueError):
    pass


class AmbiguousAmount(ValueError):
    """Such as 1.234, which is over a thousand in Madrid and a little over one in London."""


class WrongCurrency(ValueError):
    pass


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    value: Decimal | None
    """None if it can be read in two ways, or is in another currency."""
    marked: bool
    """It has the currency's sign or word."""
    foreign: bool = False
    """It has another currency's."""


_LONGEST = 64
# One character for one, so that positions in the text stay true.
_PLAIN = str.maketrans(
    dict.fromkeys("\t\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))), " ")
    | dict.fromkeys("’‘´`ʼ", "'")
    | dict.fromkeys("−–—‐‑", "-")
    | {"，": ",", "．": ".", "￥": "¥"}
)
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_LABEL = rf"(?:[A-Za-z]{{0,3}}[{currencies.SIGNS}](?: ?(?:US|CA|AU|MX|GB)\b)?|[^\W\d_]{{1,20}})"
_FIELD = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<before>{_LABEL})(?:(?<=[Ff]r)\.|\.(?= ))? ?(?P<late_sign>-?))?"
    rf"(?P<digits>(?:(?<!\w)[.,])?\d(?:[\d.,' ]*\d)?(?:[.,]-{{0,2}})?)"
    rf"(?: ?(?P<after>{_LABEL})\.?(?: ?(?P<cents>\d\d))?)?"
)
_GROUPED = re.compile(
    r"(?P<whole>(?!0)\d{1,3}(?P<by>[.,' ])\d{3}(?:(?P=by)\d{3})*)(?:(?!(?P=by))[.,](?P<part>\d*))?"
)
_UNGROUPED = re.compile(r"(?P<whole>\d*)(?:(?:[.,]|'(?=\d\d?$))(?P<part>\d*))?")
_TWO_WAYS = re.compile(r"(?!0)\d{1,3}[.,]\d{3}")

_NUMBER = re.compile(
    r"(?:(?<![\w.,])[.,])?(?:\d{1,3}(?: \d{3}(?!\d))+|\d+)(?:[.,']\d+)*(?:[.,]-{1,2}(?!\d))?"
)
_BEFORE = re.compile(rf"(?<!\w)(?P<label>{_LABEL})(?:(?<=Fr)\.)? ?-?$")
_AFTER = re.compile(rf" ?(?P<label>{_LABEL})(?P<cents>\d\d(?![.,]?\d))?")
_JOINED_BEFORE = re.compile(r"(?:[\w#@/]|\w-|\d:)$")
_JOINED_AFTER = re.compile(r"[\w@]| ?%|-\w|[/:]\d")
_MINUS = re.compile(r"(?<!\S)-$")
# "12 euros 50", "12 con 50 euros", "12 euros fifty", "2 mil": the digits alone are not what was meant.
_AND = r"(?:and|con|y|und|et|e)"
_SPELLED_CENTS = (
    r"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|a half|veint|treinta"
    r"|(?:cuar|cincu|ses|set|och|nov)enta|medio"
    r"|\w+(?:zig|ßig)\b|vingt|trente|(?:quar|cinqu|soix)ante|quatre-|demi\b|venti|trenta"
    r"|(?:quar|cinqu|sess|sett|ott|nov)anta|mezzo)"
)
_GOES_ON = re.compile(
    rf"\s+(?:\d|{_AND} \d\d?(?![.,]?\w)|(?:{_AND} )?{_SPELLED_CENTS})|[.,] ?\d\d(?![.,]?\w| \w)",
    re.IGNORECASE,
)
_BEGAN_EARLIER = re.compile(
    rf"(?:\d\s+|(?<![\w.,#-])\d{{1,4}}(?: ?[.,] ?| {_AND} )|\b(?:con|coma|komma|virgule|virgola|point) "
    rf"|(?:hundred|hundert|cien|cientos?|\bcento?) (?:{_AND} )?)$",
    re.IGNORECASE,
)
_SCALED = re.compile(
    r" ?(?:c[eé]nt(?:s|imos?|avos?|imes?|esim[oi])?|cts?|pence|k|mil|mille|mila|mill?i?[oó]n\w*|mio"
    r"|hundred|thousand|tausend)\b",
    re.IGNORECASE,
)


def reads_two_ways(digits: str) -> bool:
    return bool(_TWO_WAYS.fullmatch(digits))


def read_amount(text: str, currency: str | None = None, written: str | None = None) -> Decimal:
    """The exact value of a form field. Without a currency it must be a bare number, or name `written`."""
    if len(text) > 4 * _LONGEST:
        raise NotAnAmount(text[:_LONGEST])
    plain = " ".join(_INVISIBLE.sub("", text).translate(_PLAIN).split())
    field = _FIELD.fullmatch(plain) if len(plain) <= _LONGEST else None
    if not field or (field["sign"] and field["late_sign"]):
        raise NotAnAmount(text)
    for label in filter(None, (field["before"], field["after"])):
        if label != written and not currencies.names(currency, label):
            raise WrongCurrency(text) if currency and currencies.names_any(label) else NotAnAmount(text)
    value = _value(field["digits"], field["cents"])
    return value.copy_negate() if value and "-" in (field["sign"], field["late_sign"]) else value


def currency_written(text: str) -> str | None:
    """The sign or the word that a form field has beside its number."""
    plain = " ".join(_INVISIBLE.sub("", text[: 4 * _LONGEST]).translate(_PLAIN).split())
    field = _FIELD.fullmatch(plain) if len(plain) <= _LONGEST else None
    return field and (field["before"] or field["after"])


def amounts_in(text: str, currency: str | None) -> list[Mention]:
    """Every number that could be an amount; not those inside a date, a time, a code or an address."""
    text = text.translate(_PLAIN)
    mentions: list[Mention] = []
    for number in _NUMBER.finditer(text):
        taken = mentions[-1].end if mentions else 0
        if number.start() >= taken and len(number[0]) <= _LONGEST:
            with suppress(NotAnAmount):
                mentions.append(_mention(text, number, currency, taken))
    return mentions


def _mention(text: str, number: re.Match[str], currency: str | None, taken: int) -> Mention:
    start, end = number.span()
    nearby = max(taken, start - 24)
    before = _if_currency(_BEFORE.search(text, nearby, start), currency)
    after = _if_currency(_AFTER.match(text, end), currency)
    if after and not before and _leads_another(text, after):
        after = None
    start, end = before.start() if before else start, after.end() if after else end
    if (not before and _JOINED_BEFORE.search(text, nearby, start)) or _JOINED_AFTER.match(text, end):
        raise NotAnAmount(number[0])

    labels = [side["label"] for side in (before, after) if side]
    foreign = not all(currencies.names(currency, label) for label in labels)
    marked = bool(labels) and not foreign
    partial = _SCALED.match(text, end) or (
        labels
        and number[0].replace(" ", "").isdigit()
        and not (after and after["cents"])
        and (
            _GOES_ON.match(text, end, end + 40)
            or (not before and _BEGAN_EARLIER.search(text, max(0, start - 24), start))
        )
    )
    try:
        value = _value(number[0], after["cents"] if after else None)
    except AmbiguousAmount:
        return Mention(start, end, None, marked, foreign)
    if _MINUS.search(text, nearby, start) or (before and before[0].endswith("-")):
        value = value.copy_negate()
    return Mention(start, end, None if foreign or partial else value, marked, foreign)


def _if_currency(side: re.Match[str] | None, currency: str | None) -> re.Match[str] | None:
    is_currency = side and (currencies.names(currency, side["label"]) or currencies.names_any(side["label"]))
    return side if is_currency else None


def _leads_another(text: str, label: re.Match[str]) -> bool:
    """In "48213 €12" and "48213 EUR 12.50", the currency belongs to the number that follows it."""
    follows = re.compile(r"\d| \d+[.,]\d\d(?![.,]?\d)(?! ?" + re.escape(label["label"]) + ")")
    return label[0].startswith(" ") and bool(follows.match(text, label.end("label")))


def _value(digits: str, cents: str | None) -> Decimal:
    if reads_two_ways(digits) and not cents:
        raise AmbiguousAmount(digits)
    digits = digits.rstrip("-")
    number = _GROUPED.fullmatch(digits) or _UNGROUPED.fullmatch(digits)
    if not number or (cents and number["part"] is not None):
        raise NotAnAmount(digits)
    whole, part = re.sub(r"\D", "", number["whole"]) or "0", cents or number["part"]
    return Decimal(f"{whole}.{part}" if part else whole)

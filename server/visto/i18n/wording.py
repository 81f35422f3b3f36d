"""Finds a catalog's phrases in a message, whatever its case, accents, punctuation and doubled letters."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from visto.i18n.spelling import folded_words
from visto.i18n.words import words

BREAK = "|"
"""Stands for punctuation in plain text. No phrase reaches across it."""

_TOKEN = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+(?:(?<=\d)[.,]\d+)?|[.,;:!?¿¡\n()…]+|\s[-–—]\s|[€$£]")
_UMLAUT, _DOUBLED = re.compile(r"(?<=[aou])e"), re.compile(r"([^\W\d])\1+")
_SLIPS_FROM = 6
_NOTHING = "(?!)"
_CURRENCY = "eur"
"""Stands for a currency's sign."""


@lru_cache(4096)
def plain_word(word: str) -> str:
    """So that "kuendigen", "Kündigen" and "küündigen" are one word."""
    return _DOUBLED.sub(r"\1", _UMLAUT.sub("", "".join(folded_words(word))))


def tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """Each plain word, or BREAK, with where it starts and ends."""
    for token in _TOKEN.finditer(text):
        yield _CURRENCY if token[0] in "€$£" else plain_word(token[0]) or BREAK, *token.span()


def plain(text: str) -> str:
    return " ".join(word for word, _, _ in tokens(text))


@cache
def any_of(listed: str | tuple[str, ...], languages: str | tuple[str, ...]) -> re.Pattern[str]:
    """Matches the phrases of these lists in plain text, the longest first.

    In a list, `*` stands for any ending, `…` for up to five words, and `X` is left for the caller to fill.
    """
    lists, spoken = ((one,) if isinstance(one, str) else one for one in (listed, languages))
    texts = (words(language).gettext(one) for language in spoken for one in lists)
    return matching(phrase for text in texts for phrase in text.split(","))


def matching(phrases: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted({phrase.strip() for phrase in phrases}, key=lambda one: (-len(one), one))
    return re.compile(rf"\b(?:{'|'.join(filter(None, map(_expression, longest_first))) or _NOTHING})\b")


def _expression(phrase: str) -> str:
    parts = [_part(one) for one in re.findall(r"(?:[^\W_][\u0300-\u036f]*)+\*?|…", phrase)]
    return " ".join(parts).replace(" … ", r" (?:\w+ ){0,5}")


def _part(written: str) -> str:
    if written in ("…", "X"):
        return written
    word = plain_word(written)
    if not written.endswith("*"):
        return word
    spellings = [word]
    if len(word) >= _SLIPS_FROM:  # Two letters swapped, or one from the middle left out.
        spellings += [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)]
        spellings += [word[:at] + word[at + 1 :] for at in range(2, len(word) - 1)]
        spellings += [word.replace("v", "b")]  # They sound the same in Spanish.
    return rf"(?:{'|'.join(dict.fromkeys(spellings))})\w*"

"""Spellings of a text: without case, accents and invisible marks, or as a label."""

import re
import unicodedata
from typing import Literal

_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"@|://|^www\.|\w\.\w{2,}/", re.IGNORECASE)
# Combining marks are neither letters nor spaces, but for two half-width Japanese ones.
_AFTER_MANY_MARKS = re.compile(r"((?:[^\w\s]|[\uff9e\uff9f]){64})")


def normalized(form: Literal["NFC", "NFKD"], text: str) -> str:
    """In pieces, since Python takes quadratic time to sort a run of combining marks."""
    return "".join(unicodedata.normalize(form, piece) for piece in _AFTER_MANY_MARKS.split(text))


def fold(text: str) -> str:
    return _MARKS.sub("", normalized("NFKD", text)).casefold()


def folded_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def as_label(name: str) -> str:
    """For what has no label of its own: "order_id" reads "Order id"."""
    return name.replace("_", " ").capitalize()


def without_addresses(text: str) -> str:
    """The text less its email addresses and links."""
    return " ".join(token for token in text.split() if not _ADDRESS.search(token))

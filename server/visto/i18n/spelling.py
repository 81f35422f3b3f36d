"""Spellings that count as equal: without case, accents and invisible marks."""

import re
import unicodedata
from typing import Any, Literal

_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"@|://|^www\.|\w\.\w{2,}/", re.IGNORECASE)
# Combining marks are neither letters nor spaces, but for two half-width Japanese ones.
_AFTER_MANY_MARKS = re.compile(r"((?:[^\w\s]|[\uff9e\uff9f]){64})")

_EMAIL = re.compile(r"[^\s@,;:<>()\[\]\\\"]{1,64}@(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}")


def normalized(form: Literal["NFC", "NFKD"], text: str) -> str:
    """In pieces, since Python takes quadratic time to sort a run of combining marks."""
    return "".join(unicodedata.normalize(form, piece) for piece in _AFTER_MANY_MARKS.split(text))


def fold(text: str) -> str:
    return text.lower() if text.isascii() else _MARKS.sub("", normalized("NFKD", text)).casefold()


def folded_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def as_label(name: str) -> str:
    """For what has no label of its own: "order_id" reads "Order id"."""
    return name.replace("_", " ").capitalize()


def without_addresses(text: str) -> str:
    """The text less its email addresses and links."""
    return " ".join(token for token in text.split() if not _ADDRESS.search(token))


def is_email(value: object) -> bool:
    return isinstance(value, str) and bool(_EMAIL.fullmatch(value))


def comparable(data: Any) -> Any:
    """JSON data with every address in it in lower case."""
    if isinstance(data, list):
        return [comparable(item) for item in data]
    if isinstance(data, dict):
        return {name: comparable(item) for name, item in data.items()}
    return without_case(data) if is_email(data) else data


def without_case(text: str) -> str:
    """Lowers only letters that pair with their capital, so that no two mailboxes become one.

    `casefold` turns "ß" into "ss", and `lower` turns the Kelvin sign into "k".
    """
    if text.isascii():
        return text.lower()
    return "".join(letter.lower() if letter.lower().upper() == letter else letter for letter in text)

"""Email addresses, which are equal whatever their case."""

import re
from typing import Any

_ADDRESS = re.compile(r"[^\s@,;:<>()\[\]\\\"]{1,64}@(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}")


def is_email(value: object) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.fullmatch(value))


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

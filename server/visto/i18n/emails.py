"""Email addresses, which are equal whatever their case."""

import re

_ADDRESS = re.compile(r"[^\s@,;:<>()\[\]\\\"]{1,64}@(?:[\w-]{1,63}\.){1,8}[\w-]{2,63}")


def is_email(value: object) -> bool:
    return isinstance(value, str) and bool(_ADDRESS.fullmatch(value))


def without_case(text: str) -> str:
    """Lowers only letters that pair with their capital, so that no two mailboxes become one.

    `casefold` turns "ß" into "ss", and `lower` turns the Kelvin sign into "k".
    """
    if text.isascii():
        return text.lower()
    return "".join(letter.lower() if letter.lower().upper() == letter else letter for letter in text)

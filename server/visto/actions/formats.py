"""Says in words what a param's `pattern` expects."""

import re

from visto.i18n import Words

_DIGITS = re.compile(r"\^?(?:\\d|\[0-9\])\{(\d+)(?:,(\d+))?\}\$?")
_ITEM = re.compile(r"(\[\^?\]?(?:\\.|[^\]])*\]|\\.|[^\\\[^$])(?:\{(\d{1,2})(?:,\d*)?\}|([+*?]))?")
_GROUP = re.compile(r"(?<!\\)\((?:\?:)?([^()|]*)[^()]*\)(\?)?")


def expected_format(pattern: str, words: Words) -> str:
    if (digits := _DIGITS.fullmatch(pattern)) and digits[2]:
        return words.gettext("Enter {least} to {most} digits.", least=digits[1], most=digits[2])
    if digits:
        return words.gettext("Enter {count} digits.", count=digits[1])
    if re.fullmatch(pattern, example := _example(pattern)):
        return words.gettext("This should look like {example}.", example=example)
    return words.gettext("This is not in the expected format.")


def _example(pattern: str) -> str:
    """A guess at a value that fits, which the caller checks."""
    flat = _GROUP.sub(lambda group: "" if group[2] else group[1], pattern).split("|")[0]
    example = ""
    for item in _ITEM.finditer(flat):
        one, count = item[1], int(item[2] or {"+": 4, "*": 0, "?": 0}.get(item[3], 1))
        is_class = len(one) > 2 or one in (r"\d", r"\w", ".")
        fitting = [letter for letter in "123456789ABCDEFGHabcdefgh" if is_class and re.fullmatch(one, letter)]
        example += "".join((fitting or [one.strip("[]\\")[:1] or one[-1]]) * count)[:count]
    return example

"""Divides a text into sentences, which keep the space after them."""

import re
from collections.abc import Iterator

# A full stop ends no sentence after a day's or an item's number, or a short form such as "no." or "z. B.".
END = re.compile(
    r"(?:(?<!\b\w)(?<!\b\d\d)(?<!\b[Nn]o)(?<![Nn]r)(?<!\b[Nn]úm)(?<!\bca)(?<!\bMr)\.|[!?…])"
    r"[*_\"'”»)]{0,4}[ \t]+(?=\S)"
    r"|(?<=[.,]\d\d)\.[*_]{0,4}[ \t]+(?=\S)|(?<=\n)(?=[^\n])"
)


def sentences(text: str) -> Iterator[str]:
    start = 0
    for end in END.finditer(text):
        if end.end() > start:
            yield text[start : (start := end.end())]
    if text[start:]:
        yield text[start:]

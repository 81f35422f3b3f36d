"""A message's HTML as plain text. Only for what `markup` has made, where every "<" begins a tag."""

import re
from html import unescape

_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_NUMBERED = re.compile(r'<ol(?: start="(\d+)")?>((?:(?!<[ou]l).)*?)</ol>', re.DOTALL)
_ITEM = re.compile(r"<li>\s*(?:<p>)?")
_NEXT_CELL = re.compile(r"</t[hd]>\s*<t[hd]>")
_BREAK = re.compile(r"<br ?/?>\n?")
_TAG = re.compile(r"<[^>]*>")


def lines_of(html: str, *, with_addresses: bool = False) -> list[str]:
    html = _LINK.sub(_with_address, html) if with_addresses else html
    html = _ITEM.sub("• ", _NUMBERED.sub(_with_numbers, html))
    text = unescape(_TAG.sub("", _BREAK.sub("\n", _NEXT_CELL.sub(" · ", html))))
    return [line.strip() for line in text.splitlines() if line.strip()]


def _with_address(link: re.Match[str]) -> str:
    address, label = link[1].removeprefix("mailto:").removeprefix("tel:"), link[2]
    return label if label == address else f"{label} ({address})"


def _with_numbers(items: re.Match[str]) -> str:
    texts = _ITEM.split(items[2])[1:]
    return "".join(f"{number}. {text}" for number, text in enumerate(texts, int(items[1] or 1)))

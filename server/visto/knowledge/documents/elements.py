"""What an HTML element is to a reader."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from visto.knowledge.documents.inline import address, one_line

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
INLINE = {
    "a", "abbr", "b", "bdi", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins", "kbd",
    "label", "mark", "nobr", "picture", "q", "s", "samp", "small", "span", "strike", "strong", "sub",
    "sup", "time", "tt", "u", "var", "wbr",
}  # fmt: skip
_UNSEEN = {
    "audio", "button", "canvas", "dialog", "head", "iframe", "input", "noscript", "object", "script",
    "select", "style", "svg", "template", "textarea", "title", "video",
}  # fmt: skip
_HIDDEN_CLASS = re.compile(
    r"sr-only|visually-?hidden|screen-reader|headerlink|hash-link|header-anchor|material-(?:icons|symbols)",
    re.I,
)
_FOLD_CLASS = re.compile(
    r"(?:accordion|faq|toggle|collaps|spoiler)\S{0,30}?[-_]"
    r"(?:title|header|heading|head|trigger|button|btn|toggle|label|q)(?!\S)"
    r"|(?<![a-z])question(?!\S)|elementor-tab-title",
    re.I,
)
_SIGNS = " +−–-¶#›»▸▾▼▶►⌄🔗"
_LONGEST_TITLE = 300


def is_unseen(element: HtmlElement) -> bool:
    """`hidden` alone does not count, since the closed panels of an accordion have it."""
    if element.tag in _UNSEEN or _HIDDEN_CLASS.search(element.get("class", "")):
        return True
    if element.get("aria-hidden") == "true" and element.tag in ("i", "span"):
        return True
    is_jump = element.tag == "a" and element.get("href", "").startswith("#")
    return is_jump and (element.get("href", "").lower() in ("#top", "#toc") or "top" in element.classes)


def is_fold(element: HtmlElement) -> bool:
    if element.tag in ("summary", "dt"):
        return True
    if not element.attrib or element.tag == "h1":
        return False
    is_named = _FOLD_CLASS.search(element.get("class", "")) or (
        element.tag == "button" and "accordion" in element.classes
    )
    opens = element.get("aria-expanded") and (
        element.tag in ("button", "a") or element.get("role") == "button"
    )
    collapses = "collapse" in (element.get("data-toggle"), element.get("data-bs-toggle"))
    return bool(is_named or opens or collapses) and _is_one_title(element)


def _is_one_title(element: HtmlElement) -> bool:
    """The class "question" may also be on what holds the question and its answer."""
    text = one_line(element.text_content())
    if len(text) > _LONGEST_TITLE:
        return False
    parts = [
        child for child in element.iter("p", "div", *HEADINGS) if (child.text or "").strip(_SIGNS + "\n\t")
    ]
    return len(parts) < 2 and not re.search(r"\?.{12,}[.!]$", text)


def title_of(element: HtmlElement) -> str:
    return one_line("".join(_seen_text(element))).rstrip(_SIGNS).lstrip("+›»▸▾▼▶►¶ ")


def _seen_text(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag == "button" or not is_unseen(child):
            gap = "" if child.tag in INLINE else " "
            yield from (gap, *_seen_text(child), gap)
        yield child.tail or ""


def anchor_of(heading: HtmlElement) -> str | None:
    for inner in heading.iter():
        if anchor := inner.get("id") or (inner.get("name") if inner.tag == "a" else None):
            return anchor
    parent = heading.getparent()
    is_first = parent is not None and heading.getprevious() is None and heading.tag != "h1"
    return parent.get("id") if parent is not None and is_first and parent.tag != "main" else None


def is_layout(element: HtmlElement) -> bool:
    """A list or a table that arranges sections, rather than being part of one."""
    return element.get("role") == "presentation" or any(
        inner.tag in HEADINGS or inner.tag == "table" or is_fold(inner) for inner in element.iterdescendants()
    )


def is_contents(items: HtmlElement, base: str | None) -> bool:
    """A list of nothing but links to places on the same page, or a menu of other files."""
    links = [link for link in items.iter("a") if link.get("href") and not address(link.get("href", ""), base)]
    jumps = [link for link in items.iter("a") if link.get("href", "").startswith("#")]
    links = links if len(links) > 3 else jumps
    return bool(links) and letters(items) == sum(map(letters, links))


def letters(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))

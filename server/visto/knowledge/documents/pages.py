"""A whole web page: its title, its language, and its content without the menus around it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from urllib.parse import urldefrag

from lxml.html import HtmlElement

from visto.knowledge.documents import elements
from visto.knowledge.documents.blocks import Block, Document, Fault, Kind
from visto.knowledge.documents.html import blocks_in, read_fragment
from visto.knowledge.documents.inline import address, one_line, plain
from visto.knowledge.documents.languages import language_of

_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar"}
_AROUND = re.compile(
    r"(?<![a-z])(?<!has-)(?<!no-)(?<!with-)(?<!tag-)(?<!category-)"
    r"(?:breadcrumbs?|sidebar|sidenav|nav|navbar|navigation|menu|toc|table-of-contents|pagination|pager|footer"
    r"|site-header|masthead|announcement|cookie-?(?:banner|bar|notice|consent)|newsletter-?(?:form|signup)"
    r"|share|sharing|sharedaddy|related|relatives|recent-articles|comments|votes?|feedback|skip"
    r"|(?:article|entry|post)-(?:meta|author|subscribe|more-questions|return-to-top)|byline|edit-this-page"
    r"|last-updated|md-source-file)(?![a-z])",
    re.I,
)
_IDS = {
    "header",
    "footer",
    "sidebar",
    "nav",
    "navigation",
    "menu",
    "comments",
    "breadcrumbs",
    "cookie-banner",
}


def read_page(root: HtmlElement, url: str | None = None) -> Document:
    """This changes `root`."""
    base = base_of(root, url)
    faults: list[Fault] = []
    stated = {
        question: answer for script in root.iter("script") for question, answer in _stated(script, faults)
    }
    title, language = one_line(root.findtext(".//title") or ""), language_of(root.get("lang", ""))
    for unseen in [*root.iter("script", "style", "svg", "template", "noscript")]:
        unseen.drop_tree()
    content = _content(root)
    for element in [*_around(content, elements.letters(content), url, is_inside=content.tag == "main")]:
        element.drop_tree()
    blocks = _with_stated(blocks_in(content, base), stated, base)
    has_title = any(block.kind is Kind.HEADING and block.depth == 1 for block in blocks)
    return Document(blocks, "" if has_title else title, language, faults)


def base_of(root: HtmlElement, url: str | None) -> str | None:
    base = root.find(".//base[@href]")
    return url if base is None else address(base.get("href", ""), url) or url


def _content(root: HtmlElement) -> HtmlElement:
    mains = [*root.iter("main")] or root.findall(".//*[@role='main']")
    return mains[0] if len(mains) == 1 and elements.letters(mains[0]) else root


def _around(parent: HtmlElement, total: int, url: str | None, *, is_inside: bool) -> Iterator[HtmlElement]:
    for element in parent:
        is_around = _seems_around(element, url, is_inside=is_inside) and not _holds_content(element, total)
        if is_around or element.tag == "nav" or element.get("role") in _ROLES:
            yield element
        else:
            inside = is_inside or element.tag in ("article", "section", "details")
            yield from _around(element, total, url, is_inside=inside)


def _seems_around(element: HtmlElement, url: str | None, *, is_inside: bool) -> bool:
    tag = element.tag
    if tag in elements.HEADINGS or tag == "body":
        return False
    if (
        tag == "footer"
        or (tag in ("header", "aside") and not is_inside)
        or (tag == "form" and _is_form(element))
    ):
        return True
    if tag == "aside" and 2 * sum(map(elements.letters, element.iter("a"))) > elements.letters(element):
        return True
    if url and tag in ("article", "li") and _is_teaser(element, url):
        return True
    return bool(_AROUND.search(element.get("class", ""))) or (tag != "section" and element.get("id") in _IDS)


def _is_form(form: HtmlElement) -> bool:
    return next(form.iter("input", "textarea", "select"), None) is not None


def _is_teaser(element: HtmlElement, url: str) -> bool:
    """The title and the first words of another page."""
    heading = next(element.iter(*elements.HEADINGS), None)
    link = None if heading is None else heading.find(".//a[@href]")
    if heading is None or link is None or elements.letters(link) != elements.letters(heading):
        return False
    target = address(link.get("href", ""), url)
    return bool(target) and urldefrag(target or "").url.rstrip("/") != url.rstrip("/")


def _holds_content(element: HtmlElement, total: int) -> bool:
    """Themes also give names such as "sidebar-left" to what holds the whole page."""
    if element.tag in ("footer", "aside"):
        return False
    if element.tag == "header":
        return element.find(".//h1") is not None and element.find(".//a") is None
    if element.tag in ("article", "li") and not _AROUND.search(element.get("class", "")):
        return False
    own = elements.letters(element) - sum(map(elements.letters, element.iter("a")))
    return element.find(".//h1") is not None or 2 * own > total


def _stated(script: HtmlElement, faults: list[Fault]) -> Iterator[tuple[str, str]]:
    """The questions and answers that a page states for search engines, as JSON-LD."""
    if script.get("type") == "application/ld+json" and "acceptedAnswer" in (text := script.text or ""):
        try:
            yield from _questions(json.loads(text, strict=False))
        except (ValueError, RecursionError):
            faults.append(Fault("its JSON-LD is not valid, and is left out."))


def _questions(data: object) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict) and (accepted := data.get("acceptedAnswer")):
        answer = accepted[0] if isinstance(accepted, list) else accepted
        question, text = data.get("name"), answer.get("text") if isinstance(answer, dict) else None
        if isinstance(question, str) and isinstance(text, str):
            yield one_line(unescape(question)), text if "<" in text else unescape(text)
    elif isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _questions(inner)


def _with_stated(blocks: list[Block], stated: dict[str, str], base: str | None) -> list[Block]:
    """What the page shows comes first. A stated answer is used only where a script would have to show it."""
    missing = dict(stated)
    for at, block in enumerate(blocks[:-1] if stated else ()):
        text = plain(block.text[:1000]) if block.is_body else block.text
        if text in stated and blocks[at + 1].is_body:
            missing.pop(text, None)
            kind, depth = (Kind.HEADING, 7) if block.is_body else (block.kind, block.depth)
            blocks[at] = replace(block, kind=kind, text=text, depth=depth, is_marked=True)
    blocks = [
        Block(Kind.END, depth=one.depth) if one.depth and one.text in missing else one for one in blocks
    ]
    for question, answer in missing.items():
        blocks += [Block(Kind.END, depth=2), Block(Kind.HEADING, question, 2, is_marked=True)]
        blocks += read_fragment(answer, base)
    return blocks

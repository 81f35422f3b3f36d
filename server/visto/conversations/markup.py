"""Text to HTML, once, on the server."""

import re
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt


def _renderer(*, linkify: bool) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "linkify": linkify}).disable("image")
    markdown.enable(["strikethrough", "table", "linkify"])
    assert markdown.linkify
    markdown.linkify.set({"fuzzy_link": False})  # "order.id" and "terms.md" are no addresses.
    # A cell's alignment would be an inline style, which a strict CSP refuses.
    markdown.add_render_rule("th_open", lambda *_: "<th>")
    markdown.add_render_rule("td_open", lambda *_: "<td>")
    markdown.validateLink = lambda url: bool(re.match(r"(https?://|mailto:|tel:|/(?![/\\]))", url, re.I))  # type: ignore[method-assign]
    markdown.normalizeLinkText = lambda link: link  # type: ignore[method-assign]  # Decoded, it could pass for another.
    return markdown


_prose, _template = _renderer(linkify=True), _renderer(linkify=False)


@lru_cache(256)  # Written answers are said again and again.
def from_markdown(text: str) -> str:
    html: str = _prose.render(text)
    return html.strip()


def from_template(text: str) -> str:
    """Markdown that holds `literal` values. A bare address stays text, since a value may be part of it."""
    html: str = _template.render(text)
    return html.strip()


def from_plain(text: str) -> str:
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def literal(text: str) -> str:
    """Escape a value so that it stays text inside Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)

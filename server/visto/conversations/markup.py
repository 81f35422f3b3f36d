"""Text to HTML, once, on the server."""

import re
from functools import lru_cache
from html import escape

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.rules_core import linkify

_NO_PART_OF_AN_ADDRESS = re.compile(r"[«»‹›“”„‘’]|:(?!\S)")


class _Addresses(LinkifyIt):  # type: ignore[misc]
    def match(self, text: str) -> object:
        return super().match(_NO_PART_OF_AN_ADDRESS.sub(" ", text))


def _renderer() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
    markdown.enable(["strikethrough", "table"])
    # A cell's alignment would be an inline style, which a strict CSP refuses.
    markdown.add_render_rule("th_open", lambda *_: "<th>")
    markdown.add_render_rule("td_open", lambda *_: "<td>")
    markdown.validateLink = lambda url: bool(re.match(r"(https?://|mailto:|tel:|/(?![/\\]))", url, re.I))  # type: ignore[method-assign]
    markdown.normalizeLinkText = lambda link: link  # type: ignore[method-assign]  # Decoded, it could pass for another.
    return markdown


_prose, _template = _renderer(), _renderer()
_prose.linkify = _Addresses(options={"fuzzy_link": False, "fuzzy_email": False})  # "order.id" is no address.
_prose.options["linkify"] = True
_prose.core.ruler.push("addresses", linkify)  # Last, so that emphasis and escapes are read first.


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

"""Text to HTML, once, on the server."""

import re
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
_markdown.enable(["strikethrough", "table"])
# A cell's alignment would be an inline style, which a strict CSP refuses.
_markdown.add_render_rule("th_open", lambda *_: "<th>")
_markdown.add_render_rule("td_open", lambda *_: "<td>")
_markdown.validateLink = lambda url: bool(re.match(r"(https?://|mailto:|tel:|/(?![/\\]))", url, re.I))  # type: ignore[method-assign]


@lru_cache(256)  # Written answers are said again and again.
def from_markdown(text: str) -> str:
    html: str = _markdown.render(text)
    return html.strip()


def from_plain(text: str) -> str:
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def literal(text: str) -> str:
    """Escape a value so that it stays text inside Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)

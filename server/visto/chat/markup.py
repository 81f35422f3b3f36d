"""Text to HTML, once, on the server."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import escape
from urllib.parse import unquote

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore, linkify
from markdown_it.token import Token

from visto.chat import as_written

_NO_PART_OF_AN_ADDRESS = re.compile(r"[«»‹›“”„‘’]|:(?!\S)")
_BREAK = re.compile(r"<br ?/?>", re.I)
_LIKE_AN_ADDRESS = re.compile(r"\w[.。．․]\w\w|@|://|\d(?:\W{0,2}\d){6}")


class _Addresses(LinkifyIt):  # type: ignore[misc]
    def match(self, text: str) -> object:
        return super().match(_NO_PART_OF_AN_ADDRESS.sub(" ", text))


def _breaks_in_cells(state: StateCore) -> None:
    """A table's cell has no other way to hold two lines."""
    for before, token in zip(state.tokens, state.tokens[1:], strict=False):
        if before.type in ("th_open", "td_open") and token.children:
            token.children = [piece for child in token.children for piece in _lines(child)]


def _lines(token: Token) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    for number, line in enumerate(_BREAK.split(token.content)):
        if number:
            yield Token("hardbreak", "br", 0, level=token.level)
        yield token.copy(content=line)


def _renderer() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")
    markdown.enable(["strikethrough", "table"]).use(as_written.everywhere)
    markdown.core.ruler.after("inline", "breaks_in_cells", _breaks_in_cells)
    # A cell's alignment would be an inline style, which a strict CSP refuses.
    markdown.add_render_rule("th_open", lambda *_: "<th>")
    markdown.add_render_rule("td_open", lambda *_: "<td>")
    markdown.validateLink = lambda url: bool(re.match(r"(https?://|mailto:|tel:|/(?![/\\]))", url, re.I))  # type: ignore[method-assign]
    markdown.normalizeLinkText = lambda link: link  # type: ignore[method-assign]  # Decoded, it could pass for another.
    return markdown


def _with_bare_addresses(markdown: MarkdownIt) -> MarkdownIt:
    markdown.linkify = _Addresses(options={"fuzzy_link": False, "fuzzy_email": False})  # Not "order.id".
    markdown.options["linkify"] = True
    markdown.core.ruler.push("addresses", linkify)  # Last, so that emphasis and escapes are read first.
    return markdown


_template = _renderer()
_file = _with_bare_addresses(_renderer())
_chat = _with_bare_addresses(_renderer()).use(as_written.in_a_chat)


@lru_cache(256)  # Written answers are said again and again.
def from_markdown(text: str) -> str:
    """What was written as Markdown, in a file."""
    html: str = _file.render(text)
    return html.strip()


def from_chat(text: str) -> str:
    """Render what a member typed, which may not be meant as Markdown."""
    html: str = _chat.render(text)
    return html.strip()


def from_model(text: str, may_link: Callable[[str], bool]) -> str:
    tokens = _chat.parse(text)
    for token in tokens:
        token.children = token.children and [*_vetted(iter(token.children), may_link)]
    html: str = _chat.renderer.render(tokens, _chat.options, {})
    return html.strip()


def _vetted(tokens: Iterator[Token], may_link: Callable[[str], bool]) -> Iterator[Token]:
    """A link that is not allowed becomes its label and its address, as text."""
    opened: list[Token] = []
    label: list[Token] = []
    for token in tokens:
        if token.type == "link_open":
            opened.append(token)
        elif not opened:
            yield token
        elif token.type != "link_close":
            label.append(token)
        elif len(opened) > 1:  # Of a link inside a link, only the text is kept.
            opened.pop()
        else:
            yield from _link(opened.pop(), label, token, may_link)
            label = []


def _link(start: Token, label: list[Token], end: Token, may_link: Callable[[str], bool]) -> list[Token]:
    href, shown = str(start.attrs["href"]), "".join(token.content for token in label)
    is_shown = start.info == "auto" or _letters(shown) == _letters(unquote(href))
    address = Token("text", "", 0, content=href)
    before, after = Token("text", "", 0, content=" ("), Token("text", "", 0, content=")")
    if not may_link(href):
        return label if is_shown else [*label, before, address, after]
    if not is_shown and _LIKE_AN_ADDRESS.search(shown):  # It names one address and leads to another.
        return [*label, before, start, address, end, after]
    return [start, *label, end]


def _letters(address: str) -> str:
    return re.sub(r"^(https?://|mailto:|tel:)|[ ()-]|/$", "", address.lower())


def links_in(text: str) -> list[str]:
    """The `href` of each link that the text would show."""
    inline = [child for token in _file.parse(text) for child in token.children or ()]
    code = " ".join(token.content for token in inline if token.type == "code_inline")
    inline += _file.parseInline(code)[0].children or ()
    return [str(token.attrs["href"]) for token in inline if token.type == "link_open"]


def from_template(text: str) -> str:
    """Markdown that holds `literal` values. A bare address stays text, since a value may be part of it."""
    html: str = _template.render(text)
    return html.strip()


def from_plain(text: str) -> str:
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def literal(text: str) -> str:
    """Escape a value so that it stays text inside Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)

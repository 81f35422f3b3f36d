"""Markdown that a chat cannot show as it is: with HTML, pictures, or links to other files."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, html_inline
from markdown_it.utils import EnvType

from visto.chat import as_written
from visto.knowledge.documents.blocks import Block, Kind
from visto.knowledge.documents.tables import names_questions
from visto.knowledge.documents.wrapping import unwrapped

_BLOCK_TAGS = (
    "article|aside|blockquote|center|d[dlt]|details|div|figcaption|figure|h[1-6r]|li|nav|[ou]l|p|pre"
    "|script|section|style|summary|t[dhr]|table|tbody|tfoot|thead"
)
_INLINE_TAGS = (
    "[abisu]|abbr|br|button|code|del|em|font|iframe|img|ins|kbd|mark|path|picture|small|source|span"
    "|strong|su[bp]|svg|tt|video"
)
# Only known tags, so that "<order number>" stays text.
_TAG = re.compile(rf"</?(?:{_BLOCK_TAGS}|{_INLINE_TAGS})(?:\s*/?>|\s+(?:[\w:-]+\s*=|open|hidden))", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK_TAGS})[\s>]", re.I)
_UNSHOWN_LINK = re.compile(r"!\[|\]\((?!https?://|mailto:|tel:|/\w)")
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_CODE = re.compile(r"`[^`\n]*`")
_PIECE = re.compile(r".{1,5000}(?:\Z|\n|(?=<)|(?<=\. ))|.{1,5000}\s|.{1,5000}", re.S)


def needs_html(blocks: Sequence[Block], env: EnvType, *, is_answer: bool) -> bool:
    text = _CODE.sub("", "\n".join(block.text for block in blocks if block.kind is not Kind.CODE))
    labels = (" ".join(label.split()).upper() for label in _LABEL.findall(text))
    tables = (block.text for block in blocks if block.kind is Kind.TABLE and not is_answer)
    return (
        bool(_TAG.search(text) or _UNSHOWN_LINK.search(text))
        or any(label in env.get("references", ()) for label in labels)
        or any("?" in table or names_questions(table.partition("\n")[0].split("|")) for table in tables)
    )


def read(source: str, env: EnvType) -> list[Block]:
    from visto.knowledge.documents.html import read_fragment  # Most Markdown never needs lxml.

    parser = _without_code if _BLOCK_TAG.search(_CODE.sub("", source)) else _parser
    return read_fragment(parser.render(source, {"references": env.get("references", {})}))


def _known_tag(state: StateInline, silent: bool) -> bool:
    return bool(_TAG.match(state.src, state.pos)) and html_inline(state, silent)


def _inline(state: StateCore) -> None:
    for at, token in enumerate(state.tokens):
        if token.type != "inline":
            continue
        is_html = bool(_BLOCK_TAG.match(token.content))
        if is_html and state.tokens[at - 1].type == "paragraph_open":
            state.tokens[at - 1].hidden = state.tokens[at + 1].hidden = True
        token.children = []
        for piece in _pieces(token.content):
            children = state.md.inline.parse(piece, state.md, state.env, [])
            for child in children:
                if child.type == "softbreak" and not is_html:
                    child.type = "hardbreak"
            token.children += children


def _pieces(paragraph: str) -> Iterator[str]:
    """markdown-it's time grows with the square of a paragraph's length."""
    return (piece[0] for piece in _PIECE.finditer(unwrapped(paragraph)))


def _new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(as_written.everywhere)
    parser.inline.ruler.at("html_inline", _known_tag)
    parser.core.ruler.at("inline", _inline)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # The HTML reader decides.
    return parser.disable("html_block")


_parser, _without_code = _new_parser(), _new_parser().disable("code")

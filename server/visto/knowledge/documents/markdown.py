"""Markdown and plain text. What a chat can show stays as it was written, and the rest goes through HTML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from markdown_it.utils import EnvType

from visto.chat import as_written
from visto.knowledge.documents import dialects, front_matter, mixed
from visto.knowledge.documents.blocks import Block, Document, Kind, Unreadable, asks
from visto.knowledge.documents.inline import cleaned, one_line, plain
from visto.knowledge.documents.wrapping import unwrapped

_CODE_OR_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:(-->)|\Z)", re.S)
_ANCHOR = re.compile(r"\\?\{ ?#[\w-]+[^{}]*\}$")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *")
_KINDS = {"table_open": Kind.TABLE, "fence": Kind.CODE, "code_block": Kind.CODE}
_LONGEST_HEADING = 1000


def read_markdown(text: str) -> Document:
    top, text = front_matter.split(_tidied(text))
    blocks = [Block(Kind.HEADING, one_line(top.question), is_marked=True)] if top.question else []
    body = blocks_of(text)
    if not blocks and asks(top.title) and body and body[0].is_body:
        blocks.append(Block(Kind.HEADING, one_line(top.title)))
    blocks += body
    for question, answer in top.answers:
        blocks += [Block(Kind.END), Block(Kind.HEADING, one_line(question), 2, is_marked=True)]
        blocks += blocks_of(answer)
    return Document(blocks, one_line(top.title), faults=top.faults, headings_are_questions=True)


def read_text(text: str) -> Document:
    ruled = re.sub(r"(?m)^~{3,} *$", "---", _tidied(text))  # In Markdown, this would start code.
    return Document(blocks_of(ruled, has_code=False))


def blocks_of(text: str, *, has_code: bool = True) -> list[Block]:
    """Without `has_code`, an indented paragraph is a paragraph."""
    lines = dialects.plain_lines(_tidied(text))
    env: EnvType = {}
    tokens = (_parser if has_code else _without_code).parse("\n".join(lines), env)
    _take_out_comments(lines, tokens)
    blocks: list[Block] = []
    above = None
    for is_body, run in groupby(_blocks(tokens, lines), lambda found: found[0].is_body):
        found, spans = zip(*run, strict=True)
        if not is_body:
            blocks += found
            above = found[-1]
            continue
        source = "\n".join(lines[spans[0][0] : spans[-1][1]])
        if mixed.needs_html(found, env, is_answer=bool(above and above.is_question)):
            # The end keeps a heading whose text was only a picture from sharing the next one's answer.
            blocks += mixed.read(source, env) or [Block(Kind.END, depth=above.depth if above else 0)]
        else:
            blocks += _without_outer_rules([*map(_tidied_block, found)])
    return blocks


def _tidied(text: str) -> str:
    return cleaned(re.sub(r"\r\n?|[\f\v\u2028\u2029]", "\n", text))


def _blocks(tokens: list[Token], lines: list[str]) -> Iterator[tuple[Block, tuple[int, int]]]:
    previous = ""
    for at, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "heading_open" and _is_heading(token.markup, tokens[at + 1].content, previous):
            text = plain(_ANCHOR.sub("", one_line(tokens[at + 1].content)))
            if text:
                yield Block(Kind.HEADING, text, int(token.tag[1]), line=start + 1), (start, end)
        else:
            end -= token.type == "heading_open" and token.markup in "-="
            if (source := "\n".join(lines[start:end])).strip():
                yield Block(_KINDS.get(token.type, Kind.TEXT), source, line=start + 1), (start, end)
        previous = token.markup if token.type == "heading_open" else ""


def _is_heading(markup: str, text: str, previous: str) -> bool:
    """To Markdown, an answer with "---" right under it is a heading. Its writer meant a separator."""
    is_answer = text.endswith((".", "!")) or (previous.startswith("##") and not text.endswith("?"))
    return not (markup == "-" and is_answer) and len(text) <= _LONGEST_HEADING


def _tidied_block(block: Block) -> Block:
    text = unwrapped(dedent(block.text).lstrip()) if block.kind is Kind.TEXT else block.text
    return replace(block, text="\n".join(line.rstrip() for line in text.split("\n")).strip("\n"))


def _without_outer_rules(blocks: list[Block]) -> list[Block]:
    written = [at for at, block in enumerate(blocks) if not _RULE.fullmatch(block.text)]
    return blocks[written[0] : written[-1] + 1] if written else []


def _take_out_comments(lines: list[str], tokens: list[Token]) -> None:
    for token in tokens:
        if token.type in ("inline", "html_block") and token.map and "<!--" in token.content:
            start, end = token.map
            block = "\n".join(lines[start:end])
            if any(not (match[1] or match[2]) for match in _CODE_OR_COMMENT.finditer(block)):
                raise Unreadable('a comment does not end. Close it with "-->".', start + 1)
            kept = _CODE_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), block)
            lines[start:end] = kept.split("\n")


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Parse comments, scripts and styles. Any other HTML would swallow the heading on the next line."""
    start = state.bMarks[line] + state.tShift[line]
    return state.src.startswith(("<!--", "<script", "<style"), start) and html_block(state, line, end, silent)


def _new_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").use(as_written.everywhere)
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser.disable(["inline", "text_join", "list_markers"])


_parser, _without_code = _new_parser(), _new_parser().disable("code")

"""Splits Markdown into questions and answers: headings in a row, and the text under them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.utils import EnvType


class Malformed(Exception):
    def __init__(self, line: int, fault: str) -> None:
        self.line = line
        self.fault = fault


class TooManySections(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@dataclass
class _Heading:
    text: str
    depth: int
    line: int
    body: list[str] = field(default_factory=list)


_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\1|(?:#.*\n)*[\w\"'-]+ ?[:=]).*?^(?:\1|\.\.\.)[ \t]*$", re.M | re.S
)
_BLANK_OR_RULE = re.compile(r"\s*(?:(?:[-*_] *){3,})?\s*")
_ANCHOR = re.compile(r"\s*\{#[\w-]+\}$")


def sections(markdown: str, limit: int) -> Iterator[tuple[tuple[str, ...], str]]:
    row: list[_Heading] = []
    env: EnvType = {"room": limit}
    count = 0
    for heading in _headings(_without_front_matter(unicodedata.normalize("NFC", markdown)), env):
        if row and heading.depth > row[-1].depth and (row[-1].depth == 1 or not row[-1].text.endswith("?")):
            _drop_title(row)
        row.append(heading)
        if text := _trimmed(heading.body):
            if (count := count + 1) > limit:
                raise TooManySections(heading.line)
            yield tuple(dict.fromkeys(each.text for each in row)), _with_links(text, env)
            row = []
    if row and (count or len(row) > 1 or row[0].text.endswith("?")):
        raise _unanswered(row[0])


def _drop_title(row: list[_Heading]) -> None:
    """A heading right above a deeper one names a group of questions, and is not one."""
    title = row.pop()
    if row:
        raise _unanswered(row[0]) if row[0].depth >= title.depth else _unanswered(title)


def _unanswered(heading: _Heading) -> Malformed:
    return Malformed(
        heading.line, f'"{heading.text}" has no answer. Write one under it, or remove the heading.'
    )


def _headings(markdown: str, env: EnvType) -> list[_Heading]:
    lines = markdown.split("\n")
    headings: list[_Heading] = []
    starts: list[tuple[int, int]] = []
    tokens = _blocks.parse(markdown, env)
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        if token.level or not token.map:
            continue
        start, end = token.map
        if token.type == "html_block":
            lines[start:end] = _without_comments(lines[start:end], start)
        elif token.type == "paragraph_open":
            _refuse_cramped_heading(lines[start:end], start)
        elif token.type == "heading_open" and not _is_text_over_a_rule(token, following):
            headings.append(_Heading(_plain(following.content, start), int(token.tag[1]), start + 1))
            starts.append((start, end))
    for definition in env.get("references", {}).values():
        start, end = definition["map"]
        definition["source"] = "\n".join(lines[start:end])
        lines[start:end] = [""] * (end - start)
    starts.append((len(lines), len(lines)))
    for number, line in enumerate(lines[: starts[0][0]], 1):
        if not _BLANK_OR_RULE.fullmatch(line):
            raise Malformed(
                number, 'this text answers no question. Put a heading above it, such as "## Who are you?".'
            )
    for heading, ((_, end), (start, _)) in zip(headings, pairwise(starts), strict=True):
        heading.body = lines[end:start]
    return headings


def _is_text_over_a_rule(heading: Token, inline: Token) -> bool:
    """To Markdown, an answer with "---" right under it is a heading. Its writer meant a separator."""
    return heading.markup == "-" and (
        inline.content.endswith((".", "!")) or heading.meta.get("under_hashes", False)
    )


def _refuse_cramped_heading(paragraph: list[str], start: int) -> None:
    for number, line in enumerate(paragraph, start + 1):
        if re.match(r"#{2,6}[^# \t]|#[^# \t].*\?\s*$", line):
            raise Malformed(number, 'a heading needs a plain space after its "#" signs. Add one.')


def _without_front_matter(markdown: str) -> str:
    return _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), markdown)


def _without_comments(lines: list[str], start: int) -> list[str]:
    """Answers are shown with HTML off, so a note to colleagues would reach visitors as text."""
    block = re.sub(r"<!--.*?-->", lambda match: "\n" * match[0].count("\n"), "\n".join(lines), flags=re.S)
    if block.lstrip().startswith("<!--"):
        raise Malformed(start + 1, 'this comment never ends. Close it with "-->".')
    return block.split("\n")


def _plain(heading: str, start: int) -> str:
    heading = _ANCHOR.sub("", heading)
    if re.search(r"[*_`\[<&\\]", heading):
        parts = _inline.parseInline(heading)[0].children or []
        heading = "".join(
            part.content if part.type in ("text", "code_inline") else " " * (part.type == "softbreak")
            for part in parts
        )
    if not heading.strip():
        raise Malformed(start + 1, "this heading is empty. Write the question in it.")
    return " ".join(heading.split())


def _trimmed(lines: list[str]) -> str:
    written = [number for number, line in enumerate(lines) if not _BLANK_OR_RULE.fullmatch(line)]
    return "\n".join(lines[written[0] : written[-1] + 1]).rstrip() if written else ""


def _with_links(text: str, env: EnvType) -> str:
    """Each answer is shown alone, so it takes along the `[label]: address` lines that it uses."""
    labels = dict.fromkeys(" ".join(label.split()).upper() for label in re.findall(r"\[([^\[\]]+)\]", text))
    defined = env.get("references", {})
    return "\n\n".join([text, *(defined[label]["source"] for label in labels if label in defined)])


def _watch(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A block rule that parses nothing: it stops a file far past the limit without reading it to the end."""
    tokens = state.tokens
    if tokens and tokens[-1].type == "heading_close" and not state.level:
        earlier = tokens[-4] if len(tokens) > 3 else None
        if earlier and earlier.type == "heading_close":
            tokens[-3].meta["under_hashes"] = earlier.markup.startswith("##")
        elif tokens[-1].markup != "-":
            state.env["room"] -= 1
            if state.env["room"] < -1:
                raise TooManySections(line)
    return False


_inline = MarkdownIt("commonmark")
_blocks = MarkdownIt("commonmark").disable(["inline", "text_join"])
_blocks.block.ruler.before("code", "watch", _watch)

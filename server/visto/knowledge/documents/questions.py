"""Finds the questions and titles that a document shows without a heading, and makes headings of them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby
from textwrap import dedent

from visto.knowledge.documents.blocks import Block, Document, Kind, asks
from visto.knowledge.documents.inline import escaped, plain

_LONGEST = 300
_MARKER = re.compile(r"(?:> ?)? ?(?:[-*+•] +|\d{1,3}(?:\.\d{1,3})*\\?[.)] +)?")
_NUMBER = re.compile(r"^\d{1,3}(?:\.\d{1,3})*[.)] ")
_Q = re.compile(r"(?:(Q|Question|Frage|Pregunta|Domanda)|[FPD]) ?\d{0,3}\s?(:|[.)] )\s*", re.I)
_A = re.compile(
    r"\s*(?:> ?|[-*] )?(\*\*|__)?"
    r"(?:(?:A|R|Answer|Antwort|Respuesta|R[ée]ponse|Risposta) ?\d{0,3}(?:\1)?\s?:|A\d*\.(?=[ *]))"
    r"(?:\*\*|__)?\s*"
)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})(?=\S)((?:(?!\1).){1,300})\1(\s?\??)[ \\]*(?:[:–—-] )?(.*)")
_ENDS_ASKING = re.compile(r"[?？؟]\W{0,3}$")


class _Shape(Enum):
    PREFIXED = auto()
    """As in "Q: …"."""
    BOLD = auto()
    PLAIN = auto()
    TITLE = auto()


@dataclass
class _Line:
    block: Block
    text: str
    starts_block: bool
    shape: _Shape | None = None
    heading: str = ""
    rest: str = ""
    """The start of the answer, if it is on the question's line."""


def with_headings(document: Document) -> list[Block]:
    blocks = [*_with_folds(document.blocks)]
    has_titles = document.headings_are_questions or sum(one.kind is Kind.HEADING for one in blocks) > 1
    runs = [(is_body, [*run]) for is_body, run in groupby(blocks, lambda block: block.is_body)]
    sections = [_lines(run, finds_titles=not has_titles) if is_body else [] for is_body, run in runs]
    total = sum(line.shape not in (None, _Shape.TITLE) for lines in sections for line in lines)
    found: list[Block] = []
    for (is_body, run), lines in zip(runs, sections, strict=True):
        above = found[-1] if found and found[-1].kind is Kind.HEADING else None
        shapes = _shapes(lines, above, total, document.headings_are_questions) if is_body else set()
        depth = max(above.depth if above else 0, 6) + 1
        found += _split(lines, shapes, depth) if shapes else run
    return [*_without_prefixes(found)]


def _with_folds(blocks: list[Block]) -> Iterator[Block]:
    """A fold is a heading, unless it is a detail of the answer that it stands in."""
    above: list[Block] = []
    is_alone = sum(block.kind is Kind.FOLD for block in blocks) == 1
    for block in blocks:
        if not block.is_body:
            while above and above[-1].depth >= block.depth:
                above.pop()
        if block.kind is Kind.FOLD:
            in_answer = above and above[-1].is_question and (above[-1].depth > 1 or is_alone)
            if in_answer and not block.is_question:
                block = Block(Kind.TEXT, f"**{escaped(block.text)}**")
            else:
                block = replace(block, kind=Kind.HEADING)
        if block.kind is Kind.HEADING:
            above.append(block)
        yield block


def _lines(blocks: list[Block], *, finds_titles: bool) -> list[_Line]:
    lines = [
        _Line(block, text, not at)
        for block in blocks
        for at, text in enumerate(block.text.split("\n") if block.kind is Kind.TEXT else [block.text])
    ]
    for at, line in enumerate(lines):
        if line.block.kind is Kind.TEXT:
            below = lines[at + 1].text if at + 1 < len(lines) else ""
            _classify(line, below, lines[at - 1] if at else None, finds_titles=finds_titles)
    asked = Counter(line.heading for line in lines if line.shape)
    for is_plain, same in groupby(lines, lambda line: line.shape is _Shape.PLAIN):
        row = [*same] if is_plain else []
        is_checklist = len(row) > 3 or (len(row) > 1 and bool(re.match(r"\s*(?:[-*+•]|\d)", row[0].text)))
        for line in row:  # A table of contents lists questions that come again.
            if (is_checklist or asked[line.heading] > 1) and not (line is row[-1] and len(row) == 1):
                line.shape = line.shape if line is row[-1] and asked[line.heading] > 1 else None
    if lines and not lines[-1].rest:
        lines[-1].shape = None
    return lines


def _classify(line: _Line, below: str, above: _Line | None, *, finds_titles: bool) -> None:
    text = _MARKER.sub("", line.text, count=1)
    if not text or (text[0].isspace() and not line.starts_block) or _A.match(text):
        return
    text = text.strip()
    bold = _EMPHASISED.fullmatch(text)
    whole = plain(text) if len(text) <= 2 * _LONGEST and (asks(text) or _Q.match(text.lstrip("*_"))) else ""
    prefix = _Q.match(whole)
    is_answer = bool(above and above.shape and above.shape is not _Shape.TITLE and not above.rest)
    if bold and asks(asking := plain(bold[2] + bold[3])) and (len(bold[1]) > 1 or not bold[4]):
        line.shape = _Shape.PREFIXED if prefix else _Shape.BOLD if len(bold[1]) > 1 else _Shape.PLAIN
        line.heading, line.rest = asking, bold[4]
    elif prefix and (asks(whole) or (prefix[1] and prefix[2] == ":") or _A.match(below)):
        answer = re.search(r"(?<=[?.]) (?=[*_]*[AR]: )", text)
        line.shape, line.heading = _Shape.PREFIXED, plain(text[: answer.start()]) if answer else whole
        line.rest = text[answer.end() :] if answer else ""
    elif _ENDS_ASKING.search(whole) and len(whole) <= _LONGEST and "](" not in text:
        if not (is_answer and re.search(r"[.!] ", whole)):
            line.shape, line.heading = _Shape.PLAIN, whole
    elif (not is_answer and line.starts_block and text == line.text.strip()) or _NUMBER.match(line.text):
        is_bold = bold and len(bold[1]) > 1 and not bold[4]
        is_short = finds_titles and len(text) <= 60 and (text == line.block.text or text.isupper())
        if (is_bold or is_short) and not is_answer and re.search(r"[\w)]$", title := plain(line.text[:150])):
            line.shape, line.heading = _Shape.TITLE, title


def _shapes(lines: list[_Line], above: Block | None, total: int, is_markdown: bool) -> set[_Shape]:
    """Which shapes are headings here. A lone question inside a text is a figure of speech."""
    counts = Counter(line.shape for line in lines)
    shape = next((one for one in (_Shape.PREFIXED, _Shape.BOLD) if counts[one]), _Shape.PLAIN)
    if counts[_Shape.PLAIN] > 2 * counts[shape]:
        shape = _Shape.PLAIN
    is_first, are_many = lines[0].shape is shape, counts[shape] > 1
    if above and above.is_question:
        is_title = above.depth <= 1 and (shape is not _Shape.PLAIN or not is_markdown)
        are_questions = (
            are_many and not above.is_marked and (is_title or (is_first and shape is not _Shape.PLAIN))
        )
    elif shape is _Shape.PLAIN:
        are_questions = are_many or (counts[shape] > 0 and (not above or (is_first and total > 1)))
    else:
        are_questions = are_many or is_first or shape is _Shape.PREFIXED or not (above and is_markdown)
    if are_questions:
        return {shape, _Shape.BOLD, _Shape.TITLE}
    return set() if above and (is_markdown or above.is_question) else {_Shape.TITLE}


def _split(lines: list[_Line], shapes: set[_Shape], depth: int) -> Iterator[Block]:
    pending: list[_Line] = []
    is_first = False
    for line in lines:
        is_heading = line.shape in shapes
        if pending and (is_heading or line.starts_block):
            yield from _block(pending, is_first=is_first)
            pending, is_first = [], False
        if not is_heading:
            pending.append(line)
            continue
        is_title, is_first = line.shape is _Shape.TITLE, not line.rest
        yield Block(Kind.HEADING, line.heading, depth + (not is_title), line=line.block.line)
        if line.rest:
            yield Block(Kind.TEXT, line.rest)
    yield from _block(pending, is_first=is_first)


def _block(lines: list[_Line], *, is_first: bool) -> Iterator[Block]:
    if not lines:
        return
    text = "\n".join(line.text for line in lines)
    if not lines[0].starts_block:  # It stood under a question, in a list or a quotation.
        text = dedent(re.sub(r"(?m)^> ?", "", text)).strip("\n")
        text = text[2:] if re.fullmatch(r"[-*] [^\n]*", text) else text
    elif is_first and text.startswith(">"):
        text = re.sub(r"(?m)^> ?", "", text)
    if text.strip(" \n-*_"):
        yield replace(lines[0].block, text=text)


def _without_prefixes(blocks: list[Block]) -> Iterator[Block]:
    """Take away "Q:", "A:" and the numbers of questions that are not Markdown headings."""
    is_asked = is_marked = False
    for block in blocks:
        if block.kind is Kind.HEADING:
            text = _NUMBER.sub("", block.text) if block.is_question and block.depth > 6 else block.text
            prefix = _Q.match(text)
            if prefix and text[prefix.end() :] and (asks(text) or prefix[2] == ":"):
                block = replace(block, text=text[prefix.end() :], is_marked=True)
            elif text != block.text:
                block = replace(block, text=text)
            is_asked, is_marked = block.is_question, block.is_marked
        elif is_asked and block.kind is Kind.TEXT:
            is_asked = False
            if (prefix := _A.match(block.text)) and (is_marked or ":" in prefix[0]):
                is_open = prefix[1] and prefix[0].count(prefix[1]) == 1
                text = (prefix[1] if is_open else "") + block.text[prefix.end() :]
                if not text:
                    continue
                block = replace(block, text=text)
        yield block

"""Makes headings of the questions and titles that a document shows in another way."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from textwrap import dedent

from visto.knowledge.documents.blocks import Block, Document, Kind, asks
from visto.knowledge.documents.inline import escaped
from visto.knowledge.documents.shapes import ANSWER, NUMBER, QUESTION, Line, Shape, lines_of

_DEEPEST_HEADING = 6


def with_headings(document: Document) -> list[Block]:
    blocks = [*_with_folds(document.blocks)]
    headings = {NUMBER.sub("", block.text) for block in blocks if block.kind is Kind.HEADING}
    finds_titles = not document.headings_are_questions and len(headings) < 2
    runs = [(is_body, [*run]) for is_body, run in groupby(blocks, lambda block: block.is_body)]
    sections = [
        lines_of(run, headings, finds_titles=finds_titles) if is_body else [] for is_body, run in runs
    ]
    total = sum(line.shape not in (None, Shape.TITLE) for lines in sections for line in lines)
    found: list[Block] = []
    for (is_body, run), lines in zip(runs, sections, strict=True):
        above = found[-1] if found and found[-1].kind is Kind.HEADING else None
        shapes = _shapes(lines, above, total, document.headings_are_questions) if is_body else set()
        depth = max(above.depth if above else 0, _DEEPEST_HEADING) + 1
        found += _split(lines, shapes, depth) if any(line.shape in shapes for line in lines) else run
    return [*_without_prefixes(found)]


def _with_folds(blocks: list[Block]) -> Iterator[Block]:
    """A fold is a heading, unless it is a detail of the answer that it stands in."""
    above: list[Block] = []
    is_alone = sum(block.kind is Kind.FOLD for block in blocks) == 1
    for block in blocks:
        while above and not block.is_body and above[-1].depth >= block.depth:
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


def _shapes(lines: list[Line], above: Block | None, total: int, is_markdown: bool) -> set[Shape]:
    """Which shapes are headings here. A lone question inside a text is a figure of speech."""
    counts = Counter(line.shape for line in lines)
    shape = next((one for one in (Shape.PREFIXED, Shape.BOLD) if counts[one]), Shape.PLAIN)
    if counts[Shape.PLAIN] > 2 * counts[shape]:
        shape = Shape.PLAIN
    is_plain, is_first, are_many = shape is Shape.PLAIN, lines[0].shape is shape, counts[shape] > 1
    if above and above.is_question:
        is_title = above.depth <= 1 and not (is_plain and is_markdown)
        are_questions = are_many and not above.is_marked and (is_title or (is_first and not is_plain))
    elif is_plain:
        are_questions = are_many or (counts[shape] > 0 and (not above or (is_first and total > 1)))
    else:
        are_questions = are_many or is_first or shape is Shape.PREFIXED or not (above and is_markdown)
    if are_questions:
        return {shape, Shape.PREFIXED, Shape.BOLD, Shape.TITLE}
    return set() if above and (is_markdown or above.is_question) else {Shape.TITLE}


def _split(lines: list[Line], shapes: set[Shape], depth: int) -> Iterator[Block]:
    pending: list[Line] = []
    is_first = False
    for line in lines:
        is_heading = line.shape in shapes
        if pending and (is_heading or line.starts_block):
            yield from _block(pending, is_first=is_first)
            pending, is_first = [], False
        if not is_heading:
            pending.append(line)
            continue
        is_question, is_first = line.shape is not Shape.TITLE, not line.rest
        yield Block(Kind.HEADING, line.heading, depth + is_question, is_marked=is_question)
        if line.rest:
            yield Block(Kind.TEXT, line.rest)
    if pending:
        yield from _block(pending, is_first=is_first)


def _block(lines: list[Line], *, is_first: bool) -> Iterator[Block]:
    """Without the list or the quotation that only set an answer off from its question."""
    text = "\n".join(line.text for line in lines)
    if is_first and lines[0].block.kind is Kind.TEXT:
        text = dedent(re.sub(r"(?m)^> ?", "", text)).strip()
        text = text[2:] if not lines[0].starts_block and re.fullmatch(r"[-*] [^\n]*", text) else text
    if text.strip(" \n-*_"):
        yield replace(lines[0].block, text=text)


def _without_prefixes(blocks: list[Block]) -> Iterator[Block]:
    """Take away "Q:", "A:" and the numbers of questions that were not written as headings."""
    question: Block | None = None
    for block in blocks:
        if block.kind is Kind.HEADING:
            block = _without_prefix(block)
        elif question and block.kind is Kind.TEXT and (prefix := ANSWER.match(block.text)):
            signs = prefix[1] if prefix[1] and prefix[0].count(prefix[1]) == 1 else ""
            if question.is_marked or ":" in prefix[0]:  # "A." may also start a list.
                block = replace(block, text=signs + block.text[prefix.end() :])
        question = block if block.kind is Kind.HEADING and block.is_question else None
        if block.text or not block.is_body:
            yield block


def _without_prefix(heading: Block) -> Block:
    is_numbered = heading.is_question and heading.depth > _DEEPEST_HEADING
    text = NUMBER.sub("", heading.text) if is_numbered else heading.text
    prefix = QUESTION.match(text)
    if prefix and text[prefix.end() :] and (asks(text) or prefix[2] == ":"):
        return replace(heading, text=text[prefix.end() :], is_marked=True)
    return heading if text == heading.text else replace(heading, text=text)

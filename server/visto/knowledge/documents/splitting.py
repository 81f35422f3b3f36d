"""Splits a document into questions with their answers, and what is left into passages."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from visto.knowledge.answers import Answer
from visto.knowledge.documents import passages
from visto.knowledge.documents.blocks import Block, Document, Fault, Kind
from visto.knowledge.documents.inline import escaped
from visto.knowledge.documents.questions import with_headings

LONGEST_ANSWER = 6000
LONGEST_WITHOUT_QUESTION = 2500
"""A longer text under a single heading that asks nothing is an article, even in Markdown."""


@dataclass
class _Section:
    headings: list[Block]
    """Those that share its text. None for the text above the first."""
    above: list[Block]
    body: list[Block] = field(default_factory=list)
    is_continued: bool = False
    """It comes after a fold, and goes on under an earlier heading."""


def split(
    document: Document, *, name: str, url: str | None = None, file: str | None = None
) -> tuple[list[Answer], list[Fault]]:
    """`name` is the heading of last resort."""
    sections = _sections(with_headings(document), document.headings_are_questions)
    asking: Counter[int] = Counter()
    for heading in (section.headings[0] for section in sections if section.headings and section.body):
        asking[heading.depth] += 1 if heading.is_question else -1
    answers: list[Answer] = []
    faults = [*document.faults]
    for at, section in enumerate(sections):
        first = section.headings[0] if section.headings else Block(Kind.HEADING, document.title or name)
        is_asked = any(heading.is_question for heading in section.headings) and not section.is_continued
        below = [] if document.headings_are_questions and section.body else _below(sections, at)
        body = _with_steps(section, below) if is_asked else section.body
        if not body:
            if not below and (is_asked or (document.headings_are_questions and first.depth > 1)):
                faults.append(Fault(f'"{first.text}" has no answer, and is left out.', first.line))
            continue
        titles = [document.title, *(heading.text for heading in section.above)]
        passage = Answer(
            tuple(dict.fromkeys(heading.text for heading in section.headings or [first])),
            "",
            first.language or document.language,
            is_passage=True,
            context=" › ".join(dict.fromkeys(title for title in titles if title and title != first.text)),
            url=_address(url, [*section.above, first]),
            file=file,
        )
        is_among_questions = document.headings_are_questions or asking[first.depth] > 0
        if is_asked or len(section.headings) > 1:
            longest = LONGEST_ANSWER
        else:
            is_answer = section.headings and is_among_questions and not section.is_continued
            longest = LONGEST_WITHOUT_QUESTION if is_answer else 0
        answers += _answers(passage, body, longest)
    return answers, faults


def _answers(passage: Answer, body: list[Block], longest: int) -> Iterator[Answer]:
    text = "\n\n".join(block.text for block in body)
    if len(text) <= longest:
        yield replace(passage, text=text, is_passage=False, context="")
        return
    for at, piece in enumerate(passages.cut(body)):
        if not at and longest == LONGEST_ANSWER:  # The question gets the start of the article.
            yield replace(passage, text=piece, is_passage=False, context="")
        else:
            yield replace(passage, text=piece, questions=passage.questions[:1])


def _sections(blocks: list[Block], is_markdown: bool) -> list[_Section]:
    sections = [_Section([], [])]
    path: list[Block] = []
    is_ended = False
    for block in blocks:
        last = sections[-1]
        if block.is_body:
            if is_ended:
                sections.append(_Section(path[-1:], path[:-1], is_continued=True))
            sections[-1].body.append(block)
            is_ended = False
            continue
        kept = [heading for heading in path if heading.depth < block.depth]
        if block.kind is Kind.END:
            path, is_ended = kept, is_ended or len(kept) < len(path)
            continue
        if last.headings and not (last.body or is_ended) and _shares(last.headings[-1], block, is_markdown):
            last.headings.append(block)
        else:
            if len(last.headings) > 1 and not (last.body or is_ended):  # The last of them is a title.
                sections.append(_Section([last.headings.pop()], kept[:-1]))
            sections.append(_Section([block], kept))
        path, is_ended = [*kept, block], False
    return sections


def _shares(heading: Block, below: Block, is_markdown: bool) -> bool:
    """Headings in a row share an answer, unless the first is a title."""
    if is_markdown and below.depth <= 6:
        return heading.depth >= below.depth or (heading.depth > 1 and heading.text.endswith("?"))
    return heading.depth == below.depth and heading.is_question and below.is_question


def _below(sections: list[_Section], at: int) -> list[_Section]:
    heading = sections[at].headings[-1] if sections[at].headings else None
    end = at + 1
    while end < len(sections) and any(one is heading for one in sections[end].above):
        end += 1
    return sections[at + 1 : end]


def _with_steps(section: _Section, below: list[_Section]) -> list[Block]:
    """An article that asks in its title and answers under headings such as "Step 1"."""
    goes_on = not section.body or section.body[-1].text.endswith(":") or section.headings[0].depth == 1
    if not goes_on or any(heading.is_question for one in below for heading in one.headings):
        return section.body
    body = [*section.body]
    for one in below:
        body += [Block(Kind.TEXT, f"**{escaped(one.headings[0].text)}**"), *one.body]
    if sum(len(block.text) for block in body) <= LONGEST_WITHOUT_QUESTION:
        return body
    return section.body or [Block(Kind.TEXT, passages.cut(body)[0])]


def _address(url: str | None, path: list[Block]) -> str | None:
    anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), None)
    return f"{url}#{quote(anchor, safe='=')}" if url and anchor else url

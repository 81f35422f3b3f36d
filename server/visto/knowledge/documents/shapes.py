"""What each line of a text looks like: a question, a title, or neither."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

from visto.knowledge.documents.blocks import Block, Kind, asks
from visto.knowledge.documents.inline import plain

NUMBER = re.compile(r"^\d{1,3}(?:\.\d{1,3})*[.)] ")
QUESTION = re.compile(r"(?:(Q|Question|Frage|Pregunta|Domanda)|[FPD]) ?\d{0,3}\s?(:|[.)] )\s*", re.I)
ANSWER = re.compile(
    r"\s*(?:> ?|[-*] )?(\*\*|__)?"
    r"(?:(?:A|R|Answer|Antwort|Respuesta|R[ée]ponse|Risposta) ?\d{0,3}(?:\1)?\s?:|A\d*\.(?=[ *]))"
    r"(?:\*\*|__)?\s*"
)

_LONGEST = 300
_MARKER = re.compile(r"(?:> ?)? ?(?:[-*+•] +|\d{1,3}(?:\.\d{1,3})*\\?[.)] +)?")
_ITEM_NUMBER = re.compile(r" ?\*{0,2}(\d{1,3})[.)] ")
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})(?=\S)((?:(?!\1).){1,300})\1(\s?\??)[ \\]*(?:[:–—-] )?(.*)")
_ENDS_ASKING = re.compile(r"[?？؟]\W{0,3}$")


class Shape(Enum):
    PREFIXED = auto()
    """As in "Q: …"."""
    BOLD = auto()
    PLAIN = auto()
    TITLE = auto()


@dataclass
class Line:
    block: Block
    text: str
    starts_block: bool
    shape: Shape | None = None
    heading: str = ""
    rest: str = ""
    """The start of the answer, if it is on the question's line."""

    @property
    def awaits_answer(self) -> bool:
        return self.shape not in (None, Shape.TITLE) and not self.rest


def lines_of(blocks: list[Block], headings: Collection[str], *, finds_titles: bool) -> list[Line]:
    """`headings` are those of the whole document. With `finds_titles`, a title need not be bold."""
    lines = [
        Line(block, text, not at)
        for block in blocks
        for at, text in enumerate(block.text.split("\n") if block.kind is Kind.TEXT else [block.text])
    ]
    lines = _with_whole_questions(lines)
    for at, line in enumerate(lines):
        if line.block.kind is Kind.TEXT:
            below = lines[at + 1].text if at + 1 < len(lines) else ""
            is_answer = at > 0 and lines[at - 1].awaits_answer
            _find_question(line, below, is_answer=is_answer)
            if not (line.shape or is_answer):
                _find_title(line, finds_titles=finds_titles)
    _pass_over_lists(lines, headings)
    _find_by_number(lines)
    if lines and not lines[-1].rest:
        lines[-1].shape = None
    return lines


def _with_whole_questions(lines: list[Line]) -> list[Line]:
    """All between "Q:" and "A:" is the question."""
    joined: list[Line] = []
    for line in lines:
        if ANSWER.match(line.text):
            for back, earlier in enumerate(reversed(joined[-4:]), 1):
                if QUESTION.match(earlier.text.lstrip("*_")):
                    earlier.text = " ".join(one.text.strip() for one in joined[-back:])
                    joined[-back:] = [earlier]
                    break
                if earlier.starts_block or ANSWER.match(earlier.text):
                    break
        joined.append(line)
    return joined


def _find_question(line: Line, below: str, *, is_answer: bool) -> None:
    text = _MARKER.sub("", line.text, count=1).rstrip()
    if not text or text[0].isspace() or ANSWER.match(text):
        return
    bold = _EMPHASISED.fullmatch(text)
    may_ask = asks(text) or QUESTION.match(text.lstrip("*_"))
    whole = plain(text[: 2 * _LONGEST]) if may_ask else ""
    prefix = QUESTION.match(whole)
    if bold and asks(asking := plain(bold[2] + bold[3])) and (len(bold[1]) > 1 or not bold[4]):
        line.shape = Shape.PREFIXED if prefix else Shape.BOLD if len(bold[1]) > 1 else Shape.PLAIN
        line.heading, line.rest = asking, bold[4]
    elif prefix and (asks(whole) or (prefix[1] and prefix[2] == ":") or ANSWER.match(below)):
        answer = re.search(r"(?<=[?.]) (?=[*_]*[AR]: )", text)
        question, rest = (text[: answer.start()], text[answer.end() :]) if answer else (text, "")
        if len(question) <= 2 * _LONGEST:
            line.shape, line.heading, line.rest = Shape.PREFIXED, plain(question), rest
    elif len(text) <= _LONGEST and _ENDS_ASKING.search(whole) and "](" not in text:
        only_ends_asking = is_answer and re.search(r"[.!] ", whole)
        line.shape, line.heading = None if only_ends_asking else Shape.PLAIN, whole


def _find_title(line: Line, *, finds_titles: bool) -> None:
    text = NUMBER.sub("", line.text)
    if len(text) > 150 or not (line.starts_block or text != line.text) or ANSWER.match(text):
        return
    bold = _EMPHASISED.fullmatch(text)
    stands_alone = line.text == line.block.text or text.isupper()
    is_short = finds_titles and len(text) <= 60 and stands_alone and text[:1].isupper() and ": " not in text
    is_title = is_short or (bold and len(bold[1]) > 1 and not bold[4])
    if is_title and re.search(r"[\w)]$", title := plain(line.text)):
        line.shape, line.heading = Shape.TITLE, title


def _pass_over_lists(lines: list[Line], headings: Collection[str]) -> None:
    """Questions that nothing answers: a checklist, or a table of contents."""
    to_come = Counter(line.heading for line in lines if line.shape)
    for is_plain, same in groupby(lines, lambda line: line.shape is Shape.PLAIN):
        row = [*same] if is_plain else []
        is_checklist = len(row) > 3 or (len(row) > 1 and re.match(r"\s*[-*+•\d]", row[0].text))
        listed = {line.heading for line in row[:-1]}
        for line in row:
            to_come[line.heading] -= 1
            comes_again = line.heading in headings or (len(row) > 1 and to_come[line.heading] > 0)
            if comes_again or (is_checklist and not (line is row[-1] and line.heading in listed)):
                line.shape = None


def _find_by_number(lines: list[Line]) -> None:
    """Between questions 3 and 5, "4. My parcel is late." is a question too."""
    numbers = {at: int(found[1]) for at, line in enumerate(lines) if (found := _ITEM_NUMBER.match(line.text))}
    asked = [at for at in numbers if lines[at].shape in (Shape.BOLD, Shape.PLAIN)]
    for start, end in pairwise(asked):
        wanted = numbers[end] - 1
        for at in range(end - 2, start, -1):
            if numbers.get(at) == wanted > numbers[start] and len(lines[at].text) <= _LONGEST:
                lines[at].shape, lines[at].heading = lines[start].shape, plain(lines[at].text)
                wanted -= 1

"""Tables. Some hold a question and its answer in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from visto.knowledge.documents.blocks import Block, Kind, asks
from visto.knowledge.documents.inline import plain
from visto.knowledge.documents.languages import language_named

ROW_DEPTH = 9

_QUESTION = re.compile(r"\b(?:questions?|preguntas?|fragen?|domand[ae]|perguntas?|vraag)\b|^(?:q|faq)$")
_ANSWER = re.compile(
    r"\b(?:answers?|respuestas?|antwort(?:en)?|r[ée]ponses?|rispost[ae]|respostas?|antwoord)\b"
)
_TITLE = re.compile(r"\b(?:title|t[ií]tulo|titel|titre|titolo|subject|topic|prompt)\b")
_BODY = re.compile(r"\b(?:body|content|te[xs]t[eo]?|contenido|inhalt|contenu|contenuto|response|reply)\b|^a$")
_ABOUT = re.compile(r"\b(?:id|no|nr|number|type|date|status|count|url|author|category)\b")
_LANGUAGE = re.compile(r"lang(?:uage|ue)?(?: code)?|locale|idioma|lengua|sprache|lingua")


@dataclass(frozen=True)
class Columns:
    questions: list[int]
    answer: int
    language: str | None = None


def names_questions(header: Sequence[str]) -> list[Columns]:
    """The columns that a header row names, with one set for each language in "Question (de)"."""
    names = [_name(cell) for cell in header]
    named = [(at, name) for at, name in enumerate(names) if len(name) < 40 and not _ABOUT.search(name)]
    named = [(at, name) for at, name in named if not asks(header[at])]
    questions, answers = (
        [at for at, name in named if first.search(name)] or [at for at, name in named if second.search(name)]
        for first, second in ((_QUESTION, _TITLE), (_ANSWER, _BODY))
    )
    found: dict[str | None, Columns] = {}
    for answer in (at for at in answers if at not in questions):
        language = _language_in(names[answer])
        if own := [at for at in questions if _language_in(names[at]) in (language, None)]:
            found.setdefault(language, Columns(own, answer, language))
    return [*found.values()]


def language_column(header: Sequence[str]) -> int | None:
    return next((at for at, cell in enumerate(header) if _LANGUAGE.fullmatch(_name(cell))), None)


def asking_column(rows: Sequence[Sequence[str]]) -> int | None:
    """The first column in which most cells are questions."""
    for at in range(min(map(len, rows), default=0) - 1):
        asking = sum(asks(row[at]) for row in rows)
        if asking and 2 * asking >= len(rows):
            return at
    return None


def blocks_of(rows: list[list[str]]) -> list[Block]:
    """Each cell is Markdown."""
    if not (rows := [row for row in rows if any(row)]):
        return []
    width = max(map(len, rows))
    if width == 1 or (len(rows) == 1 and not asks(rows[0][0])):
        return [Block(Kind.TEXT, cell) for row in rows for cell in row if cell]
    has_header = bool(names_questions(rows[0]))
    body = [row[1:] if width == 3 and re.fullmatch(r"\d+\W?", row[0]) else row for row in rows[has_header:]]
    if (
        body
        and max(map(len, body)) == 2
        and (has_header or asking_column([[*row, ""][:2] for row in body]) == 0)
    ):
        return [block for row in body for block in _answer(row)]
    if has_header and width > 2 and any(asks(cell) for row in rows[1:] for cell in row):
        at = names_questions(rows[0])[0].questions[0]
        return [block for row in rows[1:] for block in _answer(_labelled(row, rows[0], at))]
    lines = [_line([*rows[0], *[""] * (width - len(rows[0]))]), _line(["---"] * width), *map(_line, rows[1:])]
    return [Block(Kind.TABLE, "\n".join(lines))]


def _labelled(row: list[str], header: list[str], question: int) -> list[str]:
    """A row's question, and as its answer all the other cells."""
    answer = names_questions(header)[0].answer
    cells = dict(enumerate(row))
    others = [
        f"{plain(name)}: {cells[at]}"
        for at, name in enumerate(header)
        if cells.get(at) and at not in (question, answer)
    ]
    return [cells.get(question, ""), cells.get(answer, ""), *others]


def _answer(row: list[str]) -> list[Block]:
    question, *texts = row
    if not any(texts) and not asks(question):  # It names a group of questions.
        return [Block(Kind.HEADING, plain(question), ROW_DEPTH - 1)]
    heading = [Block(Kind.HEADING, plain(question), ROW_DEPTH, is_marked=True)] if question else []
    return [*heading, *(Block(Kind.TEXT, text) for text in texts if text), Block(Kind.END, depth=ROW_DEPTH)]


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(re.sub(r"\n+", "<br>", cell).replace("|", r"\|") for cell in cells) + " |"


def _name(cell: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:100]).lower()))


def _language_in(name: str) -> str | None:
    words = name.split()
    return language_named(words[-1]) or language_named(words[0]) if len(words) == 2 else None

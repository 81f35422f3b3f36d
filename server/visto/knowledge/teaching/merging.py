"""Joins what was saved in the inbox with the answers of files and sites."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from sqlmodel import col, select

from visto.db import Tx
from visto.db.tables import SavedAnswer, Wording
from visto.knowledge.answers import Answer
from visto.knowledge.languages import with_languages
from visto.knowledge.matching import base_language
from visto.knowledge.spelling import word_for_word


class Taught(NamedTuple):
    answers: list[SavedAnswer]
    """Newest first."""
    wordings: list[Wording]


def taught(tx: Tx, agent: str) -> Taught:
    answers = select(SavedAnswer).where(SavedAnswer.agent == agent)
    wordings = select(Wording).where(Wording.agent == agent)
    return Taught(
        tx.all(answers.order_by(col(SavedAnswer.at).desc(), col(SavedAnswer.id))),
        tx.all(wordings.order_by(col(Wording.at), col(Wording.id))),
    )


def merged(own: Taught, others: Sequence[Answer], languages: Sequence[str]) -> list[Answer]:
    """The saved answers come first, and no other answer keeps a question that one of them has."""
    added = defaultdict(list)
    for wording in own.wordings:
        added[wording.answer_id].append(wording.text)
    saved = [
        with_languages(
            [Answer((*row.questions,), row.text, row.language, id=row.id, is_saved=True)], languages
        )[0]
        for row in own.answers
    ]
    saved, read = (
        [_with(one, added[one.id]) if one.id in added else one for one in answers]
        for answers in (saved, _identified(with_languages(others, languages)))
    )
    return _without_rivals(saved, read) if saved else read


def share_language(one: str | None, other: str | None) -> bool:
    return not (one and other) or base_language(one) == base_language(other)


def _identified(answers: Sequence[Answer]) -> Iterator[Answer]:
    """An id comes from the place and the heading, so that it outlasts a change of the text."""
    seen = Counter[tuple[str | None, str]]()
    for answer in answers:
        place = (answer.url.partition("#")[0] if answer.url else answer.file, answer.title)
        seen[place] += 1
        yield replace(answer, id=sha256(ascii((*place, seen[place])).encode()).hexdigest()[:32])


def _without_rivals(saved: list[Answer], read: list[Answer]) -> list[Answer]:
    """One that loses its heading is replaced, and leaves its other questions to the saved answer."""
    holders = defaultdict(list)
    for number, answer in enumerate(saved):
        for question in answer.questions:
            holders[word_for_word(question)].append(number)

    def holder(question: str, language: str | None) -> int | None:
        numbers = holders.get(word_for_word(question), ())
        return next((at for at in numbers if share_language(saved[at].language, language)), None)

    kept = []
    for answer in read:
        rest = [one for one in answer.questions[1:] if holder(one, answer.language) is None]
        if (heir := holder(answer.title, answer.language)) is None:
            kept.append(replace(answer, questions=(answer.questions[0], *rest)))
        else:
            saved[heir] = _with(saved[heir], rest)
    return [*saved, *kept]


def _with(answer: Answer, questions: Sequence[str]) -> Answer:
    return replace(answer, questions=(*dict.fromkeys([*answer.questions, *questions]),))

"""Numbers the parts of each article, and finds the parts that hold a query's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log

from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import folded_words
from visto.knowledge.answers import Answer

PART_CHARS = 1800
TITLE_CHARS = 200
QUERY_WORDS = 24


@dataclass(frozen=True, eq=False)
class Passage:
    answer: Answer
    text: str
    number: int
    of: int
    words: str
    """Folded, each after a space."""

    def __str__(self) -> str:
        part = f" (part {self.number} of {self.of})" if self.of > 1 else ""
        where = {"Under": self.answer.context[:TITLE_CHARS], "Page": self.answer.url}
        lines = [f"{label}: {value}" for label, value in where.items() if value]
        return "\n".join([f"Title: {_title(self.answer)}{part}", *lines, self.text.strip()])


class Articles:
    """An article is the answers in a row that have the same heading. Most have only one."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self.answers = answers
        self.passages: list[Passage] = []
        self.of: dict[Answer, list[Passage]] = {}
        """All parts of the article that an answer belongs to."""
        for _, run in groupby(answers, lambda one: (one.questions[0], one.language, one.file, one.url)):
            texts = [(answer, text) for answer in run for text in _parts(answer.text)]
            article = [
                Passage(answer, text, number, len(texts), _words(answer, text))
                for number, (answer, text) in enumerate(texts, 1)
            ]
            self.passages += article
            self.of |= {answer: article for answer, _ in texts}


def _title(answer: Answer) -> str:
    return answer.questions[0][:TITLE_CHARS]


def _words(answer: Answer, text: str) -> str:
    return " " + " ".join(folded_words(f"{_title(answer)} {text}"))


def best_first(passages: Sequence[Passage], query: str, language: str) -> list[Passage]:
    """Those with any of its words. A rare word counts most, and an ending may differ."""
    words = [word for word in folded_words(query) if word not in phrases(COMMON_WORDS, language)]
    scores: dict[Passage, float] = {}
    for word in [*dict.fromkeys(words)][:QUERY_WORDS]:
        beginning = " " + (word[: max(4, len(word) - 2)] if word.isalpha() else word)
        holders = [one for one in passages if beginning in one.words]
        for one in holders:
            scores[one] = scores.get(one, 0) + log(1 + len(passages) / len(holders))
    return sorted(scores, key=lambda one: (-scores[one], one.answer.language not in (language, None)))


def _parts(text: str) -> Iterator[str]:
    """Cut between paragraphs if it can be, or else between lines, sentences or words."""
    start = 0
    while len(text) - start > PART_CHARS:
        cuts = (
            text.rfind(gap, start + PART_CHARS // 2, start + PART_CHARS) for gap in ("\n\n", "\n", ". ", " ")
        )
        end = next((cut + 1 for cut in cuts if cut > 0), start + PART_CHARS)
        yield text[start:end]
        start = end
    yield text[start:]

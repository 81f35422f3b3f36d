"""Divides a long answer into parts that fit a prompt, and finds the parts that hold a query's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log

from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import folded_words
from visto.knowledge.files import MAX_ANSWERS, Answer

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
        return f"Title: {self.answer.questions[0][:TITLE_CHARS]}{part}\n{self.text.strip()}"


@lru_cache(4 * MAX_ANSWERS)
def passages_of(answer: Answer) -> list[Passage]:
    texts, title = [*_parts(answer.text)], answer.questions[0][:TITLE_CHARS]
    return [
        Passage(answer, text, number, len(texts), " " + " ".join(folded_words(f"{title} {text}")))
        for number, text in enumerate(texts, 1)
    ]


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

"""Finds the written answer or the action that a message is about, and says how sure that is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from visto.agent.phrases import COMMON_WORDS, phrases
from visto.agent.similarity import Space, Words
from visto.i18n import languages
from visto.i18n.amounts import amounts_in
from visto.i18n.spelling import folded_words, without_addresses

T = TypeVar("T", bound=Hashable)

SURE = 0.25
LEAD = 0.1
NEAR = 0.12
RELEVANT = 0.05
OTHER_LANGUAGE = 0.65


@dataclass(frozen=True)
class Topic(Generic[T]):
    subject: T
    examples: Sequence[str]
    language: str | None


@dataclass(frozen=True)
class Judgement(Generic[T]):
    sure: T | None
    nearest: list[T]
    """At most three, best first; the sure one is among them."""


class _Match(NamedTuple):
    subject: int
    score: float
    language: str | None


class Index(Generic[T]):
    """Immutable once built, so threads can share it."""

    def __init__(self, topics: Iterable[Topic[T]]) -> None:
        numbers: dict[T, int] = {}
        examples: dict[str | None, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for topic in topics:
            subject = numbers.setdefault(topic.subject, len(numbers))
            examples[_base(topic.language)][subject] += topic.examples
        self._subjects = list(numbers)
        self._shelves = {language: _Shelf(language, each) for language, each in examples.items()}

    def rank(self, text: str, language: str, limit: int) -> list[T]:
        """Best first, without the plainly irrelevant."""
        return [self._subjects[match.subject] for match in self._matches(text, language, limit)[:limit]]

    def judge(self, text: str, language: str) -> Judgement[T]:
        matches = self._matches(text, language, 3)
        nearest = [self._subjects[match.subject] for match in matches[:3] if match.score >= NEAR]
        return Judgement(nearest[0] if nearest and _is_sure(matches) else None, nearest)

    def _matches(self, text: str, language: str, limit: int) -> list[_Match]:
        verbatim, words = _verbatim(text), _telling_words(text)
        found = {name: shelf.matches(verbatim, words, limit) for name, shelf in self._shelves.items()}
        own = [*found.pop(_base(language), []), *found.pop(None, [])]
        # Another language is heard only where it does clearly better. Otherwise it holds translations.
        best = max((match.score for match in own), default=0)
        other = max(found.values(), key=lambda matches: matches[0].score if matches else 0, default=[])
        heard = [match for match in other if match.score * OTHER_LANGUAGE > best]
        if heard:
            own = [match for match in own if match.language is None] + other
        by_subject: dict[int, _Match] = {}
        for match in sorted(own, key=lambda match: -match.score):
            by_subject.setdefault(match.subject, match)
        return list(by_subject.values())


class _Shelf:
    """One language's topics. Apart from the others, since what is a rare word depends on the language."""

    def __init__(self, language: str | None, examples: dict[int, list[str]]) -> None:
        self._language = language
        self._subjects = list(examples)
        self._verbatim: dict[str, set[int]] = defaultdict(set)
        for row, texts in enumerate(examples.values()):
            for text in texts:
                self._verbatim[_verbatim(text)].add(row)
        spoken = [language] if language else {"en", *languages()}
        common = {
            word for each in spoken if each in {"en", *languages()} for word in phrases(COMMON_WORDS, each)
        }
        self._space = Space([[_telling_words(text) for text in texts] for texts in examples.values()], common)

    def matches(self, verbatim: str, words: Words, limit: int) -> list[_Match]:
        scores = self._space.scores(words)
        # A button sends its question back word for word, and that must settle it.
        scores[list(self._verbatim.get(verbatim, ()))] = 2
        rows = np.flatnonzero(scores >= RELEVANT)
        best = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
        return [_Match(self._subjects[row], float(scores[row]), self._language) for row in best]


def _is_sure(matches: list[_Match]) -> bool:
    best, rival = matches[0].score, matches[1].score if len(matches) > 1 else 0
    return best >= SURE and best - rival >= LEAD


def _base(language: str | None) -> str | None:
    return language and language.lower().split("-")[0]


def _verbatim(text: str) -> str:
    return " ".join(folded_words(text)) or text.strip()


def _telling_words(text: str) -> Words:
    """Amounts and addresses are an action's data, and say nothing about which action it is."""
    text = without_addresses(text)
    for amount in reversed(amounts_in(text, None)):
        if not text[amount.start : amount.end].isdigit():
            text = f"{text[: amount.start]} {text[amount.end :]}"
    return folded_words(text)

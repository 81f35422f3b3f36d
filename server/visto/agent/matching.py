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

# Chosen on tests/language/shop, as docs/knowledge.md describes.
SURE = 0.37
LEAD = 0.1
NEAR = 0.15
RELEVANT = 0.1
OTHER_LANGUAGE = 0.65
_VERBATIM = 2  # Above any score: a button sends its question back word for word, and that must settle it.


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
        own, unlabelled = found.pop(_base(language), []), found.pop(None, [])
        if own and own[0].score == _VERBATIM:
            unlabelled = [match for match in unlabelled if match.score < _VERBATIM]
        other = max(found.values(), key=_best, default=[])
        # Other languages mostly hold translations. One is heard only where it does clearly better,
        # and then in place of the visitor's, so that an answer never competes with itself.
        is_better = _best(other) * OTHER_LANGUAGE > _best(own + unlabelled)
        heard = unlabelled + (other if is_better and (_best(other) >= SURE or _best(own) < NEAR) else own)
        by_subject: dict[int, _Match] = {}
        for match in sorted(heard, key=lambda match: -match.score):
            by_subject.setdefault(match.subject, match)
        return list(by_subject.values())


class _Shelf:
    """One language's topics. Apart from the others, since what is a rare word depends on the language."""

    def __init__(self, language: str | None, examples: dict[int, list[str]]) -> None:
        self._subjects = list(examples)
        self._verbatim: dict[str, set[int]] = defaultdict(set)
        for row, texts in enumerate(examples.values()):
            for text in texts:
                self._verbatim[_verbatim(text)].add(row)
        spoken = [each for each in {"en", *languages()} if language in (None, _base(each))]
        common = {word for each in spoken for word in phrases(COMMON_WORDS, each)}
        self._space = Space([[_telling_words(text) for text in texts] for texts in examples.values()], common)

    def matches(self, verbatim: str, words: Words, limit: int) -> list[_Match]:
        scores = self._space.scores(words)
        scores[list(self._verbatim.get(verbatim, ()))] = _VERBATIM
        rows = np.flatnonzero(scores >= RELEVANT)
        best = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
        return [_Match(self._subjects[row], float(scores[row])) for row in best]


def _best(matches: list[_Match]) -> float:
    return max((match.score for match in matches), default=0)


def _is_sure(matches: list[_Match]) -> bool:
    return _best(matches) >= max(SURE, _best(matches[1:]) + LEAD)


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

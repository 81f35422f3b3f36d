"""Finds the written answer or the action that a message is about, and says how sure that is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from visto.i18n import languages
from visto.i18n.amounts import amounts_in
from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import folded_words, without_addresses
from visto.knowledge.similarity import Space, Words

T = TypeVar("T", bound=Hashable)

# Chosen on tests/knowledge/shop, as docs/knowledge.md describes.
SURE = 0.37
LEAD = 0.1
NEAR = 0.15
RELEVANT = 0.1
OTHER_LANGUAGE = 0.65
_VERBATIM = 2  # Above any score, so that a button, which sends its question word for word, always wins.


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
        self._languages = list(examples)
        rows = [row for each in examples.values() for row in each.items()]
        self._subject_of = [subject for subject, _ in rows]
        self._verbatim: dict[str, set[int]] = defaultdict(set)
        for row, (_, texts) in enumerate(rows):
            for text in texts:
                self._verbatim[_verbatim(text)].add(row)
        told = [[[*map(_telling_words, texts)] for texts in each.values()] for each in examples.values()]
        self._space = Space([*zip(told, map(_common_words, examples), strict=True)]) if rows else None

    def rank(self, text: str, language: str, limit: int) -> list[T]:
        """Best first, without the plainly irrelevant."""
        return [self._subjects[match.subject] for match in self._matches(text, language, limit)[:limit]]

    def judge(self, text: str, language: str) -> Judgement[T]:
        matches = self._matches(text, language, 3)
        nearest = [self._subjects[match.subject] for match in matches[:3] if match.score >= NEAR]
        return Judgement(nearest[0] if nearest and _is_sure(matches) else None, nearest)

    def _matches(self, text: str, language: str, limit: int) -> list[_Match]:
        own, unlabelled, other = self._by_language(text, _base(language), limit)
        if own and own[0].score == _VERBATIM:
            unlabelled = [match for match in unlabelled if match.score < _VERBATIM]
        # Other languages mostly hold translations. One is used only where it matches clearly better,
        # and then in place of the visitor's, so that an answer never competes with itself.
        is_better = _best(other) * OTHER_LANGUAGE > _best(own + unlabelled)
        heard = unlabelled + (other if is_better and (_best(other) >= SURE or _best(own) < NEAR) else own)
        by_subject: dict[int, _Match] = {}
        for match in sorted(heard, key=lambda match: -match.score):
            by_subject.setdefault(match.subject, match)
        return list(by_subject.values())

    def _by_language(self, text: str, own: str | None, limit: int) -> list[list[_Match]]:
        """The best matches in the visitor's language, in none, and in the best of the others."""
        if not self._space:
            return [[], [], []]
        scores, firsts = self._space.scores(_telling_words(text)), self._space.firsts
        for row in self._verbatim.get(_verbatim(text), ()):
            scores[row] = _VERBATIM
        best = dict(zip(self._languages, np.maximum.reduceat(scores, firsts[:-1]).tolist(), strict=True))

        def matches(language: str | None) -> list[_Match]:
            if best.get(language, 0) < RELEVANT:
                return []
            first, end = firsts[self._languages.index(language) :][:2]
            rows = first + (scores[first:end] >= RELEVANT).nonzero()[0]
            rows = rows[(-scores[rows]).argsort(kind="stable")[:limit]]
            found = zip(rows.tolist(), scores[rows].tolist(), strict=True)
            return [_Match(self._subject_of[row], score) for row, score in found]

        others = [language for language in best if language not in (own, None)]
        return [matches(own), matches(None), matches(max(others, key=best.__getitem__)) if others else []]


def _common_words(language: str | None) -> set[str]:
    spoken = [each for each in {"en", *languages()} if language in (None, _base(each))]
    return {word for each in spoken for word in phrases(COMMON_WORDS, each)}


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

"""Matches a message by its spelling: alone where there is no encoder, and otherwise as a second opinion."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from visto.i18n import languages
from visto.i18n.amounts import amounts_in
from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import folded_words, without_addresses
from visto.knowledge.full_text import FullText
from visto.knowledge.matching import VERBATIM, Certainty, Judgement, Match, T, Topic, base_language
from visto.knowledge.similarity import Space

# Chosen on tests/knowledge/shop, as docs/knowledge.md describes. Each is a score, and a lead over the next.
_GRADES = {Certainty.CERTAIN: (0.42, 0.15), Certainty.SURE: (0.37, 0.1), Certainty.LIKELY: (0.25, 0.05)}
_NEAR, _RELEVANT, _OTHER_LANGUAGE, _SPELT_ALIKE = 0.15, 0.1, 0.65, 0.37
_ANSWER_TEXT, _PASSAGE_TEXT = 0.3, 0.6

Scores = NDArray[np.floating]


class Row(NamedTuple, Generic[T]):
    """One subject in one language."""

    subject: T
    language: str | None
    examples: list[str]
    text: str
    is_passage: bool


class SpellingIndex(Generic[T]):
    """Immutable once built, so threads can share it."""

    def __init__(self, topics: Iterable[Topic[T]]) -> None:
        by_language: dict[str | None, dict[T, Row[T]]] = defaultdict(dict)
        for topic in topics:
            row = Row(topic.subject, base_language(topic.language), [], topic.text, topic.is_passage)
            if topic.examples:
                by_language[row.language].setdefault(row.subject, row).examples.extend(topic.examples)
        self.rows = [row for rows in by_language.values() for row in rows.values()]
        self._languages = list(by_language)
        self._verbatim: dict[str, dict[int, str]] = defaultdict(dict)
        for number, row in enumerate(self.rows):
            for example in row.examples:
                self._verbatim[word_for_word(example)].setdefault(number, example)
        told = [
            (
                [[folded_words(without_data(one)) for one in row.examples] for row in rows.values()],
                _common(key),
            )
            for key, rows in by_language.items()
        ]
        self._space = Space(told) if self.rows else None
        texts = [f"{row.examples[0]} {row.text}" if row.is_passage else row.text for row in self.rows]
        self._full_text = FullText(texts, _common(None))
        self._text_weights = np.array(
            [_PASSAGE_TEXT if row.is_passage else _ANSWER_TEXT for row in self.rows]
        )

    def verbatim(self, text: str, language: str) -> Judgement[T] | None:
        """For a message that is an example word for word. It costs one look-up."""
        found = self._verbatim.get(word_for_word(text), {})
        for wanted in (base_language(language), None, *self._languages):
            rows = {number: self.rows[number] for number in found if self.rows[number].language == wanted}
            if rows:
                return Judgement([Match(row.subject, VERBATIM, found[at]) for at, row in rows.items()], grade)
        return None

    def scores(self, text: str) -> Scores:
        """From 0 to 1 for each row."""
        return self._space.scores(folded_words(without_data(text))) if self._space else np.zeros(0)

    def with_texts(self, scores: Scores, text: str) -> Scores:
        """A word that only the answer has, such as a country's name, speaks for it too."""
        raised: Scores = scores + (1 - scores) * self._text_weights * self._full_text.shares(text)
        return raised

    def contains(self, text: str, example: str) -> bool:
        wanted = self._full_text.stems(example)
        return bool(wanted) and wanted <= self._full_text.stems(text)

    def language_of(self, scores: Scores, given: str, nothing: float = 0) -> str | None:
        """The conversation's language, unless the message is spelt clearly more like another.

        Any better match will do where the conversation's language scores below `nothing`.
        """
        own = base_language(given)
        if not self._space:
            return own
        firsts = self._space.firsts[:-1]
        best = dict(zip(self._languages, np.maximum.reduceat(scores, firsts).tolist(), strict=True))
        expected = max(best.pop(own, 0), best.pop(None, 0))
        other = max(best, key=best.__getitem__, default=None)
        is_better = other and best[other] * _OTHER_LANGUAGE > expected
        return other if is_better and (best[other] >= _SPELT_ALIKE or expected < nothing) else own

    def judge(self, text: str, language: str, limit: int = 8) -> Judgement[T]:
        scores = self.scores(text)
        # Other languages mostly hold translations, and an answer must not compete with itself.
        heard = (self.language_of(scores, language, _NEAR), None)
        scores = self.with_texts(scores, text)
        relevant = (scores >= _RELEVANT).nonzero()[0]
        words, matches = {*folded_words(text)}, dict[T, Match[T]]()
        for number in relevant[(-scores[relevant]).argsort(kind="stable")].tolist():
            if (row := self.rows[number]).language in heard and row.subject not in matches:
                nearest = max(row.examples, key=lambda example: len(words & {*folded_words(example)}))
                matches[row.subject] = Match(row.subject, float(scores[number]), nearest)
            if len(matches) == limit:
                break
        return Judgement([*matches.values()], grade)


def grade(match: Match[T], lead: float) -> Certainty:
    reached = (level for level, least in _GRADES.items() if match.score >= least[0] and lead >= least[1])
    return next(reached, Certainty.NEAR if match.score >= _NEAR else Certainty.NONE)


def without_data(text: str) -> str:
    """Amounts and addresses are an action's data, and say nothing about which action it is."""
    text = without_addresses(text)
    for amount in reversed(amounts_in(text, None)):
        if not text[amount.start : amount.end].isdigit():
            text = f"{text[: amount.start]} {text[amount.end :]}"
    return text


def _common(language: str | None) -> set[str]:
    spoken = [each for each in {"en", *languages()} if language in (None, base_language(each))]
    return {word for each in spoken for word in phrases(COMMON_WORDS, each)}


def word_for_word(text: str) -> str:
    """Equal for texts that differ only in case, accents and punctuation."""
    return " ".join(folded_words(text)) or text.strip()

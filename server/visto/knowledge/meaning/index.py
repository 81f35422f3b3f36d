"""Matches a message by its meaning, and says how certain that is. docs/knowledge.md has the method."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import exp
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from visto.i18n.spelling import without_addresses
from visto.knowledge.matching import Certainty, Judgement, Match, T, base_language
from visto.knowledge.meaning.encoder import Vectors
from visto.knowledge.meaning.translations import translations, unit
from visto.knowledge.spelling import Row, SpellingIndex

Encode = Callable[[Sequence[str]], Vectors]

# Fitted as docs/knowledge.md describes, on none of the sets that it reports.
_CENTRE, _SPELLING, _TEXT = 0.6, 0.15, 0.5
_BY_SCORE, _BY_LEAD, _BIAS = 9.75, 9.46, -5.68
_GRADES = {Certainty.CERTAIN: 0.88, Certainty.SURE: 0.8, Certainty.LIKELY: 0.5, Certainty.NEAR: 0.17}
_FOREIGN_GRADES = _GRADES | {Certainty.CERTAIN: 0.8, Certainty.SURE: 0.58, Certainty.LIKELY: 0.45}
_CLEAR_LEAD = 0.12
_SHRINKAGE, _IMAGINED_EXAMPLES = 0.5, 3
_PIECE_CHARS, _MOST_PIECES = 60, 6
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_RELEVANT, _ANY_RIVAL, _SPARE_CANDIDATES = 0.3, 0.37, 4
_REFERENCE = re.compile(r"#?\b\d{5,}\b")
"""Such as an order's number, which only blurs a sentence's meaning."""
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f\W]")


class MeaningIndex(Generic[T]):
    """Immutable once built, so threads can share it. A topic here is a subject with its translations."""

    def __init__(self, spelling: SpellingIndex[T], encode_examples: Encode, encode: Encode) -> None:
        self._spelling, self._encode, rows = spelling, encode, spelling.rows
        self._sizes = sizes = [len(texts) for texts in map(_examples_of, rows)]
        row_of = np.repeat(np.arange(len(rows)), sizes)
        self.subjects = frozenset(row.subject for row in rows)
        examples = encode_examples([example for row in rows for example in _examples_of(row)])
        with_text = [number for number, row in enumerate(rows) if row.text and not row.is_passage]
        texts = encode_examples([rows[number].text for number in with_text])

        gist = unit(_sums(examples, row_of))
        gist[with_text] += texts
        self._topics = translations(rows, unit(gist))
        self._topic_of = np.empty(len(rows), int)
        for topic, numbers in enumerate(self._topics):
            self._topic_of[numbers] = topic
        self._own_rows = self._rows_by_language()
        self._passages = {row.subject for row in rows if row.is_passage}

        topic_of = self._topic_of[row_of]
        self._mean = examples.sum(0) / (len(examples) + _IMAGINED_EXAMPLES)
        self._stretch = _stretch(examples, topic_of)
        placed = self._placed(examples)
        self._centres = np.hstack([unit(_sums(half, topic_of)) for half in np.hsplit(placed, 2)])
        of_rows = np.split(placed, np.cumsum(sizes)[:-1])
        self._examples = [np.vstack([of_rows[at] for at in numbers]) for numbers in self._topics]
        self._texts = dict(zip(with_text, self._placed(texts), strict=True))

    def judge(self, text: str, language: str, limit: int = 8) -> Judgement[T]:
        """Call it from a thread: it takes some milliseconds."""
        if not _WORD.search(said := " ".join(_REFERENCE.sub("", without_addresses(text)).split())):
            return Judgement([], grade)
        # Halved, so that a product with a placed vector is the mean of its two cosines.
        asked, spelt = self._placed(self._encode([said]))[0] / 2, self._spelling.scores(text)
        heard = self._spelling.language_of(spelt, language)
        spelt = self._spelling.with_texts(spelt, text)
        own = self._own_rows.get(heard, self._own_rows[None])
        # A product of matrix and vector would wake every core, and these then spin.
        centres, spelling = np.vecdot(self._centres, asked), np.where(own >= 0, spelt[own], 0)
        roughly = (1 - _SPELLING) * centres + _SPELLING * spelling
        count, found = min(len(roughly), limit + _SPARE_CANDIDATES), []
        for topic in np.argpartition(-roughly, count - 1)[:count].tolist():
            match = self._refine(topic, asked, float(centres[topic]), (base_language(language), heard))
            blend = (1 - _SPELLING) * match.score + _SPELLING * float(spelling[topic])
            found.append((blend, replace(match, is_foreign=bool(own[topic] < 0))))
        found.sort(key=lambda one: -one[0])
        found = found[:2] + [one for one in found[2:] if one[1].score >= _RELEVANT]
        if found[0][1].score < _RELEVANT:
            return Judgement([], grade)
        if found[0][1].is_foreign:  # Spelling says nothing about it, so its rivals go without that too.
            return Judgement([match for _, match in found[:limit]], grade)
        best, *others = (replace(match, score=blend) for blend, match in found[:limit])
        # A passage's heading, such as "Delivery", is in many a message that it does not answer.
        is_contained = best.subject not in self._passages and self._spelling.contains(text, best.example)
        return Judgement([replace(best, is_contained=is_contained), *others], grade)

    def _refine(self, topic: int, asked: Vectors, centre: float, wanted: Sequence[str | None]) -> Match[T]:
        """The topic's score by meaning alone, with its subject in the first wanted language that it has."""
        rows, numbers = self._spelling.rows, self._topics[topic]
        near = np.vecdot(self._examples[topic], asked).tolist()
        nearest = max(near)
        score = _CENTRE * centre + (1 - _CENTRE) * nearest
        in_order = (at for one in (*wanted, None, "en") for at in numbers if rows[at].language == one)
        best = next(in_order, numbers[0])
        if rows[best].is_passage:  # A question is about one of its sentences, and not about their mean.
            return Match(rows[best].subject, max(score, nearest), rows[best].examples[0])
        if (text := self._texts.get(best)) is not None:
            score += _TEXT * max(0.0, float(np.vecdot(text, asked)) - score)
        its = near[sum(self._sizes[at] for at in numbers[: numbers.index(best)]) :][: self._sizes[best]]
        return Match(rows[best].subject, score, rows[best].examples[its.index(max(its))])

    def _placed(self, vectors: Vectors) -> Vectors:
        """Each vector as it is, and beside it with what sets this agent's topics apart stretched."""
        centred = vectors - self._mean
        stretched = (
            np.vecdot(self._stretch, centred)[None] if len(vectors) == 1 else centred @ self._stretch.T
        )
        return np.hstack([vectors, unit(stretched)])

    def _rows_by_language(self) -> dict[str | None, NDArray[np.int_]]:
        """For each language, each topic's row in it, or -1. An action's title alone does not count as one."""
        rows = self._spelling.rows
        own = {key: np.full(len(self._topics), -1) for key in {None, *(row.language for row in rows)}}
        for topic, numbers in enumerate(self._topics):
            for at in sorted(numbers, key=lambda at: rows[at].language is not None):
                row, others = rows[at], (rows[other] for other in numbers)
                if len(row.examples) == 1 and any(
                    o.subject == row.subject and o.examples[1:] for o in others
                ):
                    continue
                for key in [row.language] if row.language else own:
                    own[key][topic] = at
        return own


def _examples_of(row: Row[T]) -> list[str]:
    """A passage is read a sentence or two at a time, each under its heading."""
    if not row.is_passage:
        return row.examples
    pieces, least = [""], max(_PIECE_CHARS, len(row.text) // _MOST_PIECES)
    for sentence in _SENTENCE_END.split(row.text):
        if len(pieces[-1]) >= least:
            pieces.append("")
        pieces[-1] = f"{pieces[-1]} {sentence}".strip()
    return [*row.examples, *(f"{row.examples[0]}: {piece}" for piece in pieces)]


def confidence(score: float, lead: float) -> float:
    """About how often a match like this is right."""
    return 1 / (1 + exp(-(_BY_SCORE * score + _BY_LEAD * lead + _BIAS)))


def grade(match: Match[T], lead: float) -> Certainty:
    # Among few topics there may be no real rival, and the lead would say more than it knows.
    found = confidence(match.score, min(lead, max(0, match.score - _ANY_RIVAL)))
    grades = _FOREIGN_GRADES if match.is_foreign else _GRADES
    reached = (level for level, least in grades.items() if found >= least)
    level = next(reached, Certainty.NONE)
    if match.is_contained and lead >= _CLEAR_LEAD and level is Certainty.LIKELY:
        return Certainty.SURE  # It is the example with some words added.
    return level if lead >= 0.02 else min(level, Certainty.NEAR)


def _stretch(examples: Vectors, topic_of: NDArray[np.int_]) -> Vectors:
    """Shrinks the directions in which one topic's examples differ, since those do not change the topic."""
    spread = examples - (_sums(examples, topic_of) / np.bincount(topic_of)[:, None])[topic_of]
    scatter = spread.T @ spread + _SHRINKAGE * np.eye(spread.shape[1])
    return np.linalg.inv(np.linalg.cholesky(scatter)).astype(np.float32)


def _sums(vectors: Vectors, owners: NDArray[np.int_]) -> Vectors:
    order = owners.argsort(kind="stable")
    return np.add.reduceat(vectors[order], np.searchsorted(owners[order], np.arange(owners.max() + 1)))

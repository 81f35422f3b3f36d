"""How alike a message and each topic are, by TF-IDF over words, pairs of words and pieces of words."""

from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import chain, pairwise
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
_Floats = NDArray[np.floating]
_Ints = NDArray[np.integer]

# Chosen on tests/language/shop, as docs/knowledge.md describes.
_PIECE_SIZES = range(2, 7)
_PIECE_DAMPING = 0.3  # A long word counts for more than a short one, but not by its number of pieces.
_COMMON_WORD = 0.6
_PAIR = 0.3
_COVERAGE = 0.3
_IMAGINED_TOPICS = 10  # Keeps weights sensible where there are only two or three real ones.


class Space:
    """The topics of one language. Each is the centre of its examples, stored by feature."""

    def __init__(self, topics: Sequence[Sequence[Words]], common: Set[str]) -> None:
        self._common = common
        self._size = len(topics)
        self._columns: dict[str, int] = {}
        example, column, weight = self._counted([example for topic in topics for example in topic])
        topic_of = np.repeat(np.arange(self._size), [len(topic) for topic in topics])

        # A cell is one feature of one topic. They are sorted by feature, as a message reads them.
        cells, cell = np.unique(column * self._size + topic_of[example], return_inverse=True)
        cell_column, self._topic = np.divmod(cells, self._size)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(cell_column))])

        # IDF by entropy: a word that one topic always uses and another once still points to the first.
        uses = np.bincount(cell)
        share = uses / np.bincount(cell_column, uses)[cell_column]
        self._rarest = log(self._size + _IMAGINED_TOPICS)
        self._rarity = self._rarest + np.bincount(cell_column, share * np.log(share))
        self._weight = _unit(
            np.bincount(cell, _unit(weight * self._rarity[column], example)).astype(float), self._topic
        )

    def scores(self, words: Words) -> _Floats:
        """From 0 to 1 for each topic: the cosine, blended with how much of the message it covers."""
        # An unknown number is an order's. A known one, such as a model's, tells topics apart.
        words = [word for word in words if not word.isdigit() or f" {word} " in self._columns]
        squares: dict[int | None, float] = defaultdict(float)
        for feature, weight in chain(*map(self._features, _terms(words))):
            squares[self._columns.get(feature)] += weight**2
        # What no topic has still counts in the length: that keeps a stray question far from them all.
        unseen = squares.pop(None, 0) * self._rarest**2
        if not squares:
            return np.zeros(self._size)
        columns = np.array(list(squares))
        weights = np.sqrt(list(squares.values())) * self._rarity[columns]
        lengths = self._starts[columns + 1] - self._starts[columns]
        cells = _ranges(self._starts[columns], lengths)
        asked = np.repeat(weights / sqrt((weights**2).sum() + unseen), lengths)
        topic = self._topic[cells]
        cosine = np.bincount(topic, asked * self._weight[cells], self._size)
        covered = np.bincount(topic, asked**2, self._size)
        return cosine ** (1 - _COVERAGE) * covered**_COVERAGE

    def _counted(self, examples: Sequence[Words]) -> tuple[_Ints, _Ints, _Floats]:
        """Every example's features, as (example, column, weight). Each distinct term is cut up only once."""
        numbers: dict[str, int] = {}
        used = [[numbers.setdefault(term, len(numbers)) for term in _terms(example)] for example in examples]
        features = [self._features(term) for term in numbers]
        columns = np.fromiter(
            (self._columns.setdefault(name, len(self._columns)) for name, _ in chain(*features)), int
        )
        weights = np.fromiter((weight for _, weight in chain(*features)), float)
        sizes = np.fromiter(map(len, features), int)

        term = np.fromiter(chain(*used), int)
        at = _ranges((np.cumsum(sizes) - sizes)[term], sizes[term])
        example = np.repeat(np.repeat(np.arange(len(used)), [len(each) for each in used]), sizes[term])
        distinct, same = np.unique(example * len(self._columns) + columns[at], return_inverse=True)
        example, column = np.divmod(distinct, len(self._columns))
        return example, column, np.sqrt(np.bincount(same, weights[at] ** 2))

    def _features(self, term: str) -> list[tuple[str, float]]:
        whole = f" {term} "
        is_common = all(word in self._common for word in term.split())
        if is_common or " " in term or term.isdigit():
            return [(whole, (_COMMON_WORD if is_common else 1) * (_PAIR if " " in term else 1))]
        sizes = [size for size in _PIECE_SIZES if size < len(whole)]
        pieces = [whole, *(whole[at : at + size] for size in sizes for at in range(len(whole) - size + 1))]
        return [(piece, len(pieces) ** -_PIECE_DAMPING) for piece in pieces]


def _terms(words: Words) -> list[str]:
    return [*words, *map(" ".join, pairwise(word for word in words if not word.isdigit()))]


def _unit(weights: _Floats, owners: _Ints) -> _Floats:
    """The weights, scaled so that each owner's vector has length one."""
    return weights / np.sqrt(np.bincount(owners, weights**2))[owners]


def _ranges(starts: _Ints, lengths: _Ints) -> _Ints:
    """`range(start, start + length)` for each, joined."""
    shifts: _Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.arange(len(shifts)) + shifts

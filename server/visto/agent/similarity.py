"""How alike a message and each topic are: the cosine of TF-IDF vectors over words and their pieces."""

from collections.abc import Sequence, Set
from itertools import chain, pairwise
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

P = dict(lo=3, hi=5, common=0.4, pair=0.4, whole=1.0, lenpow=0.4, prior=10, idfpow=1.0, cpow=1.0, unk=1.0)


class Space:
    """The topics of one language. Each is the centre of its examples, stored by feature."""

    def __init__(self, topics: Sequence[Sequence[Words]], common: Set[str]) -> None:
        self._common = common
        self._size = len(topics)
        self._columns: dict[str, int] = {}
        examples = [example for topic in topics for example in topic]
        topic_of = np.repeat(np.arange(self._size), [len(topic) for topic in topics])
        example, column, weight = self._counted(examples)
        width = len(self._columns)

        # Sorted by feature, then topic: the order in which a message reads them.
        cells, cell = np.unique(column * self._size + topic_of[example], return_inverse=True)
        cell_column, self._topic = np.divmod(cells, self._size)
        topics_with = np.bincount(cell_column, minlength=width)
        self._starts = np.concatenate([[0], np.cumsum(topics_with)])
        self._rarity = np.log((self._size + P["prior"]) / topics_with) ** P["idfpow"]
        self._unseen = log(self._size + P["prior"]) ** P["idfpow"] * P["unk"]

        weight = _unit(weight * self._rarity[column], example)
        total = np.bincount(cell, weight)
        self._weight = _unit(total / np.bincount(cell) ** (1 - P["cpow"]), self._topic)

    def scores(self, words: Words) -> Floats:
        """From 0 to 1, for each topic."""
        squares: dict[str, float] = {}
        for term in _terms([word for word in words if not word.isdigit() or f" {word} " in self._columns]):
            for feature, weight in self._features(term):
                squares[feature] = squares.get(feature, 0) + weight**2
        known = {
            self._columns[feature]: square for feature, square in squares.items() if feature in self._columns
        }
        if not known:
            return np.zeros(self._size)
        columns = np.array(list(known))
        weights = np.sqrt(list(known.values())) * self._rarity[columns]
        # What no topic has still counts in the length: that is what keeps a stranger's question far from all.
        unseen = (sum(squares.values()) - sum(known.values())) * self._unseen**2
        lengths = self._starts[columns + 1] - self._starts[columns]
        cells = _ranges(self._starts[columns], lengths)
        products = self._weight[cells] * np.repeat(weights / sqrt(weights @ weights + unseen), lengths)
        return np.bincount(self._topic[cells], products, self._size)

    def _counted(self, examples: Sequence[Words]) -> tuple[Ints, Ints, Floats]:
        """Each example's features as (example, column, weight). A term is cut up once, however often it occurs."""
        numbers: dict[str, int] = {}
        used = [[numbers.setdefault(term, len(numbers)) for term in _terms(example)] for example in examples]
        features = [self._features(term) for term in numbers]
        columns = np.array(
            [self._columns.setdefault(name, len(self._columns)) for name, _ in chain(*features)], int
        )
        weights = np.array([weight for _, weight in chain(*features)])
        sizes = np.array([len(each) for each in features], int)

        term = np.fromiter(chain(*used), int)
        at = _ranges((np.cumsum(sizes) - sizes)[term], sizes[term])
        example = np.repeat(np.repeat(np.arange(len(used)), [len(each) for each in used]), sizes[term])
        cells, cell = np.unique(example * len(self._columns) + columns[at], return_inverse=True)
        example, column = np.divmod(cells, len(self._columns))
        return example, column, np.sqrt(np.bincount(cell, weights[at] ** 2))

    def _features(self, term: str) -> list[tuple[str, float]]:
        whole = f" {term} "
        if " " in term:
            return [(whole, P["pair"] * (P["common"] if all(w in self._common for w in term.split()) else 1))]
        if term in self._common:
            return [(whole, P["common"])]
        if term.isdigit():
            return [(whole, 1)]
        pieces = [
            whole[at : at + size]
            for size in range(P["lo"], P["hi"] + 1)
            for at in range(len(whole) - size + 1)
            if size < len(whole)
        ]
        weight = (len(pieces) + 1) ** -P["lenpow"]
        return [(whole, weight * P["whole"]), *((piece, weight) for piece in pieces)]


def _terms(words: Words) -> list[str]:
    return [*words, *map(" ".join, pairwise(word for word in words if not word.isdigit()))]


def _unit(weights: Floats, owners: Ints) -> Floats:
    return weights / np.sqrt(np.bincount(owners, weights**2))[owners]


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges from each start, joined."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)

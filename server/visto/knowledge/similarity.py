"""How alike a message and each topic are, by TF-IDF over words, pairs of words and pieces of words."""

from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import chain, pairwise
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
_Floats = NDArray[np.floating]
_Ints = NDArray[np.integer]

# Chosen on tests/knowledge/shop, as docs/knowledge.md describes.
_PIECE_SIZES = range(2, 7)
_PIECE_DAMPING = 0.3  # A long word counts for more than a short one, but not by its number of pieces.
_COMMON_WORD = 0.6
_PAIR = 0.3
_COVERAGE = 0.3
_IMAGINED_TOPICS = 10  # Keeps weights sensible where there are only two or three real ones.
_TERMS_KEPT = 4096


class _Cells(NamedTuple):
    """A cell is one feature of one topic. They are sorted by feature, as a message reads them."""

    rarity: _Floats
    counts: _Ints
    """Like `rarity`, by feature: how many cells it has."""
    topic: _Ints
    weight: _Floats


class _Term(NamedTuple):
    """A word or a pair of words, as squared weights: of its known features, and by language of the rest."""

    columns: _Ints
    squares: _Floats
    unseen: _Floats


class Space:
    """The topics of all languages in one numbering, so that they are scored together."""

    def __init__(self, languages: Sequence[tuple[Sequence[Sequence[Words]], Set[str]]]) -> None:
        """Each language is its topics' examples, and its common words."""
        self._vocabularies = [_Vocabulary(common) for _, common in languages]
        cells = [one.learn(topics) for one, (topics, _) in zip(self._vocabularies, languages, strict=True)]
        self.firsts = np.cumsum([0, *(len(topics) for topics, _ in languages)])
        """Where each language's topics begin, and the last one's end."""
        widths = [len(one.rarity) for one in cells]
        self._offsets = np.cumsum([0, *widths])
        self._language = np.repeat(np.arange(len(cells)), widths)
        self._rarity = np.concatenate([one.rarity for one in cells])
        self._counts = np.concatenate([one.counts for one in cells])
        self._starts = np.cumsum(self._counts) - self._counts
        self._topic = np.concatenate([one.topic + self.firsts[n] for n, one in enumerate(cells)])
        self._weight = np.concatenate([one.weight for one in cells])
        features = chain(*(one.columns for one in self._vocabularies))
        self._numbers = {name[1:-1] for name in features if name[1:-1].isdigit()}
        self._look_up = lru_cache(_TERMS_KEPT)(self._weigh)

    def scores(self, words: Words) -> _Floats:
        """From 0 to 1 for each topic: the cosine, blended with how much of the message it covers."""
        # An unknown number is probably an order's. A known one, such as a product's, tells topics apart.
        terms = [self._look_up(term) for term in _terms(words) if not term.isdigit() or term in self._numbers]
        if not any(len(term.columns) for term in terms):
            return np.zeros(self.firsts[-1])
        columns, squares = _summed(terms)
        language = self._language[columns]
        # Unknown features still count in the length, which keeps an off-topic question far from every topic.
        unseen = np.add.reduce([term.unseen for term in terms])
        shares = squares / (np.bincount(language, squares, len(unseen)) + unseen)[language]
        counts = self._counts[columns]
        cells, asked = _ranges(self._starts[columns], counts), shares.repeat(counts)
        topic = self._topic[cells]
        cosine = np.bincount(topic, np.sqrt(asked) * self._weight[cells], self.firsts[-1])
        covered = np.bincount(topic, asked, self.firsts[-1])
        return cosine ** (1 - _COVERAGE) * covered**_COVERAGE

    def _weigh(self, term: str) -> _Term:
        columns, squares, unseen = [], [], np.zeros(len(self._vocabularies))
        for language, (vocabulary, offset) in enumerate(zip(self._vocabularies, self._offsets, strict=False)):
            missing = 0.0
            for feature, weight in vocabulary.features(term):
                if (column := vocabulary.columns.get(feature)) is not None:
                    columns.append(column + int(offset))
                    squares.append(weight**2)
                elif not term.isdigit():
                    missing += weight**2
            unseen[language] = missing * vocabulary.rarest**2
        order = np.argsort(known := np.array(columns, int))
        return _Term(known[order], (self._rarity[known] ** 2 * squares)[order], unseen)


class _Vocabulary:
    """One language's features. Apart from the others, since what is a rare word depends on the language."""

    def __init__(self, common: Set[str]) -> None:
        self._common = common
        self.columns: dict[str, int] = {}

    def learn(self, topics: Sequence[Sequence[Words]]) -> _Cells:
        """Each topic becomes the centre of its examples."""
        example, column, weight = self._counted([example for topic in topics for example in topic])
        topic_of = np.repeat(np.arange(len(topics)), [len(topic) for topic in topics])
        cells, cell = np.unique(column * len(topics) + topic_of[example], return_inverse=True)
        cell_column, topic = np.divmod(cells, len(topics))

        # IDF by entropy: a word that one topic always uses and another once still points to the first.
        uses = np.bincount(cell)
        share = uses / np.bincount(cell_column, uses)[cell_column]
        self.rarest = log(len(topics) + _IMAGINED_TOPICS)
        rarity = self.rarest + np.bincount(cell_column, share * np.log(share))
        centres = _unit(np.bincount(cell, _unit(weight * rarity[column], example)).astype(float), topic)
        return _Cells(rarity, np.bincount(cell_column), topic, centres)

    def _counted(self, examples: Sequence[Words]) -> tuple[_Ints, _Ints, _Floats]:
        """Every example's features, as (example, column, weight). Each distinct term is cut up only once."""
        numbers: dict[str, int] = {}
        used = [[numbers.setdefault(term, len(numbers)) for term in _terms(example)] for example in examples]
        features = [self.features(term) for term in numbers]
        columns = np.fromiter(
            (self.columns.setdefault(name, len(self.columns)) for name, _ in chain(*features)), int
        )
        weights = np.fromiter((weight for _, weight in chain(*features)), float)
        sizes = np.fromiter(map(len, features), int)

        term = np.fromiter(chain(*used), int)
        at = _ranges((np.cumsum(sizes) - sizes)[term], sizes[term])
        example = np.repeat(np.repeat(np.arange(len(used)), [len(each) for each in used]), sizes[term])
        distinct, same = np.unique(example * len(self.columns) + columns[at], return_inverse=True)
        example, column = np.divmod(distinct, len(self.columns))
        return example, column, np.sqrt(np.bincount(same, weights[at] ** 2))

    def features(self, term: str) -> list[tuple[str, float]]:
        whole = f" {term} "
        is_common = all(word in self._common for word in term.split())
        if is_common or " " in term or term.isdigit():
            return [(whole, (_COMMON_WORD if is_common else 1) * (_PAIR if " " in term else 1))]
        sizes = [size for size in _PIECE_SIZES if size < len(whole)]
        pieces = [whole, *(whole[at : at + size] for size in sizes for at in range(len(whole) - size + 1))]
        return [(piece, len(pieces) ** -_PIECE_DAMPING) for piece in pieces]


def _terms(words: Words) -> list[str]:
    return [*words, *map(" ".join, pairwise(word for word in words if not word.isdigit()))]


def _summed(terms: Sequence[_Term]) -> tuple[_Ints, _Floats]:
    """Each column once. Every term's are sorted already, and a stable sort only has to merge them."""
    columns = np.concatenate([term.columns for term in terms])
    columns = columns[order := columns.argsort(kind="stable")]
    firsts = np.concatenate([[True], columns[1:] != columns[:-1]]).nonzero()[0]
    return columns[firsts], np.add.reduceat(np.concatenate([term.squares for term in terms])[order], firsts)


def _unit(weights: _Floats, owners: _Ints) -> _Floats:
    """The weights, scaled so that each owner's vector has length one."""
    return weights / np.sqrt(np.bincount(owners, weights**2))[owners]


def _ranges(starts: _Ints, lengths: _Ints) -> _Ints:
    """`range(start, start + length)` for each, joined."""
    shifts: _Ints = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return np.arange(len(shifts)) + shifts

"""Puts together the wordings that ask the same thing."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from visto.i18n.phrases import COMMON_WORDS, phrases
from visto.i18n.spelling import fold
from visto.knowledge.meaning.encoder import Encoder, Vectors
from visto.knowledge.teaching.missed import Asked

MOST_IN_A_GROUP = 20
_READ_CHARS = 200
# Chosen on tests/knowledge/shop. Two groups for one subject do less harm than a mixed one.
_SAME_MEANING, _SAME_SPELLING = 0.86, 0.6


def grouped(asked: Sequence[Asked], encoder: Encoder | None) -> list[list[Asked]]:
    """Most asked first. Each joins the nearest group of its language. Call it from a thread."""
    if not asked:
        return []
    is_alike, least = (
        (_by_meaning(asked, encoder), _SAME_MEANING) if encoder else (_by_spelling(asked), _SAME_SPELLING)
    )
    groups: dict[int, list[Asked]] = {}
    for number, one in enumerate(asked):
        with_room = (
            first
            for first, group in groups.items()
            if group[0].language == one.language and len(group) < MOST_IN_A_GROUP
        )
        nearest = max(with_room, key=is_alike[number].tolist().__getitem__, default=number)
        groups.setdefault(nearest if is_alike[number, nearest] >= least else number, []).append(one)
    return sorted(groups.values(), key=lambda group: -sum(one.times for one in group))


def _by_meaning(asked: Sequence[Asked], encoder: Encoder) -> NDArray[np.floating]:
    vectors = np.vstack([_vector(encoder, " ".join(_telling_words(one))) for one in asked])
    return np.array([np.vecdot(vectors, vector) for vector in vectors])


@lru_cache(2000)  # In memory only: a visitor's words must not reach the file of kept vectors.
def _vector(encoder: Encoder, text: str) -> Vectors:
    return encoder.encode([text])


def _by_spelling(asked: Sequence[Asked]) -> NDArray[np.floating]:
    """The share of word stems that two have in common."""
    stems = [{fold(word)[:5] for word in _telling_words(one)} for one in asked]
    return np.array([[len(one & other) / (len(one | other) or 1) for other in stems] for one in stems])


def _telling_words(asked: Asked) -> list[str]:
    """Without the common ones, which make any two questions of the same form look alike."""
    words, common = (
        re.findall(r"\w+", asked.text[:_READ_CHARS].lower()),
        phrases(COMMON_WORDS, asked.language),
    )
    return [word for word in words if fold(word) not in common] or words

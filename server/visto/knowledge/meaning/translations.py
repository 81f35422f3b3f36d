"""Finds the answers that are translations of one another, since files do not say so."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from visto.knowledge.matching import T
from visto.knowledge.meaning.encoder import Vectors
from visto.knowledge.spelling import Row

_ALIKE = 0.8


def translations(rows: Sequence[Row[T]], vectors: Vectors) -> list[list[int]]:
    """The rows' numbers in groups: those of one subject, or answers that are each other's nearest."""
    by_subject: dict[T, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        by_subject[row.subject].append(number)
    several = [numbers for numbers in by_subject.values() if numbers[1:] or not rows[numbers[0]].text]
    by_language: dict[str | None, list[int]] = defaultdict(list)
    for number, *others in by_subject.values():
        if not others and rows[number].text:
            by_language[rows[number].language].append(number)
    groups: list[list[int]] = []
    for numbers in by_language.values():
        partners = _partners(vectors[numbers], vectors[[group[0] for group in groups]])
        for at, number in enumerate(numbers):
            if at in partners:
                groups[partners[at]].append(number)
            else:
                groups.append([number])
    return several + groups


def unit(vectors: Vectors) -> Vectors:
    lengths = np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, np.float32)


def _partners(new: Vectors, known: Vectors) -> dict[int, int]:
    if not len(known):
        return {}
    alike = new @ known.T
    theirs = alike.argmax(0)
    pairs = enumerate(alike.argmax(1).tolist())
    return {one: other for one, other in pairs if theirs[other] == one and alike[one, other] >= _ALIKE}

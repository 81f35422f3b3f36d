"""Which texts have a message's words. It reads whole texts, which would be too much for `similarity`."""

from collections import defaultdict
from collections.abc import Sequence, Set
from math import log

import numpy as np
from numpy.typing import NDArray

from visto.i18n.spelling import folded_words

_STEM = 6
_IMAGINED_TEXTS = 10  # Keeps weights sensible where there are only two or three real ones.


class FullText:
    def __init__(self, texts: Sequence[str], common: Set[str]) -> None:
        self._count, self._common = len(texts), common
        holders = defaultdict(list)
        for number, text in enumerate(texts):
            for stem in self.stems(text):
                holders[stem].append(number)
        self._holders = {stem: np.array(numbers, np.int32) for stem, numbers in holders.items()}

    def shares(self, message: str) -> NDArray[np.float64]:
        """For each text, how much of the message it has, from 0 to 1. A rare word counts most."""
        found, whole = np.zeros(self._count), 0.0
        for stem in sorted(self.stems(message)):
            holders = self._holders.get(stem)
            weight = log((self._count + _IMAGINED_TEXTS) / (1 if holders is None else len(holders)))
            whole += weight
            if holders is not None:
                found[holders] += weight
        return found / (whole or 1)

    def stems(self, text: str) -> set[str]:
        words = (
            word for word in {*folded_words(text)} - self._common if len(word) > 2 and not word.isdigit()
        )
        return {word.removesuffix("s")[:_STEM] for word in words}

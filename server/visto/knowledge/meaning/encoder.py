"""Turns texts into vectors that lie close together when they mean the same, in any language."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from visto.knowledge.meaning.model_files import PIECES, NoModel

Vectors = NDArray[np.float32]

SIZE = 384
MAX_TOKENS = 128
"""The rest of a text is not read, which bounds the cost of a long message."""
_TOKENS_AT_ONCE = 256  # A visitor's message waits for at most this much other work.
_START, _END, _UNKNOWN = 0, 2, 3


class Encoder:
    """Threads can share it. It computes on one thread of its own, without Python's lock."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        try:
            self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
            self._model = ctranslate2.Encoder(str(folder), intra_threads=1)
        except (OSError, RuntimeError, ValueError) as error:
            fix = "Delete the folder and run `visto download`."
            raise NoModel(f"The model in {folder} could not be loaded: {error}. {fix}") from None

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text."""
        tokens = [self._tokens(text) for text in texts]
        vectors = np.empty((len(texts), SIZE), np.float32)
        # Texts of one length go together, since padding costs as much as words do.
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        for length, alike in groupby(by_length, key=lambda row: len(tokens[row])):
            rows, step = [*alike], max(1, _TOKENS_AT_ONCE // length)
            for batch in (rows[at : at + step] for at in range(0, len(rows), step)):
                states = self._model.forward_batch([tokens[row] for row in batch]).last_hidden_state
                vectors[batch] = np.asarray(states)[:, 0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _tokens(self, text: str) -> list[int]:
        # XLM-R numbers its tokens one higher than SentencePiece does.
        pieces = self._pieces.encode(text[: MAX_TOKENS * 12])[: MAX_TOKENS - 2]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]

"""Keeps the vectors of headings and answers in a file, so that a restart does not compute them again."""

import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from threading import Event

import numpy as np

from visto.knowledge.meaning.encoder import SIZE, Encoder, Vectors

_AT_ONCE = 64


class Stopped(Exception):
    pass


class KeptVectors:
    """Only the operator's own texts come here, never a visitor's."""

    def __init__(self, encoder: Encoder, file: Path, stop: Event) -> None:
        self._encoder, self._file, self._stop = encoder, file, stop

    def encode(self, texts: Sequence[str]) -> Vectors:
        keys = {text: sha256(text.encode(errors="replace")).digest() for text in texts}
        with closing(self._open()) as kept:
            query = "SELECT vector FROM vector WHERE key = ?"
            found = {text: row[0] for text, key in keys.items() for row in kept.execute(query, [key])}
            missing = sorted(keys.keys() - found.keys(), key=len)
            for batch in (missing[at : at + _AT_ONCE] for at in range(0, len(missing), _AT_ONCE)):
                if self._stop.is_set():
                    raise Stopped
                found.update(zip(batch, (one.tobytes() for one in self._encoder.encode(batch)), strict=True))
                self._keep(kept, [(keys[text], found[text]) for text in batch])
        return np.frombuffer(b"".join(found[text] for text in texts), np.float32).reshape(-1, SIZE)

    def _open(self) -> sqlite3.Connection:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            return _connect(self._file)
        except (OSError, sqlite3.Error) as error:
            self._warn(error)
            return _connect(":memory:")

    def _keep(self, kept: sqlite3.Connection, rows: list[tuple[bytes, bytes]]) -> None:
        try:
            with kept:
                kept.executemany("INSERT OR IGNORE INTO vector VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            self._warn(error)

    def _warn(self, error: Exception) -> None:
        message = "Vectors cannot be kept in %s, so each start computes them again: %s"
        logging.getLogger("visto").warning(message, self._file, error)


def _connect(file: Path | str) -> sqlite3.Connection:
    kept = sqlite3.connect(file, timeout=30)
    try:
        kept.execute("CREATE TABLE IF NOT EXISTS vector (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    except sqlite3.Error:
        kept.close()
        raise
    return kept

"""Takes the sentences with an unfounded claim out of a text, whole or streamed."""

import asyncio
import re
from collections.abc import Callable

from visto.agent.claims import wordings as lists
from visto.agent.claims.evidence import Evidence, Unfounded
from visto.agent.claims.sentences import END, sentences
from visto.agent.claims.vocabulary import KINDS, likely, plain

PATIENCE = 0.15
"""Seconds after which the beginning of a sentence is shown, if it cannot be the beginning of a claim."""

_OVERLAP = 40
_LOOKS_WHOLE = re.compile(r"[^\d\s][.!?…][*_\"'”»)\s]{0,6}$|\n$")
_HELPERS = (lists.I_HAVE, lists.I_DID, lists.HAS_BEEN, lists.IS)
_BEGINS_A_CLAIM = (*KINDS, *_HELPERS, lists.PARTICIPLES, lists.PAST_TENSE)


def checked(text: str, evidence: Evidence) -> tuple[str, list[Unfounded]]:
    """The text that may be shown, and what was claimed in the rest."""
    kept, faults = [], []
    for sentence in sentences(text):
        found = evidence.unfounded(sentence)
        faults += found
        kept.append(_line_breaks(sentence) if found else sentence)
    return (re.sub(r"\n{3,}", "\n\n", "".join(kept)).strip() if faults else text), faults


def _line_breaks(sentence: str) -> str:
    return sentence[len(sentence.rstrip("\n")) :]


class CheckedPieces:
    """Streams a text on, a sentence at a time. Use it in a running event loop, and `close` it."""

    def __init__(self, show: Callable[[str], None], evidence: Evidence) -> None:
        self._show, self._evidence = show, evidence
        self._sentence, self._shown = "", 0
        self._timer: asyncio.TimerHandle | None = None

    def __call__(self, piece: str) -> None:
        start, known = 0, max(0, len(self._sentence) - _OVERLAP)
        self._sentence += piece
        for end in END.finditer(self._sentence, known):
            if end.end() > start:
                self._finish(self._sentence[start : (start := end.end())])
        self._sentence = self._sentence[start:]
        self._timer = self._timer or asyncio.get_running_loop().call_later(PATIENCE, self._show_beginning)

    def close(self, *, is_whole: bool = True) -> None:
        if self._timer:
            self._timer.cancel()
        if is_whole and self._sentence:
            self._finish(self._sentence)

    def _finish(self, sentence: str) -> None:
        if not self._evidence.unfounded(sentence):
            rest = sentence[self._shown :]
        else:
            rest = ("… " if self._shown else "") + _line_breaks(sentence)
        self._shown = 0
        if rest:
            self._show(rest)

    def _show_beginning(self) -> None:
        self._timer = None
        if _LOOKS_WHOLE.search(self._sentence[-_OVERLAP:]):
            is_safe = not self._evidence.unfounded(self._sentence)
        else:
            text = plain(self._sentence[max(0, self._shown - _OVERLAP) :])
            owns = likely(text, self._evidence.languages)
            is_safe = not any(own.has(listed, text) for own in owns for listed in _BEGINS_A_CLAIM)
            is_safe = is_safe and not self._evidence.unfounded(text)
        if is_safe and (new := self._sentence[self._shown :]):
            self._shown = len(self._sentence)
            self._show(new)

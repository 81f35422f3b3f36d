"""Labels tell a model who else has spoken. It must not write them itself."""

import re
from collections.abc import Callable

from visto.protocol import Role

LABELS = {Role.STAFF: "[A team member wrote] ", Role.SYSTEM: "[System notice] "}

# A server such as llama.cpp passes a call on as text when it has been told that no tool may be called.
_CALL_AS_TEXT = re.compile(r"<tool_call>.*?(?:</tool_call>|\Z)", re.DOTALL)
_WHOLE = {"<tool_call>", *(label.strip().casefold() for label in LABELS.values())}
_BEGINNINGS = {label[:end] for label in _WHOLE for end in range(len(label) + 1)}


def own_words(reply: str) -> str:
    """The reply without labelled lines, calls, or reasoning whose opening tag was in the prompt."""
    lines = _CALL_AS_TEXT.sub("", reply.rpartition("</think>")[2]).splitlines()
    return "\n".join(line for line in lines if not any(one in line.casefold() for one in _WHOLE)).strip()


class OwnPieces:
    """Streams a reply on, leaving out each label and the rest of its line."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._held = ""
        """What may yet become a label."""
        self._is_cut = False

    def __call__(self, piece: str) -> None:
        if not (self._held or self._is_cut or "[" in piece or "<" in piece):
            self._show(piece)
            return
        shown = ""
        for letter in piece:
            if self._is_cut and letter != "\n":
                continue
            self._held += letter
            while self._held.casefold() not in _BEGINNINGS:
                shown, self._held = shown + self._held[0], self._held[1:]
            self._is_cut = self._held.casefold() in _WHOLE
            if self._is_cut:
                self._held = ""
        if shown:
            self._show(shown)

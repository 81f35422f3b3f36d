"""Pieces of a reply that is being written. They are never stored, and reach this process's sockets only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[int, str], None]
"""Takes the number of the message that is being answered, and the next piece."""


class Previews:
    def __init__(self) -> None:
        self._listeners: dict[str, list[Listener]] = {}

    @contextmanager
    def listen(self, conversation_id: str, listener: Listener) -> Iterator[None]:
        listeners = self._listeners.setdefault(conversation_id, [])
        listeners.append(listener)
        try:
            yield
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[conversation_id]

    def show(self, conversation_id: str, question: int, text: str) -> None:
        for listener in self._listeners.get(conversation_id, ()):
            listener(question, text)

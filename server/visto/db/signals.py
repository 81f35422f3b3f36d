"""Wake-ups. A signal carries no data: whoever hears it reads again, with their own rights."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import TypeVarTuple

Ts = TypeVarTuple("Ts")

ANY = "*"


class SignalKind(StrEnum):
    CONVERSATION = "conversation"
    """By conversation: a message, a turn's end, or a change to it or to one of its approvals."""
    APPROVAL = "approval"
    """By approval: it changed."""
    TURN = "turn"
    """By conversation: a message awaits the agent."""
    PAGE = "page"
    """By conversation: a browser action awaits its page, or the page has answered."""
    OUTBOX = "outbox"
    DELIVERY = "delivery"
    MEMBER = "member"
    """By member: their rights or sessions changed."""
    ACTIONS = "actions"
    """By agent: its actions changed."""
    ERASURE = "erasure"
    """By agent: one of its conversations was erased."""


Signal = tuple[SignalKind, str]


def on_loop(loop: asyncio.AbstractEventLoop, call: Callable[[*Ts], object]) -> Callable[[*Ts], None]:
    """`call` for other threads, which hand it to the loop."""

    def hand_over(*args: *Ts) -> None:
        with suppress(RuntimeError):  # The loop may close between a commit and this call.
            loop.call_soon_threadsafe(call, *args)

    return hand_over


class Signals:
    def __init__(self) -> None:
        self._listeners: dict[Signal, tuple[Callable[[], object], ...]] = {}
        self._overhearing: tuple[Callable[[frozenset[Signal] | None], None], ...] = ()

    @contextmanager
    def listen(self, wake: Callable[[], object], kind: SignalKind, key: str = ANY) -> Iterator[None]:
        """Call `wake` on this event loop after each commit that signals the topic."""
        listener, signal = on_loop(asyncio.get_running_loop(), wake), (kind, key)
        # Tuples are replaced, never changed, because `emit` reads them from other threads.
        self._listeners[signal] = (*self._listeners.get(signal, ()), listener)
        try:
            yield
        finally:
            if others := tuple(other for other in self._listeners[signal] if other is not listener):
                self._listeners[signal] = others
            else:
                del self._listeners[signal]

    def wake_all(self) -> None:
        """For when signals may have been missed."""
        for overhearer in self._overhearing:
            overhearer(None)
        self._wake([*self._listeners])

    @contextmanager
    def overhear(self, hear: Callable[[frozenset[Signal] | None], object]) -> Iterator[None]:
        """Like `listen`, for every topic. `hear` is given the signals, or None if some were missed."""
        listener = on_loop(asyncio.get_running_loop(), hear)
        self._overhearing = (*self._overhearing, listener)
        try:
            yield
        finally:
            self._overhearing = tuple(other for other in self._overhearing if other is not listener)

    def emit(self, signals: Iterable[Signal]) -> None:
        if signals := frozenset(signals):
            for overhearer in self._overhearing:
                overhearer(signals)
            self._wake(signals)

    def _wake(self, signals: Iterable[Signal]) -> None:
        for signal in {(kind, heard) for kind, key in signals for heard in (key, ANY)}:
            for listener in self._listeners.get(signal, ()):
                listener()

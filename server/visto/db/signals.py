"""What a commit tells the rest of its node.

A signal carries no data: a listener reads again, with its own rights. A follower is handed the items that a
transaction of this node has published, which saves it that read.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from functools import partial
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")

ANY = "*"


class SignalKind(StrEnum):
    CONVERSATION = "conversation"
    """By conversation: a message, a turn's end, or a change to it or to one of its approvals."""
    APPROVAL = "approval"
    """By approval: it changed."""
    TURN = "turn"
    """By conversation: a message awaits the agent."""
    JOB = "job"
    """By approval: it is to be carried out, or its result looked for."""
    PAGE = "page"
    """By conversation: a browser action awaits its page, or the page has answered."""
    HAND_OVER = "hand_over"
    """By conversation: it has begun to wait for a person."""
    VISITOR_TYPING = "visitor_typing"
    MEMBER_TYPING = "member_typing"
    """By conversation. Its followers are handed this kind, so that a socket needs no listener for it."""
    OUTBOX = "outbox"
    DELIVERY = "delivery"
    MEMBER = "member"
    """By member: their rights or sessions changed."""
    ACTIONS = "actions"
    """By agent: its actions changed."""
    KNOWLEDGE = "knowledge"
    """By agent: its stored answers, or what is known of their sources, may have changed."""
    SITE = "site"
    """By address: a site may be due for a crawl."""
    CONFIG = "config"
    """This node has reloaded its files, or the faults in some node's files have changed."""
    ERASURE = "erasure"
    """By agent: one of its conversations was erased."""


Signal = tuple[SignalKind, str]


Call = tuple[asyncio.AbstractEventLoop, Callable[[], object]]
"""Something to be called on an event loop, by a thread that has committed."""


def call_on_loops(calls: Iterable[Call]) -> None:
    """In order, and with one wake-up for each loop."""
    by_loop: dict[asyncio.AbstractEventLoop, list[Callable[[], object]]] = defaultdict(list)
    for loop, call in calls:
        by_loop[loop].append(call)
    for loop, its_own in by_loop.items():
        with suppress(RuntimeError):  # The loop may close between a commit and this call.
            loop.call_soon_threadsafe(_call_each, its_own)


def _call_each(calls: list[Callable[[], object]]) -> None:
    for call in calls:
        call()


_Followers = dict[Signal, tuple[tuple[asyncio.AbstractEventLoop, Callable[[object], object]], ...]]


class Signals:
    def __init__(self) -> None:
        self._listeners: dict[Signal, tuple[Call, ...]] = {}
        self._followers: _Followers = {}
        self._overhearers: dict[
            None, tuple[tuple[asyncio.AbstractEventLoop, Callable[[frozenset[Signal] | None], object]], ...]
        ] = {}

    @contextmanager
    def listen(self, wake: Callable[[], object], kind: SignalKind, key: str = ANY) -> Iterator[None]:
        """Call `wake` on this event loop after each commit that gives the signal."""
        yield from _registered(self._listeners, (kind, key), (asyncio.get_running_loop(), wake))

    @contextmanager
    def follow(self, hear: Callable[[object], object], kind: SignalKind, key: str) -> Iterator[None]:
        """`hear` gets each item that this node publishes, and None when it must read for itself."""
        yield from _registered(self._followers, (kind, key), (asyncio.get_running_loop(), hear))

    @contextmanager
    def overhear(self, hear: Callable[[frozenset[Signal] | None], object]) -> Iterator[None]:
        """Like `listen`, for every signal. `hear` is given the signals, or None if some were missed."""
        yield from _registered(self._overhearers, None, (asyncio.get_running_loop(), hear))

    def calls_for(
        self, signals: Collection[Signal], published: Iterable[tuple[Signal, object]]
    ) -> Iterator[Call]:
        for signal, item in published:
            yield from ((loop, partial(hear, item)) for loop, hear in self._followers.get(signal, ()))
        for key in (key for kind, key in signals if kind is SignalKind.MEMBER_TYPING):
            followers = self._followers.get((SignalKind.CONVERSATION, key), ())
            yield from ((loop, partial(hear, SignalKind.MEMBER_TYPING)) for loop, hear in followers)
        for signal in {(kind, heard) for kind, key in signals for heard in (key, ANY)}:
            yield from self._listeners.get(signal, ())
        for loop, overhear in self._overhearers.get(None, ()) if signals else ():
            yield loop, partial(overhear, frozenset(signals))

    def from_another_node(self, signals: Collection[Signal]) -> None:
        call_on_loops(self.calls_for(signals, [(signal, None) for signal in signals]))

    def on_this_node(self, kind: SignalKind, key: str = ANY) -> None:
        call_on_loops(self.calls_for([(kind, key)], ()))

    def wake_all(self) -> None:
        """For when signals may have been missed."""
        everyone = [call for calls in [*self._listeners.values()] for call in calls]
        for hearers in [*self._followers.values(), *self._overhearers.values()]:
            everyone += [(loop, partial(hear, None)) for loop, hear in hearers]
        call_on_loops(everyone)


def _registered(registry: dict[K, tuple[T, ...]], key: K, entry: T) -> Iterator[None]:
    # Tuples are replaced, never changed, because other threads read them.
    registry[key] = (*registry.get(key, ()), entry)
    try:
        yield
    finally:
        if others := tuple(other for other in registry[key] if other is not entry):
            registry[key] = others
        else:
            del registry[key]

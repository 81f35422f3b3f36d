"""Waiting for a condition, with a time limit and a failure that says what was seen instead."""

import time
from collections.abc import Callable, Sequence
from threading import Event
from typing import TypeVar

T = TypeVar("T")

TIMEOUT = 15.0
SETTLING = 1.0
"""How long a page may trail the server."""


def wait_until(
    found: Callable[[], T | None], what: str | Callable[[], str] = "a condition", timeout: float = TIMEOUT
) -> T:
    """Return the first true value of `found`."""
    __tracebackhide__ = True
    deadline, pause = time.monotonic() + timeout, 0.002
    while not (value := found()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout:g} s for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value


class NotYet(Exception):
    """What is wanted is not on the page, but something is still under way."""


class Missing(NotYet):
    """What is wanted is not on the page, and nothing is under way that could bring it."""


def keep_trying(attempt: Callable[[], T], timeout: float = TIMEOUT) -> T:
    """Fail in the attempt's words: at the time limit, or once the same has been `Missing` for a moment."""
    __tracebackhide__ = True
    start = since = time.monotonic()
    last, pause = "", 0.005
    while True:
        try:
            return attempt()
        except NotYet as error:
            now = time.monotonic()
            if not (isinstance(error, Missing) and str(error) == last):
                since, last = now, str(error)
        if now - since > SETTLING:
            raise AssertionError(last)
        if now - start > timeout:
            raise AssertionError(f"Waited {timeout:g} s. {last}")
        time.sleep(pause := min(pause * 1.5, 0.1))


def listing(heading: str, items: Sequence[object]) -> str:
    return "\n  ".join([f"\n{heading}:", *(map(repr, items[-20:]) if items else ["nothing"])])


class Stall:
    """Holds up a stand-in's answer until it is released."""

    def __init__(self) -> None:
        self._reached, self._released = Event(), Event()

    def wait_until_reached(self, timeout: float = TIMEOUT) -> None:
        wait_until(self._reached.is_set, "a call to reach the stall", timeout)

    def release(self) -> None:
        self._released.set()

    def hold(self) -> None:
        self._reached.set()
        self._released.wait()

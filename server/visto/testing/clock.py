"""A clock that runs like the real one, and can be moved forward."""

from datetime import datetime, timedelta

from visto.clock import system_clock
from visto.config.values import read_duration


class MovableClock:
    def __init__(self) -> None:
        self._ahead = timedelta()

    def __call__(self) -> datetime:
        return system_clock() + self._ahead

    def advance(self, span: str | timedelta) -> None:
        """Move by a duration such as "24h". The server's workers notice within a quarter of a second."""
        if (step := read_duration(span)) < timedelta():
            raise ValueError("The clock only moves forward.")
        self._ahead += step

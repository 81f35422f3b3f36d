"""Lets a signal through once in each pause, however often it is given."""

from datetime import datetime, timedelta

from visto.db.signals import Signal

PAUSE = timedelta(seconds=2)


class Throttle:
    def __init__(self) -> None:
        self._passed: dict[Signal, datetime] = {}
        """Oldest first. Each call drops those whose pause is over."""

    def allows(self, signal: Signal, now: datetime) -> bool:
        passed = self._passed
        while passed and abs(now - passed[oldest := next(iter(passed))]) >= PAUSE:
            del passed[oldest]
        if signal in passed:
            return False
        passed[signal] = now
        return True

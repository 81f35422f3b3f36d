"""When an agent's team is in. Spans are counted in UTC, so an hour is an hour when the clocks change."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from visto.config.hours import Hours
from visto.config.root import Config

TIME_TO_DECIDE = timedelta(hours=4)
"""The open time that the team has for every request."""

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Schedule:
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))
    hours: Hours | None = None
    """Without hours, the team is always in."""

    @classmethod
    def of(cls, config: Config, agent: str) -> Self:
        return cls(config.server.time_zone, config.agents[agent].hours if agent in config.agents else None)

    def back_at(self, now: datetime) -> datetime | None:
        """When the team is next in, in its own zone. None if it is in now."""
        now = now.astimezone(UTC)
        start = next(self._open_from(self.hours, now))[0] if self.hours else now
        return start.astimezone(self.zone) if start > now else None

    def deadline(self, now: datetime, within: timedelta) -> datetime:
        """`within` from now, or later if the team has not had its time by then."""
        if not self.hours:
            return now + within
        left, spans = TIME_TO_DECIDE, self._open_from(self.hours, now)
        start, end = next(spans)
        while end - start < left:
            left -= end - start
            start, end = next(spans)
        return max(now + within, start + left)

    def _open_from(self, hours: Hours, now: datetime) -> Iterator[tuple[datetime, datetime]]:
        """The open spans, in order, without overlaps and without end."""
        day, reached = now.astimezone(self.zone).date() - _DAY, now  # Yesterday's may run past midnight.
        while True:
            for one in sorted(hours.on(day)):
                start, end = max(reached, self._moment(day, one.start)), self._moment(day, one.end)
                if start < end:
                    yield start, end
                    reached = end
            day += _DAY

    def _moment(self, day: date, minutes: int) -> datetime:
        """The first moment at which the clocks show this time or, if they skip it, a later one."""
        shown = datetime.combine(day, time(), self.zone) + timedelta(minutes=minutes)
        while shown.astimezone(UTC).astimezone(self.zone).time() != shown.time():
            shown += timedelta(minutes=1)
        return shown.astimezone(UTC)

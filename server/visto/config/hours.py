"""An agent's opening hours, as they are written in visto.toml."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, NamedTuple, Self

from pydantic import PlainSerializer, PlainValidator, model_validator

from visto.config.values import Settings

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

_DAY, _NOON = 24 * 60, 12 * 60
_TIME = r"(\d{1,2})(?:[:.h](\d\d)|h)?"
_RANGE = re.compile(rf"{_TIME}\s*[-\u2010-\u2015\u2212]\s*{_TIME}")
_EXAMPLE = 'Use the 24-hour clock, as in "09:00-18:00" or "09:00-14:00, 16:00-19:00"'


class Range(NamedTuple):
    """In minutes after midnight. One that ends on the next day has an `end` above 24 hours."""

    start: int
    end: int


def read_ranges(given: object) -> tuple[Range, ...]:
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"write the hours as text, or leave the day out if it is closed. {_EXAMPLE}")
    if (text := ",".join(map(str, texts)).strip().lower()) in ("", "closed"):
        return ()
    ranges: list[Range] = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        if not (found := _RANGE.fullmatch(part)):
            raise ValueError(f'"{part}" is no range of hours. {_EXAMPLE}')
        start = _minutes(found[1], found[2], after=ranges[-1].end if ranges else 0)
        end = _minutes(found[3], found[4], after=start)
        if start == _DAY:
            raise ValueError(f'"{part}" starts at 24:00. Write it under the next day, from 00:00')
        if start == end:
            raise ValueError(f'"{part}" ends when it starts. For the whole day, write "00:00-24:00"')
        ranges.append(Range(start, end if end > start else end + _DAY))
    return tuple(ranges)


def _minutes(hour: str, minute: str | None, after: int) -> int:
    minutes = int(hour) * 60 + int(minute or 0)
    if int(minute or 0) > 59 or minutes > _DAY:
        raise ValueError(f"{hour}:{minute or '00'} is no time of day. Write one from 00:00 to 24:00")
    # "9:00-5:00" is far more often an office day than twenty hours.
    if len(hour) == 1 and 60 <= minutes < after < min(minutes + _NOON, _NOON + 120):
        raise ValueError(
            f"{hour}:{minute or '00'} could be two times. Write {_clock(minutes + _NOON)} "
            f"if it is after noon, or {_clock(minutes)} if it is after midnight"
        )
    return minutes


def _clock(minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minutes - _DAY if minutes > _DAY else minutes, 60))


def _write_ranges(ranges: tuple[Range, ...]) -> str:
    return ", ".join(f"{_clock(start)}-{_clock(end)}" for start, end in ranges)


def read_dates(given: object) -> frozenset[date]:
    return frozenset(map(_date, given if isinstance(given, list) else [given]))


def _date(given: object) -> date:
    if isinstance(given, date) and not isinstance(given, datetime):
        return given
    if isinstance(given, str):
        with suppress(ValueError):
            return datetime.strptime(given.strip(), "%Y-%m-%d").date()  # noqa: DTZ007
    raise ValueError(
        f'"{given}" is no date. List whole days as year-month-day, such as ["2027-01-06"]. '
        "To close a day of every week, leave it out of hours"
    )


def _write_dates(days: frozenset[date]) -> list[str]:
    return sorted(map(str, days))


Ranges = Annotated[
    tuple[Range, ...], PlainValidator(read_ranges, json_schema_input_type=str), PlainSerializer(_write_ranges)
]
Dates = Annotated[
    frozenset[date],
    PlainValidator(read_dates, json_schema_input_type=list[str]),
    PlainSerializer(_write_dates),
]


class Hours(Settings):
    mon: Ranges = ()
    tue: Ranges = ()
    wed: Ranges = ()
    thu: Ranges = ()
    fri: Ranges = ()
    sat: Ranges = ()
    sun: Ranges = ()
    closed: Dates = frozenset()

    def on(self, day: date) -> tuple[Range, ...]:
        """The ranges that begin on this day."""
        ranges: tuple[Range, ...] = getattr(self, DAYS[day.weekday()])
        return () if day in self.closed else ranges

    @model_validator(mode="before")
    @classmethod
    def _one_key_a_day(cls, given: Any) -> Any:
        keys = given if isinstance(given, dict) else ()
        is_joined = any(sum(day in key.lower() for day in DAYS) > 1 for key in keys)
        if is_joined or isinstance(given, str | list):
            raise ValueError('give each day its own key, as in { mon = "09:00-18:00", tue = "09:00-18:00" }')
        return given

    @model_validator(mode="after")
    def _opens(self) -> Self:
        if not any(getattr(self, day) for day in DAYS):
            raise ValueError(
                'the team would never be in. Add a day such as mon = "09:00-18:00", '
                "or remove hours if the team is always in"
            )
        return self

"""Where the bars go. Lengths are percentages, so the chart fits any width and its text keeps its size."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from visto.reports.insights import Day, Outcome

STEPS = 4
MARKS = 4


@dataclass(frozen=True)
class Bar:
    day: Day
    x: float
    parts: list[tuple[Outcome, float, float]]
    """Each with its top and its height."""
    is_marked: bool


@dataclass(frozen=True)
class Chart:
    width: float
    bars: list[Bar]
    lines: dict[int, float]


def chart(days: list[Day]) -> Chart:
    step = _step(max(sum(day.outcomes.values()) for day in days))
    slot, every = 100 / len(days), -(-len(days) // MARKS)
    bars = [
        Bar(
            day,
            round(slot * (number + 0.5), 3),
            _stack(day, step * STEPS),
            (len(days) - 1 - number) % every == 0,
        )
        for number, day in enumerate(days)
    ]
    return Chart(
        round(slot * 0.7, 3), bars, {step * line: 100 - line * 100 / STEPS for line in range(STEPS + 1)}
    )


def _step(highest: int) -> int:
    """The smallest round number whose lines reach the highest bar."""
    round_numbers: Iterator[int] = (first * 10**zeros for zeros in count() for first in (1, 2, 5))
    return next(step for step in round_numbers if step * STEPS >= highest)


def _stack(day: Day, full: int) -> list[tuple[Outcome, float, float]]:
    parts, below = [], 0
    for outcome, number in day.outcomes.items():
        if number:
            below += number
            parts.append((outcome, round(100 - below * 100 / full, 3), round(number * 100 / full, 3)))
    return parts

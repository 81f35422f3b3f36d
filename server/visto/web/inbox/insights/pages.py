"""How requests have ended, how long the team took, and what the agent could not answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import count

from babel.dates import format_skeleton
from babel.numbers import format_percent
from starlette.responses import Response

from visto.errors import NotFound
from visto.i18n import N_
from visto.protocol import State
from visto.reports import insights
from visto.reports.insights import Day, Outcome
from visto.team import Permission
from visto.web.inbox.approvals.wording import STATES
from visto.web.inbox.audit.wording import agents
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

STEPS = 4
MARKS = 4

section = Section(Nav(N_("Insights"), "/insights", Permission.DECIDE, icon="insights", order=50))

PERIODS = (7, 30, 90)

_NAMES = {
    outcome: N_("Not finished") if outcome is Outcome.UNFINISHED else STATES[State(outcome)][0]
    for outcome in Outcome
}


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


@section.get("/insights", Permission.DECIDE)
async def show(visit: Visit) -> Response:
    words, agent = visit.words, visit.query.get("agent") or None
    if not (days := {str(days): days for days in PERIODS}.get(visit.query.get("days") or "30")):
        raise NotFound("No such period.")
    figures = await visit.store.read(
        insights.gather, visit.services.catalog, visit.access, days, agent, visit.time_zone
    )

    def short(day: date) -> str:
        return format_skeleton("MMMd", day, locale=words.locale)

    def span(seconds: float | None) -> str:
        return "–" if seconds is None else words.duration_at_most(timedelta(seconds=seconds))

    def share(part: int, whole: int) -> str:
        return format_percent(part / whole, locale=words.locale) if whole else "–"

    return await visit.page(
        "insights/insights.html",
        figures=figures,
        chart=chart(figures.days),
        names={outcome: words.gettext(name) for outcome, name in _NAMES.items()},
        periods=PERIODS,
        days=days,
        agents=agents(visit.access.agents, words),
        short=cache(short),
        number=cache(words.number),
        span=span,
        share=share,
    )

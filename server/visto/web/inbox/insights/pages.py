"""How requests have ended, how long the team took, and what the agent could not answer."""

from datetime import date, timedelta

from babel.dates import format_skeleton
from starlette.responses import Response

from visto.errors import NotFound
from visto.i18n import N_
from visto.protocol import State
from visto.reports import insights
from visto.reports.insights import Outcome
from visto.team import Permission
from visto.web.inbox.approvals.wording import STATES
from visto.web.inbox.audit.wording import agents
from visto.web.inbox.insights.chart import chart
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(Nav(N_("Insights"), "/insights", Permission.DECIDE, icon="insights", order=50))

PERIODS = (7, 30, 90)

_NAMES = {
    outcome: N_("Not finished") if outcome is Outcome.UNFINISHED else STATES[State(outcome)][0]
    for outcome in Outcome
}


@section.get("/insights", Permission.DECIDE)
async def show(visit: Visit) -> Response:
    words, agent = visit.words, visit.query.get("agent") or None
    if not (days := {str(days): days for days in PERIODS}.get(visit.query.get("days") or "30")):
        raise NotFound("No such period.")
    figures = await visit.store.read(insights.gather, visit.access, days, agent)

    def short(day: date) -> str:
        return format_skeleton("MMMd", day, locale=words.locale)

    def span(seconds: float | None) -> str:
        return "–" if seconds is None else words.duration(timedelta(seconds=seconds))

    return await visit.page(
        "insights/insights.html",
        figures=figures,
        chart=chart(figures.days),
        names={outcome: words.gettext(name) for outcome, name in _NAMES.items()},
        periods=PERIODS,
        days=days,
        agents=agents(visit.access.agents, words),
        short=short,
        span=span,
    )

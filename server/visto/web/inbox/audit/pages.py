"""Who did what and when, newest first."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from starlette.responses import Response

from visto.errors import Problem
from visto.i18n import N_
from visto.reports import audit_log
from visto.reports.audit_log import Filter
from visto.team import Permission
from visto.web.api.reports import download
from visto.web.inbox.audit import explaining, wording
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(Nav(N_("Audit log"), "/audit", Permission.AUDIT, icon="audit", order=60))


@section.get("/audit", Permission.AUDIT)
async def show(visit: Visit) -> Response:
    wanted = _wanted(visit)
    entries = await visit.store.read(
        audit_log.page_of, visit.access, wanted.query(visit.access), visit.paging(), descending=True
    )
    filters = {name: value for name, value in visit.query.items() if name != "cursor"}
    return await visit.page(
        "audit/audit.html",
        entries=entries,
        wanted=wanted,
        export=visit.url("/audit.csv", **filters),
        events=wording.events(visit.words, wanted.event),
        wording=wording,
        explain=explaining,
    )


@section.get("/audit.csv", Permission.AUDIT)
async def export(visit: Visit) -> Response:
    return download(visit.store, visit.access, _wanted(visit), visit.time_zone)


def _wanted(visit: Visit) -> Filter:
    given = {name: value.strip() or None for name, value in visit.query.items()}
    first, last = _day(given.get("from")), _day(given.get("to"))
    return Filter(
        agent=given.get("agent"),
        actor=wording.actor_called(given.get("actor"), visit.words),
        event=given.get("event"),
        approval=given.get("approval"),
        conversation=given.get("conversation"),
        since=_start(first, visit.time_zone) if first else None,
        before=_start(last + timedelta(days=1), visit.time_zone) if last else None,
    )


def _day(text: str | None) -> date | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        raise Problem(N_("Write each date like 2026-12-31.")) from None
    return min(max(day, date(1970, 1, 1)), date(9000, 1, 1)) if day else None


def _start(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)

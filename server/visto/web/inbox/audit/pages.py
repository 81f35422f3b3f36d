"""Who did what and when, newest first."""

import json
from datetime import UTC, date, datetime, time, timedelta

from starlette.responses import Response

from visto.errors import Problem
from visto.i18n import N_
from visto.protocol import Json
from visto.reports import audit_log
from visto.reports.audit_log import Filter
from visto.team import Permission
from visto.web.api.reports import download
from visto.web.inbox.audit import wording
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(Nav(N_("Audit log"), "/audit", Permission.AUDIT, icon="audit", order=60))


@section.get("/audit", Permission.AUDIT)
async def show(visit: Visit) -> Response:
    wanted = _wanted(visit)
    entries = await visit.store.read(
        audit_log.page_of, wanted.query(visit.access), visit.paging(), descending=True
    )
    filters = {name: value for name, value in visit.query.items() if name != "cursor"}
    return await visit.page(
        "audit/audit.html",
        entries=entries,
        wanted=wanted,
        export=visit.url("/audit.csv", **filters),
        events=wording.events(visit.words, wanted.event),
        wording=wording,
        plain=_plain,
    )


@section.get("/audit.csv", Permission.AUDIT)
async def export(visit: Visit) -> Response:
    return download(visit.store, visit.access, _wanted(visit))


def _wanted(visit: Visit) -> Filter:
    given = {name: value.strip() or None for name, value in visit.query.items()}
    first, last = _day(given.get("from")), _day(given.get("to"))
    return Filter(
        agent=given.get("agent"),
        actor=wording.actor_called(given.get("actor"), visit.words),
        event=given.get("event"),
        approval=given.get("approval"),
        conversation=given.get("conversation"),
        since=first,
        before=last + timedelta(days=1) if last else None,
    )


def _day(text: str | None) -> datetime | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        raise Problem(N_("Write each date like 2026-12-31.")) from None
    return datetime.combine(min(max(day, date(1970, 1, 1)), date(9000, 1, 1)), time(), UTC) if day else None


def _plain(value: Json) -> str:
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

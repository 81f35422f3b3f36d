"""The audit log, insights, export and erasure."""

from datetime import UTC, datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field, model_validator
from starlette.responses import Response, StreamingResponse

from visto.config.values import TimeZone
from visto.db import Store
from visto.protocol import Name, Short
from visto.reports import audit_log, erasure, exports, insights
from visto.reports.audit_log import Filter, LogEntry
from visto.reports.exports import Export
from visto.reports.insights import Insights
from visto.team import Access, Permission, profile
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged

audit_operations = Operations("Audit")

_Bound = Annotated[
    AwareDatetime, Field(gt=datetime(1969, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]

insights_operations = Operations("Insights")

privacy_operations = Operations("Privacy")


class AuditFilter(Input):
    approval: str | None = None
    conversation: str | None = None
    agent: str | None = None
    actor: str | None = Field(
        None, description='An email or a part of one, "visitor", "agent", "rule" or "system".'
    )
    event: str | None = None
    since: _Bound | None = None
    before: _Bound | None = None

    @property
    def wanted(self) -> Filter:
        return Filter(**self.model_dump(include={*AuditFilter.model_fields}))


class AuditQuery(AuditFilter, Paged):
    pass


@audit_operations.get("/audit", Permission.AUDIT)
async def list_audit(caller: Caller, query: AuditQuery) -> Listing[LogEntry]:
    """Read the audit log, oldest first."""
    entries = query.wanted.query(caller.access)
    return Listing[LogEntry].of(
        await caller.store.read(audit_log.page_of, caller.access, entries, query.paging)
    )


@audit_operations.get("/audit.csv", Permission.AUDIT, media_type="text/csv")
async def export_audit(caller: Caller, query: AuditFilter) -> Response:
    """Download the audit log as CSV, oldest first.

    Text that a spreadsheet would run as a formula has an apostrophe before it.
    """
    return download(caller.store, caller.access, query.wanted, profile.time_zone_of(caller.access))


def download(store: Store, access: Access, wanted: Filter, zone: ZoneInfo) -> Response:
    today = store.clock().astimezone(zone).date()
    headers = {"Content-Disposition": f'attachment; filename="visto-audit-{today}.csv"'}
    return StreamingResponse(audit_log.export(store, access, wanted, zone), 200, headers, "text/csv")


class Period(Input):
    days: int = Field(30, ge=1, le=insights.MAX_DAYS, description="Today included.")
    time_zone: TimeZone = Field(ZoneInfo("UTC"), description='Where days begin, such as "Europe/Madrid".')
    agent: str | None = None


@insights_operations.get("/insights", Permission.DECIDE)
async def get_insights(caller: Caller, query: Period) -> Insights:
    """Read the figures of the last days. The playground is left out."""
    return await caller.store.read(
        insights.gather, caller.services.catalog, caller.access, query.days, query.agent, query.time_zone
    )


class VisitorQuery(Input):
    """In the query, because a `sub` may hold a slash."""

    agent: Name
    id: Name | None = Field(None, description="The `sub` of their identity.")
    email: Short | None = Field(None, description="In place of `id`: an address that a guest has proved.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.id is None) == (self.email is None):
            raise ValueError("give either id or email")
        return self


@privacy_operations.get("/conversations/{id}/export", Permission.ERASE)
async def export_conversation(caller: Caller, id: str) -> Export:
    """Export all that is stored about a conversation. This also needs the permission `read`."""
    return await exports.of_conversation(caller.store, caller.access, id)


@privacy_operations.delete("/conversations/{id}", Permission.ERASE, conflicts=("under_way",))
async def erase_conversation(caller: Caller, id: str) -> None:
    """Erase a conversation.

    Its waiting requests are withdrawn. Refused while one is approved, executing, uncertain or paused.
    """
    await erasure.erase_conversation(caller.store, caller.access, id)


@privacy_operations.get("/visitor/export", Permission.ERASE)
async def export_visitor(caller: Caller, query: VisitorQuery) -> Export:
    """Export every conversation of a verified visitor or a guest with one agent.

    This also needs the permission `read`. Answers 404 if nothing is stored about them.
    """
    if query.id is None:
        return await exports.of_guest(caller.store, caller.access, [query.agent], query.email or "")
    return await exports.of_visitor(caller.store, caller.access, query.agent, query.id)


@privacy_operations.delete("/visitor", Permission.ERASE, conflicts=("under_way",))
async def erase_visitor(caller: Caller, query: VisitorQuery) -> None:
    """Erase a verified visitor or a guest, and all their conversations with one agent, or else none.

    Answers 404 if nothing is stored about them.
    """
    if query.id is None:
        await erasure.erase_guest(caller.store, caller.access, [query.agent], query.email or "")
    else:
        await erasure.erase_visitor(caller.store, caller.access, [query.agent], query.id)

"""Who did what."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, Field
from starlette.responses import Response, StreamingResponse

from visto.approvals import trail
from visto.approvals.trail import EntryView
from visto.reports import audit_log
from visto.reports.audit_log import Filter
from visto.store import Store
from visto.team import Access, Permission
from visto.web.api.operations import Caller, Input, Listing, Operations, Paged

operations = Operations("Audit")

_Bound = Annotated[
    AwareDatetime, Field(gt=datetime(1969, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]


class AuditFilter(Input):
    approval: str | None = None
    conversation: str | None = None
    agent: str | None = None
    actor: str | None = Field(None, description='An email, "visitor", "agent", "rule" or "system".')
    event: str | None = None
    since: _Bound | None = None
    before: _Bound | None = None

    @property
    def wanted(self) -> Filter:
        return Filter(**self.model_dump(include={*AuditFilter.model_fields}))


class AuditQuery(AuditFilter, Paged):
    pass


@operations.get("/audit", Permission.AUDIT)
async def list_audit(caller: Caller, query: AuditQuery) -> Listing[EntryView]:
    """Read the audit log, oldest first."""
    entries = query.wanted.query(caller.access)
    return Listing[EntryView].of(await caller.store.read(trail.page, entries, query.paging))


@operations.get("/audit.csv", Permission.AUDIT, media_type="text/csv")
async def export_audit(caller: Caller, query: AuditFilter) -> Response:
    """Download the audit log as CSV, oldest first.

    Text that a spreadsheet would run as a formula has an apostrophe before it.
    """
    return download(caller.store, caller.access, query.wanted)


def download(store: Store, access: Access, wanted: Filter) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="visto-audit-{store.clock():%Y-%m-%d}.csv"'}
    return StreamingResponse(audit_log.export(store, access, wanted), 200, headers, "text/csv")

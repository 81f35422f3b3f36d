"""Who did what."""

from sqlmodel import col

from visto.approvals import trail
from visto.approvals.trail import EntryView
from visto.store.tables import AuditEntry
from visto.team import Permission
from visto.web.api.operations import Caller, Listing, Operations, Paged

operations = Operations("Audit")


class AuditQuery(Paged):
    approval: str | None = None


@operations.get("/audit", Permission.AUDIT)
async def list_audit(caller: Caller, query: AuditQuery) -> Listing[EntryView]:
    """Read the audit log, oldest first."""
    entries = trail.visible(caller.access)
    if query.approval:
        entries = entries.where(col(AuditEntry.approval_id) == query.approval)
    return Listing[EntryView].of(await caller.store.read(trail.page, entries, query.paging))

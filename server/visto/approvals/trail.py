"""The audit log as a member may read it."""

import sqlalchemy as sa
from pydantic import BaseModel
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals.views import Moment
from visto.conversations import credentials
from visto.masking import mask_text
from visto.protocol import Json, State
from visto.store import Page, Paging, Tx
from visto.store.tables import Approval, AuditEntry, AuditNote
from visto.team import Access, Permission


class EntryView(BaseModel):
    at: Moment
    actor: str
    event: str
    approval: str | None
    version: int | None
    state: State | None
    agent: str | None
    conversation: str | None
    note: str | None
    details: dict[str, Json] | None


def visible(access: Access) -> SelectOfScalar[AuditEntry]:
    """The entries of their agents, without the steps of requests that the team never saw."""
    access.require(Permission.AUDIT)
    unconfirmed = sa.exists().where(col(Approval.id) == col(AuditEntry.approval_id), ~col(Approval.confirmed))
    return select(AuditEntry).where(access.scope(col(AuditEntry.agent)), ~unconfirmed)


def page(
    tx: Tx, query: SelectOfScalar[AuditEntry], paging: Paging, *, descending: bool = False
) -> Page[EntryView]:
    entries = paging.read(tx, query, col(AuditEntry.id), descending=descending)
    return Page(views(tx, entries.items), entries.next)


def of_approval(tx: Tx, approval: Approval) -> list[EntryView]:
    """A request's own history, which whoever may decide it may read."""
    query = select(AuditEntry).where(col(AuditEntry.approval_id) == approval.id)
    return views(tx, tx.all(query.order_by(col(AuditEntry.id))))


def views(tx: Tx, entries: list[AuditEntry]) -> list[EntryView]:
    conversations = {entry.id: entry.conversation_id for entry in entries}
    noted = select(AuditNote).where(col(AuditNote.entry_id).in_([entry.id for entry in entries]))
    written = [(note, conversations[note.entry_id] or "") for note in tx.all(noted)]
    known = credentials.of_each(tx, {id for _, id in written}) if written else {}
    notes = {note.entry_id: mask_text(note.text, known[id]) for note, id in written}
    return [
        EntryView(
            at=entry.at,
            actor=entry.actor,
            event=entry.event,
            approval=entry.approval_id,
            version=entry.version,
            state=entry.state,
            agent=entry.agent,
            conversation=entry.conversation_id,
            note=notes.get(entry.id),
            details=entry.details,
        )
        for entry in entries
    ]

"""The audit log as a member may read it: filtered, in pages, or as CSV."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, fields
from datetime import datetime, tzinfo

import sqlalchemy as sa
from pydantic import BaseModel
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.actions.masks import Mask
from visto.clock import Moment
from visto.db import Page, Paging, Store, Tx, audit
from visto.db.tables import Approval, AuditEntry, AuditNote, Conversation, Member
from visto.helpdesk import playground
from visto.protocol import Json, State
from visto.reports import audit_requests
from visto.reports.audit_requests import About
from visto.team import Access, Permission

BATCH = 500
SHOWN_OF_ID = 8
NOT_MEMBERS = (audit.VISITOR, audit.AGENT, audit.RULE, audit.SYSTEM)

# A spreadsheet set to German or French starts a new cell at each semicolon, whatever the quotes say.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:"|[^\S\t\r\n])*[=+\-@＝＋－＠])|^(?=[\t\r\n])""")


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


class LogEntry(About, EntryView):
    """An entry with what its request was about."""


def visible(access: Access) -> SelectOfScalar[AuditEntry]:
    """The entries of their agents, without the transitions of requests that the team never saw."""
    access.require(Permission.AUDIT)
    unconfirmed = sa.exists().where(col(Approval.id) == col(AuditEntry.approval_id), ~col(Approval.confirmed))
    return select(AuditEntry).where(access.scope(col(AuditEntry.agent)), ~unconfirmed)


def page_of(
    tx: Tx, access: Access, query: SelectOfScalar[AuditEntry], paging: Paging, *, descending: bool = False
) -> Page[LogEntry]:
    entries = paging.read(tx, query, col(AuditEntry.id), descending=descending)
    both = zip(views(tx, entries.items), audit_requests.of_each(tx, access, entries.items), strict=True)
    return Page([LogEntry(**dict(view), **dict(about)) for view, about in both], entries.next)


def of_approval(tx: Tx, approval: Approval) -> list[EntryView]:
    """A request's own history, which whoever may decide it may read."""
    query = select(AuditEntry).where(col(AuditEntry.approval_id) == approval.id)
    return views(tx, tx.all(query.order_by(col(AuditEntry.id))))


def views(tx: Tx, entries: list[AuditEntry]) -> list[EntryView]:
    conversations = {entry.id: entry.conversation_id for entry in entries}
    noted = select(AuditNote).where(col(AuditNote.entry_id).in_([entry.id for entry in entries]))
    written = [(note, conversations[note.entry_id] or "") for note in tx.all(noted)]
    masks = Mask.for_deciders(tx, {id for _, id in written})
    notes = {note.entry_id: masks[id].text(note.text) for note, id in written}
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
            details=_details(tx, entry),
        )
        for entry in entries
    ]


def _details(tx: Tx, entry: AuditEntry) -> dict[str, Json] | None:
    """A test customer's address is read from their chat, so an erasure takes it away."""
    chat = tx.get(Conversation, entry.conversation_id or "") if entry.event == playground.PLAYED else None
    customer = chat and playground.customer_of(tx, chat)
    return (
        {**(entry.details or {}), "email": customer["email"]}
        if customer and customer["email"]
        else entry.details
    )


@dataclass(frozen=True)
class Filter:
    agent: str | None = None
    actor: str | None = None
    event: str | None = None
    approval: str | None = None
    conversation: str | None = None
    since: datetime | None = None
    before: datetime | None = None

    @property
    def is_set(self) -> bool:
        return any(getattr(self, field.name) for field in fields(self))

    def query(self, access: Access) -> SelectOfScalar[AuditEntry]:
        at = col(AuditEntry.at)
        wanted = [
            (AuditEntry.agent, self.agent),
            (AuditEntry.event, self.event),
            (AuditEntry.conversation_id, self.conversation),
        ]
        return visible(access).where(
            *(col(column) == value for column, value in wanted if value),
            _is_by(self.actor) if self.actor else sa.true(),
            _is_about(self.approval) if self.approval else sa.true(),
            at >= self.since if self.since else sa.true(),
            at < self.before if self.before else sa.true(),
        )


def _is_by(typed: str) -> sa.ColumnElement[bool]:
    """A member's whole address finds only them, although it may be a part of another's."""
    agent: sa.ColumnElement[str] = col(AuditEntry.details)["outside_agent"].as_string()
    of_an_agent = agent.icontains(typed, autoescape=True)
    actor, email, typed = col(AuditEntry.actor), col(Member.email), typed.lower()
    if typed in NOT_MEMBERS:
        return actor == typed
    is_whole = sa.exists().where(email == typed).correlate(None)
    partly = email.contains(typed, autoescape=True) & ~is_whole
    return actor.in_(select(email).where((email == typed) | partly)) | (of_an_agent & ~is_whole)


def _is_about(approval: str) -> sa.ColumnElement[bool]:
    """Takes a whole id, or the start of one that the page shows."""
    if len(approval) == SHOWN_OF_ID:
        return col(AuditEntry.approval_id).between(approval.ljust(32, "0"), approval.ljust(32, "f"))
    return col(AuditEntry.approval_id) == approval


async def export(store: Store, access: Access, wanted: Filter, zone: tzinfo) -> AsyncIterator[bytes]:
    """Oldest first, up to the moment it began. No transaction stays open for a slow reader."""
    last = await store.read(lambda tx: tx.execute(select(sa.func.max(AuditEntry.id))).scalar() or 0)

    def lines(tx: Tx, cursor: str | None) -> tuple[bytes, str | None]:
        reader = access.fresh(tx)
        query = wanted.query(reader).where(col(AuditEntry.id) <= last)
        page = page_of(tx, reader, query, Paging(BATCH, cursor))
        return _csv(map(row, page.items)).encode(), page.next

    def row(entry: LogEntry) -> list[Json]:
        local = entry.at.astimezone(zone).isoformat(" ", "seconds")
        return [*entry.model_dump(mode="json").values(), local]

    columns = [name for name, field in LogEntry.model_fields.items() if not field.exclude]
    yield _csv([[*columns, "local_time"]]).encode("utf-8-sig")  # Excel needs the mark to read UTF-8.
    cursor = None
    while True:
        content, cursor = await store.read(lines, cursor)
        yield content
        if not cursor:
            return


def cell(value: Json) -> str:
    """Text that a spreadsheet shows, and never runs."""
    if value is None:
        return ""
    return _FORMULA.sub("'", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _csv(rows: Iterable[Iterable[Json]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    return text.getvalue()

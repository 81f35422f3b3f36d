"""Filters the audit log, and writes it as CSV."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals import trail
from visto.approvals.trail import EntryView
from visto.protocol import Json
from visto.store import Paging, Store, Tx
from visto.store.tables import AuditEntry
from visto.team import Access

BATCH = 500
SHOWN_OF_ID = 8

# A spreadsheet set to German or French starts a new cell at each semicolon, whatever the quotes say.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:"|[^\S\t\r\n])*[=+\-@＝＋－＠])|^(?=[\t\r\n])""")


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
            (AuditEntry.actor, self.actor and self.actor.lower()),
            (AuditEntry.event, self.event),
            (AuditEntry.conversation_id, self.conversation),
        ]
        return trail.visible(access).where(
            *(col(column) == value for column, value in wanted if value),
            _is_about(self.approval) if self.approval else sa.true(),
            at >= self.since if self.since else sa.true(),
            at < self.before if self.before else sa.true(),
        )


def _is_about(approval: str) -> sa.ColumnElement[bool]:
    """Takes a whole id, or the start of one that the page shows."""
    if len(approval) == SHOWN_OF_ID:
        return col(AuditEntry.approval_id).between(approval.ljust(32, "0"), approval.ljust(32, "f"))
    return col(AuditEntry.approval_id) == approval


async def export(store: Store, access: Access, wanted: Filter) -> AsyncIterator[bytes]:
    """Oldest first, up to the moment it began. No transaction stays open for a slow reader."""
    last = await store.read(lambda tx: tx.execute(select(sa.func.max(AuditEntry.id))).scalar() or 0)

    def lines(tx: Tx, cursor: str | None) -> tuple[bytes, str | None]:
        query = wanted.query(access.fresh(tx)).where(col(AuditEntry.id) <= last)
        page = trail.page(tx, query, Paging(BATCH, cursor))
        return _csv(entry.model_dump(mode="json").values() for entry in page.items).encode(), page.next

    yield _csv([EntryView.model_fields]).encode("utf-8-sig")  # Excel needs the mark to read UTF-8.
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

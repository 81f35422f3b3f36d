from datetime import datetime

from sqlmodel import Field

from visto.protocol import Json, State
from visto.store.tables.base import Table, enum_column, json_column, part_of


class AuditEntry(Table, table=True):
    """Holds ids without foreign keys, so that it outlives an erasure."""

    __tablename__ = "audit_entry"

    id: int = Field(primary_key=True)
    at: datetime = Field(index=True)
    actor: str
    event: str
    agent: str | None = None
    conversation_id: str | None = Field(None, index=True)
    approval_id: str | None = Field(None, index=True)
    version: int | None = None
    state: State | None = enum_column(State, nullable=True)
    details: dict[str, Json] | None = json_column()


class AuditNote(Table, table=True):
    """A member's words on a step, kept apart so that they can be erased."""

    __tablename__ = "audit_note"

    entry_id: int = Field(primary_key=True, foreign_key="audit_entry.id")
    approval_id: str = part_of("approval.id", index=True)
    text: str


class OutboxEvent(Table, table=True):
    __tablename__ = "outbox_event"

    id: int = Field(primary_key=True)
    at: datetime
    event: str
    approval_id: str = part_of("approval.id", index=True)
    version: int
    state: State = enum_column(State)
    standing: dict[str, Json] | None = json_column()
    """The approval's columns that a later step may change, as they were."""


class HandOver(Table, table=True):
    """The outbox's other kind of event: a conversation needs a person."""

    __tablename__ = "hand_over"

    id: int = Field(primary_key=True)
    conversation_id: str = part_of("conversation.id", index=True)
    at: datetime


class Tally(Table, table=True):
    key: str = Field(primary_key=True)
    used: int
    ends_at: datetime = Field(index=True)


class Setting(Table, table=True):
    name: str = Field(primary_key=True)
    value: str

"""The team, the audit log, the outbox, rates and settings."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, enum_column, json_column, part_of
from visto.protocol import Json, State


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
    """A member's note on an audit entry, kept apart so that it can be erased."""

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


class Member(Table, table=True):
    id: str = Field(primary_key=True)
    email: str = Field(unique=True)
    name: str | None = None
    role: str
    agents: list[str] | None = json_column()
    """The agents that they are limited to; None is all."""
    language: str | None = None
    time_zone: str | None = None
    """Of the browser in which they last opened the inbox."""
    wants_mail: bool = True
    password_hash: str | None = None
    created_at: datetime
    joined_at: datetime | None = None
    """When they first had a password, a session or a token. Until then, their address may be a stranger's."""
    removed_at: datetime | None = None


class AuthToken(Table, table=True):
    """A session, an API token or a one-time link. Only its digest is stored."""

    __tablename__ = "pass"

    id: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    kind: str
    member_id: str = part_of("member.id", index=True)
    name: str | None = None
    for_mcp: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """It was made for an outside agent, and does not open the staff API."""
    only_files: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """It has called a tool over MCP, and so has lost every permission but `file`."""
    made_by: str | None = None
    """For a link: the email of the member who was shown it. None if it came from the command line."""
    created_at: datetime
    expires_at: datetime | None = None

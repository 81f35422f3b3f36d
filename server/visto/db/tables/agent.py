"""Saved actions, tool calls, browser actions and the runs of procedures."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, enum_column, json_column, part_of
from visto.protocol import Json, Payload


class Change(StrEnum):
    SWITCHED = "switched"
    """Its settings are the switches that differ from an action in visto.toml."""
    DEFINED = "defined"
    """Its settings are a whole action, made in the inbox."""
    DELETED = "deleted"


class ActionVersion(Table, table=True):
    """One saved version of an action. It is never changed, and the highest number applies."""

    __tablename__ = "action_version"

    agent: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    change: Change = enum_column(Change)
    settings: dict[str, Json] = json_column(nullable=False)
    author: str
    at: datetime


class ToolCall(Table, table=True):
    """Something that a model asked for, and what it was told."""

    __tablename__ = "tool_call"

    id: int = Field(primary_key=True)
    conversation_id: str = part_of("conversation.id", index=True)
    question: int
    """The number of the message that was being answered."""
    name: str
    arguments: Json = json_column()
    """With credentials hidden."""
    answer: str
    is_result: bool
    """Whether `answer` is a read's result, as JSON."""
    at: datetime


class Unanswered(Table, table=True):
    """A message that got no answer, or an unhelpful one. It is deleted once a member has dealt with it."""

    conversation_id: str = part_of("conversation.id", primary_key=True)
    seq: int = Field(primary_key=True)
    agent: str
    at: datetime = Field(index=True)
    rated_seq: int | None = None
    """The number of the answer that the visitor rated unhelpful."""


class TokenUse(Table, table=True):
    """What an agent's model read and wrote in one hour, as its provider counted."""

    __tablename__ = "token_use"

    agent: str = Field(primary_key=True)
    hour: datetime = Field(primary_key=True)
    input: int = Field(sa_type=sa.BigInteger)
    output: int = Field(sa_type=sa.BigInteger)


class PageCall(Table, table=True):
    """A browser action on its way to a page and back. The socket may be on another process."""

    __tablename__ = "page_call"

    id: str = Field(primary_key=True)
    conversation_id: str = part_of("conversation.id", index=True)
    action: str
    payload: Payload = json_column(nullable=False)
    created_at: datetime
    expires_at: datetime
    is_sent: bool = False
    answer: dict[str, Json] | None = json_column()
    """`result` or `error`, as the page gave it."""


class Run(Table, table=True):
    """One visitor's way through a procedure. A conversation has at most one that has not ended."""

    id: str = Field(primary_key=True)
    conversation_id: str = part_of("conversation.id", index=True)
    procedure: str
    title: Json = json_column(nullable=False)
    """Kept so that its end can be told after the procedure is gone."""
    plan: str
    """The digest of the steps that it started with."""
    created_at: datetime

    given: Payload = json_column(nullable=False)
    """The data as the visitor gave it."""
    payload: Payload = json_column(nullable=False)
    """The same, with the team's edits to the requests that have run."""
    suggested: dict[str, Json] = json_column(nullable=False)
    """What was read from a message. It only prefills forms."""
    question: int
    """The number of the message that last gave it data."""
    by_model: bool
    """Whether that data came through a model."""
    has_filed: bool = False
    """Whether it has filed a request since."""

    step: int = 0
    response: Json = json_column()
    asking: list[str] | None = json_column()
    """The fields of the form that it waits for."""
    approval_id: str | None = part_of("approval.id", default=None, index=True)
    """The request that it waits for. After its end, one that may yet have to be withdrawn."""
    owns_approval: bool = False
    """False if the step was folded into a request that was there before."""
    claim: int = 0
    """Changes with every write, so that a worker which wakes late can no longer write."""
    due_at: datetime | None = None
    """When a worker must next look: at the end of a lease, or when an unanswered form lapses."""
    ended_at: datetime | None = Field(None, index=True)

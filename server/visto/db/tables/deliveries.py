from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, enum_column, part_of


class Route(StrEnum):
    MAIL = "mail"
    SLACK = "slack"
    WEBHOOK = "webhook"


class About(StrEnum):
    REQUESTED = "requested"
    SIGNED = "signed"
    CHANGED = "changed"
    ERASED = "erased"
    DECIDED = "decided"
    PAUSED = "paused"
    COMPLETED = "completed"
    EXPIRING = "expiring"
    SUMMARY = "summary"
    OUTCOME = "outcome"
    REPLY = "reply"
    CONFIRMATION = "confirmation"
    CODE = "code"
    INVITATION = "invitation"
    RESET = "reset"
    NEEDS_PERSON = "needs_person"
    NEEDS_PERSON_SUMMARY = "needs_person_summary"


class Progress(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"
    SENT = "sent"
    DROPPED = "dropped"
    """By its turn it was no longer true, or no longer for its recipient."""
    FAILED = "failed"


class Cause(StrEnum):
    UNREACHABLE = "unreachable"
    TIMED_OUT = "timed_out"
    REFUSED = "refused"
    UNCONFIGURED = "unconfigured"
    DISABLED = "disabled"
    INTERNAL = "internal"


class Delivery(Table, table=True):
    """One notification for one recipient. Secret addresses and credentials stay in the configuration."""

    __table_args__ = (sa.Index(None, "lane", "due_at"), sa.Index(None, "state", "created_at", "id"))

    id: str = Field(primary_key=True)
    agent: str
    conversation_id: str | None = part_of("conversation.id", default=None, index=True)
    approval_id: str | None = part_of("approval.id", default=None, index=True)
    about: About = enum_column(About)
    route: Route = enum_column(Route)
    lane: str
    """Names the server that it goes to. Lanes never wait for each other."""
    recipient: str
    """As the team may see it: a mail address, or a host without its path."""
    member_id: str | None = part_of("member.id", default=None)
    body: str | None = None
    """A webhook's, kept so that every try sends the same bytes. For a mailed link, never its secret.
    For the Slack app, the id of its `SlackMessage`."""
    created_at: datetime
    position: int = 0
    """Orders the events of one approval that share a moment."""
    until: datetime | None = None
    """The deadline of the request that it announces, or the end of a summary's hour."""

    state: Progress = enum_column(Progress, default=Progress.WAITING)
    due_at: datetime | None = Field(None, index=True)
    """Its next try, or the end of a lease."""
    tries: int = 0
    tried_at: datetime | None = None
    cause: Cause | None = enum_column(Cause, nullable=True)
    detail: str | None = None
    ended_at: datetime | None = Field(None, index=True)


class Lane(Table, table=True):
    """The queue for one server. It sends one delivery at a time, across all nodes."""

    name: str = Field(primary_key=True)
    free_at: datetime
    """The end of a lease, or of the pause that its server wants."""
    disabled_at: datetime | None = None
    """When its webhook answered 410. Nothing is sent until a member turns it on."""


class SlackMessage(Table, table=True):
    """Where a request or a hand-over is in Slack. It outlives an erasure until Slack's copy is cleared."""

    __tablename__ = "slack_message"

    id: str = Field(primary_key=True)
    agent: str
    conversation_id: str | None = Field(None, foreign_key="conversation.id", ondelete="SET NULL", index=True)
    """None once the conversation is erased."""
    approval_id: str | None = Field(None, foreign_key="approval.id", ondelete="SET NULL", index=True)
    channel: str
    ts: str | None = None
    """Slack's id for it, once it is posted."""
    shown: str | None = None
    """The digest of what it shows."""
    erased_at: datetime | None = None
    """When the delivery that clears it was queued."""


class Reminder(Table, table=True):
    """When to tell the team that a request is about to expire."""

    approval_id: str = part_of("approval.id", primary_key=True)
    due_at: datetime = Field(index=True)


class MailOptIn(Table, table=True):
    """What a visitor has said about getting a conversation's outcomes by mail."""

    __tablename__ = "mail_wish"

    conversation_id: str = part_of("conversation.id", primary_key=True)
    visitor_id: str | None = None
    """Who they were then. Whoever signs in to the conversation later is not bound by it."""
    email: str | None = None
    """None once they have asked for no more mail."""
    at: datetime
    confirmed: bool = False

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, enum_column, json_column, part_of
from visto.protocol import Channel, Json, Kind, Role, Status

UNINDEXED = sa.text("seq > indexed AND channel != 'temporary'")
TEMPORARY = sa.text("channel = 'temporary'")
CHAT = sa.text("channel = 'chat'")
_TAKEN = sa.text("taken_by IS NOT NULL")
_WAITING = sa.text("needs_person_since IS NOT NULL")


class Visitor(Table, table=True):
    """A verified visitor of one agent, as their latest identity described them."""

    id: str = Field(primary_key=True)
    agent: str
    identity: dict[str, Json] = json_column(nullable=False)


class Conversation(Table, table=True):
    __table_args__ = (
        # These two hold all that a list filters by, so each message has no further index to update.
        sa.Index("ix_conversation_latest", "updated_at", "id", "agent", "channel"),
        sa.Index("ix_conversation_by_status", "status", "updated_at", "id", "agent", "channel"),
        sa.Index("ix_conversation_unindexed", "indexed", sqlite_where=UNINDEXED, postgresql_where=UNINDEXED),
        sa.Index(
            "ix_conversation_temporary", "updated_at", sqlite_where=TEMPORARY, postgresql_where=TEMPORARY
        ),
        sa.Index(
            "ix_conversation_taken",
            "taken_by",
            "updated_at",
            "id",
            sqlite_where=_TAKEN,
            postgresql_where=_TAKEN,
        ),
        sa.Index(
            "ix_conversation_needs_person",
            "updated_at",
            "id",
            sqlite_where=_WAITING,
            postgresql_where=_WAITING,
        ),
        sa.Index(None, "visitor_id", "updated_at"),
        sa.Index(
            "ix_conversation_begun",
            "agent",
            "had_person",
            "created_at",
            "channel",
            sqlite_where=CHAT,
            postgresql_where=CHAT,
        ),
    )

    id: str = Field(primary_key=True)
    agent: str
    channel: Channel = enum_column(Channel)
    status: Status = enum_column(Status, default=Status.AGENT)
    language: str
    visitor_id: str | None = Field(None, foreign_key="visitor.id")
    contact: dict[str, str] | None = json_column()
    source: str | None = None
    """For an intake: the digest of what was sent, to tell a repeat from a conflict."""
    taken_by: str | None = Field(None, foreign_key="member.id")
    needs_person_since: datetime | None = None
    """When it was handed to the team, until a member replies, hands it back or closes it."""
    had_person: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """Whether it was ever handed to the team, or a member took it over or replied."""
    opened_by: str | None = None
    """A member's id: who chose a test customer or real calls in the playground, or whose token used MCP."""
    outside_agent: str | None = None
    """Over MCP: the name of the agent's token."""
    sends_for_real: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """In the playground: whether its requests are more than rehearsals."""
    created_at: datetime
    updated_at: datetime

    seq: int = 0
    """The number of its last message."""
    answered: int = 0
    """Every message up to this number has been dealt with."""
    filed_for: int = 0
    """The number of the last message whose turn filed something, and so must never run again."""
    delivered: int = 0
    """The number of the last outcome that was handed to an open socket."""
    indexed: int = Field(0, sa_column_kwargs={"server_default": "0"})
    """The number of the last message that search has taken in; 0 makes it start over."""
    events: int = Field(0, sa_column_kwargs={"server_default": "0"})
    """The number of its last event. An event is a message, or a change of one of its requests."""
    turn: int = 0
    """Counts claims, so that a worker which lost its lease can no longer write."""
    turn_due_at: datetime | None = Field(None, index=True)
    """When a worker may take the next turn: now, or at the end of the running turn's lease."""

    @property
    def is_rehearsal(self) -> bool:
        return self.channel is Channel.PLAYGROUND and not self.sends_for_real

    @property
    def has_test_customer(self) -> bool:
        return bool(self.opened_by and self.visitor_id)


class Erased(Table, table=True):
    """The id of an erased conversation, which no token and no intake may bring back."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    id: str = Field(primary_key=True)


class Message(Table, table=True):
    __table_args__ = (sa.UniqueConstraint("conversation_id", "client_id"),)

    conversation_id: str = part_of("conversation.id", primary_key=True)
    seq: int = Field(primary_key=True)
    role: Role = enum_column(Role)
    kind: Kind = enum_column(Kind)
    text: str
    html: str
    language: str
    at: datetime
    client_id: str | None = None
    awaits: bool = False
    """Whether it was the agent's to answer."""
    member_id: str | None = Field(None, foreign_key="member.id")
    extras: dict[str, Json] | None = json_column()
    """Further fields of its frame, such as `approval`, `choices` and `form`."""
    submission: dict[str, Json] | None = json_column()
    """The action and payload of a filled form or an answered read, with credentials intact. Never shown."""
    credentials: list[str] | None = json_column()
    """Those that its turn took from the chat for an action, kept to hide them in the transcript."""
    outside_id: str | None = None
    """The id that an AG-UI agent gave this reply."""

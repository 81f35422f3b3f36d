from datetime import datetime
from typing import ClassVar

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, enum_column, json_column, part_of
from visto.protocol import Json, Payload, State, Verdict

MAY_REPEAT = sa.text("state NOT IN ('rejected', 'withdrawn', 'expired', 'failed')")
NEEDS_ATTENTION = sa.text("needs_attention")
UNINDEXED = sa.text("confirmed AND NOT is_indexed")


def _partial(name: str, *columns: str, only: sa.TextClause) -> sa.Index:
    return sa.Index(f"ix_approval_{name}", *columns, sqlite_where=only, postgresql_where=only)


class Approval(Table, table=True):
    """A request's current state. Its data is in the `Version` of the same number."""

    __table_args__ = (
        sa.Index(None, "created_at", "id"),
        sa.Index(None, "state", "created_at", "id"),
        sa.Index(None, "visitor_id", "action"),
        sa.Index(None, "fingerprint", "created_at", sqlite_where=MAY_REPEAT, postgresql_where=MAY_REPEAT),
        # None starts with the action: SQLite would pick it for the duplicate check, and read every refund.
        _partial("by_decider", "decided_by", "created_at", "id", only=sa.text("decided_by IS NOT NULL")),
        _partial("by_record", "facts_key", "created_at", only=sa.text("facts_key IS NOT NULL")),
        _partial("by_reference", "reference_key", "created_at", only=sa.text("reference_key IS NOT NULL")),
        _partial("needs_attention", "created_at", "id", only=NEEDS_ATTENTION),
        _partial("unindexed", "created_at", only=UNINDEXED),
    )

    id: str = Field(primary_key=True)
    """Also its idempotency key."""
    agent: str
    conversation_id: str = part_of("conversation.id", index=True)
    action: str
    labels: dict[str, Json] = json_column(nullable=False)
    """How to word it, kept so that it can be shown and ended after its action is gone."""
    asker: dict[str, Json] = json_column(nullable=False)
    """The visitor and contact that its call was rendered with."""
    visitor_id: str | None = Field(None, foreign_key="visitor.id")
    filed_by: str
    filed_for: int | None = None
    """The number of the message whose turn filed it."""
    created_at: datetime
    is_rehearsal: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """It is filed and decided like any other, and never sent."""
    of_test_customer: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})

    state: State = enum_column(State)
    version: int
    fingerprint: str
    facts_key: str | None = None
    reference_key: str | None = None
    """Names the record that its data refers to, such as an order."""
    is_indexed: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """Whether search has taken in its data."""
    why: str | None = None
    """Why it came back to the team, paused or failed."""
    confirmed: bool
    """Whether it got past the visitor's confirmation; until then the team never sees it."""
    member_decides: bool
    """No rule may approve it, whatever its action says."""
    decide_within: float
    expires_at: datetime
    due_at: datetime | None = Field(None, index=True)
    """When a worker must next look: its deadline, its next try, or the end of a lease."""
    claim: int = 0
    """Changes with every step, so that a worker which wakes late can no longer write."""

    decided_by: str | None = None
    decider_id: str | None = Field(None, foreign_key="member.id")
    decided_at: datetime | None = Field(None, index=True)
    reason: str | None = None
    rule_amount: str | None = None
    """What it spends of the visitor's allowance, if `auto_approve` approved it."""

    attempts: int = 0
    resends: int = 0
    """Repeats to an idempotent target since the decision."""
    maybe_sent: bool = False
    """An attempt may have reached the target. From here on, only evidence or a person ends it."""
    checked_at: datetime | None = None
    """When the target last answered whether such an attempt went through."""
    result: Json = json_column()
    shown_result: Json = json_column()
    """The part of its result, or of the target's refusal, that a model and the visitor may see."""
    outcome_seq: int | None = None
    ended_at: datetime | None = None
    needs_attention: bool = Field(False, sa_column_kwargs={"server_default": sa.false()})
    """It is paused, or it has failed and no member has dealt with that yet."""
    filed_again_as: str | None = None
    """The id of the request that a member has filed in its place."""


class Version(Table, table=True):
    """What a member was shown, and so what their decision covers. Never changed."""

    never_changes: ClassVar[bool] = True

    approval_id: str = part_of("approval.id", primary_key=True)
    number: int = Field(primary_key=True)
    payload: Payload = json_column(nullable=False)
    fingerprint: str
    call: dict[str, Json] = json_column(nullable=False)
    shown_call: dict[str, Json] = json_column(nullable=False)
    """The call as rendered from the masked payload."""
    address: str | None = None
    """Its connection's address."""
    facts: Json = json_column()
    facts_key: str | None = Field(None, index=True)
    """Names the read that the facts came from."""
    author: str
    at: datetime


class Signature(Table, table=True):
    """A member's yes to one version. The key lets each member count once, whatever token they use."""

    approval_id: str = part_of("approval.id", primary_key=True)
    version: int = Field(primary_key=True)
    member_id: str = Field(primary_key=True, foreign_key="member.id")
    email: str
    at: datetime


class Attempt(Table, table=True):
    approval_id: str = part_of("approval.id", primary_key=True)
    number: int = Field(primary_key=True)
    version: int
    address: str
    started_at: datetime
    ended_at: datetime | None = None
    verdict: Verdict | None = enum_column(Verdict, nullable=True)
    status: int | None = None
    error: str | None = None
    response: Json = json_column()
    unmet_verify: str | None = None
    """The action's `verify`, if the record did not meet it just before the call."""
    verified: bool | None = None
    """True once the record has shown it. False while only the target says that it is done."""


class RequestChange(Table, table=True):
    """A request's change, as an event of its conversation. Messages take the other event numbers."""

    __tablename__ = "request_change"
    __table_args__ = ({"sqlite_with_rowid": False},)

    conversation_id: str = part_of("conversation.id", primary_key=True)
    number: int = Field(primary_key=True)
    approval_id: str
    state: State = enum_column(State)
    version: int


class FactsHold(Table, table=True):
    """The one approval that may act on a record, from reading its facts until it ends or returns."""

    __tablename__ = "facts_hold"

    facts_key: str = Field(primary_key=True)
    approval_id: str = part_of("approval.id", index=True)


class Spending(Table, table=True):
    """What `auto_approve` has paid out. It outlives an erasure for a day, so that the allowance holds."""

    approval_id: str = Field(primary_key=True)
    visitor_id: str = Field(index=True)
    action: str
    amount: str
    """Such as "12.50 EUR". One without a currency counts in each."""
    at: datetime = Field(index=True)

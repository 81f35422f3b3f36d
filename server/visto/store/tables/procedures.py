from datetime import datetime

from sqlmodel import Field

from visto.protocol import Json, Payload
from visto.store.tables.base import Table, json_column, part_of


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

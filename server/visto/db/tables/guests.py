from datetime import datetime

from sqlmodel import Field

from visto.db.tables.base import Table, part_of


class GuestCode(Table, table=True):
    """A code that was mailed to a guest. Once it is answered, it is the proof of their address."""

    __tablename__ = "guest_code"

    conversation_id: str = part_of("conversation.id", primary_key=True)
    number: int = Field(primary_key=True)
    """Only a conversation's last code can be answered."""
    email: str = Field(index=True)
    salt: str
    """The code is a keyed hash of this, and is stored nowhere."""
    sent_at: datetime
    tries: int = 0
    proved_at: datetime | None = None


class AwaitedProof(Table, table=True):
    """A guest has been asked for an address or a code, and has neither proved it nor cancelled."""

    __tablename__ = "awaited_proof"

    conversation_id: str = part_of("conversation.id", primary_key=True)
    offer: int | None = None
    """The number of the message that asked. Its `submission` is what the guest had wanted."""
    question: int | None = None
    """The number of the guest's message that has to be answered once more."""
    by_model: bool = False

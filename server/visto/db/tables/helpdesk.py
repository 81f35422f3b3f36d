from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, part_of


class Note(Table, table=True):
    """What the team tells itself. It is no message, so no socket or model that reads those can come by it."""

    conversation_id: str = part_of("conversation.id", primary_key=True)
    number: int = Field(primary_key=True)
    after: int
    """The number of the conversation's last message when it was written."""
    member_id: str = Field(foreign_key="member.id")
    text: str
    at: datetime
    client_id: str | None = None


class ReadMark(Table, table=True):
    __tablename__ = "read_mark"
    __table_args__ = ({"sqlite_with_rowid": False},)

    conversation_id: str = part_of("conversation.id", primary_key=True)
    member_id: str = part_of("member.id", primary_key=True)
    seq: int


class SearchEntry(Table, table=True):
    """The words by which a conversation is found. It also has the columns of `SIGNATURE`."""

    __tablename__ = "search_entry"

    conversation_id: str = part_of("conversation.id", primary_key=True)
    agent: str
    at: datetime
    words: str
    """Folded, each once, and each between spaces."""


_entries = Table.metadata.tables["search_entry"]
# As many as fit: PostgreSQL allows 32 columns in an index.
SIGNATURE = [sa.Column(f"bits{number}", sa.BigInteger, nullable=False) for number in range(29)]
for _column in SIGNATURE:
    _entries.append_column(_column)
sa.Index("ix_search_entry_signature", _entries.c.at, _entries.c.conversation_id, _entries.c.agent, *SIGNATURE)

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSVECTOR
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


class _Words(sa.TypeDecorator[str]):
    """Sorted words between spaces. PostgreSQL takes them as a tsvector, and gives them back in quotes."""

    impl = sa.String
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[str]:
        return TSVECTOR() if dialect.name == "postgresql" else sa.String()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("'", "")


class SearchEntry(Table, table=True):
    """The words by which a conversation is found. It is replaced, never updated: FTS5 would not notice."""

    __tablename__ = "search_entry"

    position: int = Field(
        sa_column=sa.Column(
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        )
    )
    """When the conversation last changed, in milliseconds, or the next number that was free."""
    conversation_id: str = part_of("conversation.id", unique=True)
    agent: str
    words: str = Field(sa_column=sa.Column(_Words, nullable=False))


class RequestEntry(Table, table=True):
    """The words by which a request is found. Like a `SearchEntry`, it is replaced and never updated."""

    __tablename__ = "request_entry"

    position: int = Field(
        sa_column=sa.Column(
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        )
    )
    """When it was filed, in milliseconds, or the next number that was free."""
    approval_id: str = part_of("approval.id", unique=True)
    words: str = Field(sa_column=sa.Column(_Words, nullable=False))


def is_declared(name: str | None, *_: object) -> bool:
    """For Alembic. The full-text index differs between the databases, so only its migration describes it."""
    return not (name or "").startswith("search_index")

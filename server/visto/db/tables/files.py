from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, part_of


class File(Table, table=True):
    """A photo or a PDF that a visitor has uploaded."""

    id: str = Field(primary_key=True)
    conversation_id: str = Field(index=True)
    """No foreign key, since a conversation is stored only with its first message."""
    name: str
    type: str
    created_at: datetime
    unused_until: datetime | None = Field(None, index=True)
    """When it is removed. None once a message or a request holds it."""


class FileContent(Table, table=True):
    """In a table of its own, so that listing or changing a file does not touch megabytes."""

    __tablename__ = "file_content"

    file_id: str = part_of("file.id", primary_key=True)
    content: bytes = Field(sa_column=sa.Column(sa.LargeBinary, nullable=False))

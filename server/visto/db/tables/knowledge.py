"""What the team has taught an agent, and what visitors made of its answers."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field

from visto.db.tables.base import Table, json_column, part_of


class SavedAnswer(Table, table=True):
    """An answer that was written in the inbox. It keeps no link to the conversation that led to it."""

    __tablename__ = "saved_answer"

    id: str = Field(primary_key=True)
    agent: str = Field(index=True)
    questions: list[str] = json_column(nullable=False)
    text: str
    language: str | None = None
    author: str
    at: datetime


class Wording(Table, table=True):
    """A further question for an answer from a file or a site."""

    id: str = Field(primary_key=True)
    agent: str = Field(index=True)
    answer_id: str
    text: str
    author: str
    at: datetime


class Rating(Table, table=True):
    """For counting. The message itself carries it too, as `helpful`."""

    __table_args__ = (sa.Index(None, "agent", "is_helpful", "at"),)

    conversation_id: str = part_of("conversation.id", primary_key=True)
    seq: int = Field(primary_key=True)
    agent: str
    is_helpful: bool
    at: datetime

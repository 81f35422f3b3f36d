from datetime import datetime

from sqlmodel import Field

from visto.protocol import Json
from visto.store.tables.base import Table, json_column, part_of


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
    """A message that the agent had no answer to."""

    conversation_id: str = part_of("conversation.id", primary_key=True)
    seq: int = Field(primary_key=True)
    agent: str
    at: datetime = Field(index=True)

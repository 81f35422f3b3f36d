from datetime import datetime
from enum import StrEnum

from sqlmodel import Field

from visto.protocol import Json
from visto.store.tables.base import Table, enum_column, json_column


class Change(StrEnum):
    SWITCHED = "switched"
    """Its settings are the switches that differ from an action in visto.toml."""
    DEFINED = "defined"
    """Its settings are a whole action, made in the inbox."""
    DELETED = "deleted"


class ActionVersion(Table, table=True):
    """What a member made of an action. The highest number is in force. Never changed."""

    __tablename__ = "action_version"

    agent: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    change: Change = enum_column(Change)
    settings: dict[str, Json] = json_column(nullable=False)
    author: str
    at: datetime

from datetime import datetime

from sqlmodel import Field

from visto.protocol import Json, Payload
from visto.store.tables.base import Table, json_column, part_of


class PageCall(Table, table=True):
    """A browser action on its way to a page and back. The socket may be on another process."""

    __tablename__ = "page_call"

    id: str = Field(primary_key=True)
    conversation_id: str = part_of("conversation.id", index=True)
    action: str
    payload: Payload = json_column(nullable=False)
    created_at: datetime
    expires_at: datetime
    is_sent: bool = False
    answer: dict[str, Json] | None = json_column()
    """`result` or `error`, as the page gave it."""

from datetime import datetime

from sqlmodel import Field

from visto.db.tables.base import Table


class SlackMessage(Table, table=True):
    """Where a request or a hand-over is shown in Slack. It outlives an erasure until Slack's copy is cleared."""

    __tablename__ = "slack_message"

    id: str = Field(primary_key=True)
    agent: str
    conversation_id: str | None = Field(None, foreign_key="conversation.id", ondelete="SET NULL", index=True)
    """None once the conversation is erased."""
    approval_id: str | None = Field(None, foreign_key="approval.id", ondelete="SET NULL", index=True)
    channel: str
    ts: str | None = None
    """Slack's id for it, once it is posted."""
    shown: str | None = None
    """The digest of what it shows."""
    erased_at: datetime | None = None
    """When the delivery that clears it was queued."""

"""Which outside agent asked for a request, as the team sees it."""

from pydantic import BaseModel, Field

from visto.actions.masks import Mask
from visto.db import Tx
from visto.db.tables import Approval, Conversation, McpRequest, Member
from visto.protocol import Channel


class OutsideAgentView(BaseModel):
    name: str = Field(description="Its token's name, or else its member's email.")
    note: str | None = Field(description="Its `visto_note`: a claim that nobody has checked.")
    has_filed: bool = Field(exclude=True)
    """False if a member has filed this one in its conversation."""


def name_in(tx: Tx, conversation: Conversation) -> str | None:
    if conversation.channel is not Channel.MCP:
        return None
    return conversation.outside_agent or tx.one(Member, conversation.opened_by or "").email


def of(tx: Tx, approval: Approval, *, outward: bool) -> OutsideAgentView | None:
    """None unless it is in an outside agent's conversation."""
    conversation = tx.one(Conversation, approval.conversation_id)
    if not (name := name_in(tx, conversation)):
        return None
    has_filed = approval.filed_for is not None
    if not ((known := tx.get(McpRequest, approval.id)) and known.note):
        return OutsideAgentView(name=name, note=None, has_filed=has_filed)
    masks = Mask.of_each(tx, None, [conversation]) if outward else Mask.for_deciders(tx, [conversation.id])
    return OutsideAgentView(name=name, note=masks[conversation.id].text(known.note), has_filed=has_filed)

"""The requests that have one of their two approvals."""

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col

from visto.actions import Catalog
from visto.approvals import lists, signatures, versions
from visto.config.values import Text
from visto.db import Tx
from visto.db.tables import Approval, Conversation, Signature
from visto.protocol import Channel, State
from visto.team import Access

MOST = 50


class HalfApproved(BaseModel):
    approval: str
    title: Text
    approved_by: list[str]
    awaited: list[str] = Field(description="Those who can give the second approval.")


def awaiting(tx: Tx, catalog: Catalog, access: Access, agent: str | None) -> list[HalfApproved]:
    """Oldest first."""
    query = lists.visible(access).where(
        lists.is_in(tx, State.PENDING) | lists.is_in(tx, State.PAUSED),
        col(Approval.agent) == agent if agent else sa.true(),
        sa.exists().where(
            col(Signature.approval_id) == col(Approval.id), col(Signature.version) == col(Approval.version)
        ),
        sa.exists().where(
            col(Conversation.id) == col(Approval.conversation_id),
            col(Conversation.channel) != Channel.PLAYGROUND,
        ),
    )
    return [
        HalfApproved(
            approval=one.id, title=versions.labels_of(one).title, approved_by=now.signed, awaited=now.awaited
        )
        for one in tx.all(query.order_by(col(Approval.created_at)).limit(MOST))
        if (now := signatures.standing(tx, catalog, one)) and now.signed
    ]

"""Erases a conversation or a verified visitor. The audit log holds only ids, and stays."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import steps
from visto.conversations.seats import visitor_id_of
from visto.errors import Conflict, NotFound
from visto.helpdesk import lists
from visto.protocol import UNFINISHED, Channel, State
from visto.store import Topic, Tx, audit
from visto.store.tables import Approval, Conversation, Erased, Visitor
from visto.team import Access, Permission

UNDER_WAY = UNFINISHED - {*steps.UNDECIDED}
"""Erasing these would lose the only record of a call that may have gone out."""


def erase_conversation(tx: Tx, access: Access, id: str) -> None:
    erase(tx, lists.lock_for(tx, access, Permission.ERASE, id), by=access.email)


def erase_visitor(tx: Tx, access: Access, agent: str, sub: str) -> None:
    """All their conversations with this agent, or none."""
    visitor = visitor_for(tx, access.fresh(tx), agent, sub)
    theirs = select(Conversation).where(col(Conversation.visitor_id) == visitor.id)
    for conversation in tx.all(theirs.order_by(col(Conversation.id)).with_for_update()):
        erase(tx, conversation, by=access.email)


def visitor_for(tx: Tx, access: Access, agent: str, sub: str) -> Visitor:
    access.require(Permission.ERASE)
    if not (access.sees(agent) and (visitor := tx.get(Visitor, visitor_id_of(agent, sub)))):
        raise NotFound("No such visitor.")
    return visitor


def erase(tx: Tx, conversation: Conversation, *, by: str = audit.SYSTEM) -> None:
    """The conversation must be locked. Every row with personal text is part of it, and goes with it."""
    its = select(Approval).where(col(Approval.conversation_id) == conversation.id)
    for approval in tx.all(its.where(col(Approval.state).in_(UNFINISHED))):
        _end(tx, approval, by)
    if conversation.channel is not Channel.TEMPORARY:
        audit.record_about(tx, by, "conversation_erased", conversation)
    tx.insert(Erased, id=conversation.id)
    tx.delete(Conversation, col(Conversation.id) == conversation.id)
    tx.signal(Topic.CONVERSATION, conversation.id)
    # Locked first, so that a conversation which they are starting right now is seen.
    if conversation.visitor_id and (visitor := tx.lock(Visitor, conversation.visitor_id)):
        has_more = sa.exists().where(col(Conversation.visitor_id) == visitor.id)
        tx.delete(Visitor, col(Visitor.id) == visitor.id, ~has_more)


def _end(tx: Tx, approval: Approval, by: str) -> None:
    if approval.state in UNDER_WAY:
        raise Conflict(
            "A request is being carried out or is paused. Erase once it has ended.", code="under_way"
        )
    if steps.is_overdue(tx, approval):
        steps.move(tx, approval, State.EXPIRED)
    else:
        steps.move(tx, approval, State.WITHDRAWN, by=by)

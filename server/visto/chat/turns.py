"""One turn at a time for each conversation, claimed by a lease."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.chat import log
from visto.db import Prepared, SignalKind, Tx
from visto.db.tables import Conversation, Message

LEASE = timedelta(seconds=6)

_DUE = Prepared(
    sa.select(col(Conversation.id))
    .where(col(Conversation.turn_due_at) <= sa.bindparam("now"))
    .order_by(col(Conversation.turn_due_at))
    .limit(200)
)
_NEXT = Prepared(
    select(Message)
    .where(col(Message.conversation_id) == sa.bindparam("conversation"))
    .where(col(Message.seq) > sa.bindparam("after"), col(Message.awaits))
    .order_by(col(Message.seq))
    .limit(1)
)


class TurnLost(Exception):
    """The lease went to another worker, a member took over, or the conversation was erased."""


@dataclass(frozen=True)
class Turn:
    conversation: Conversation
    """As it was when claimed."""
    message: Message
    """The one to answer."""


def due(tx: Tx) -> list[str]:
    return [row.id for row in tx.all(_DUE, now=tx.now)]


def claim(tx: Tx, conversation_id: str) -> Turn | None:
    conversation = tx.lock(Conversation, conversation_id)
    if not conversation or not conversation.turn_due_at or conversation.turn_due_at > tx.now:
        return None
    # A turn that filed something is never run again, even if its worker died: its receipts are its answer.
    done = max(conversation.answered, conversation.filed_for)
    message = _next(tx, conversation, done)
    if not message or conversation.taken_by:
        silence(tx, conversation)
        return None
    lease = {"turn": conversation.turn + 1, "turn_due_at": tx.now + LEASE}
    return Turn(tx.update(Conversation, conversation_id, answered=done, **lease), message)


def hold(tx: Tx, turn: Turn) -> Conversation:
    """Lock the conversation for a write of this turn."""
    conversation = tx.lock(Conversation, turn.conversation.id)
    if not conversation or conversation.turn != turn.conversation.turn:
        raise TurnLost
    return conversation


def renew(tx: Tx, turn: Turn) -> None:
    tx.update(Conversation, hold(tx, turn).id, turn_due_at=tx.now + LEASE)


def mark_filed(tx: Tx, turn: Turn) -> None:
    tx.update(Conversation, hold(tx, turn).id, filed_for=turn.message.seq)


def finish(tx: Tx, turn: Turn) -> None:
    conversation = hold(tx, turn)
    if _next(tx, conversation, turn.message.seq):
        tx.update(
            Conversation,
            conversation.id,
            answered=turn.message.seq,
            turn=conversation.turn + 1,
            turn_due_at=tx.now,
        )
        tx.signal(SignalKind.CONVERSATION, conversation.id)
    else:
        silence(tx, conversation)


def silence(tx: Tx, conversation: Conversation) -> None:
    """Leave nothing for the agent to answer, and end the turn under way. The conversation must be locked."""
    seq = log.lock(tx, conversation.id).seq
    tx.update(Conversation, conversation.id, answered=seq, turn=conversation.turn + 1, turn_due_at=None)
    tx.signal(SignalKind.CONVERSATION, conversation.id)


def _next(tx: Tx, conversation: Conversation, after: int) -> Message | None:
    if conversation.seq == after + 1:  # Mostly this transaction has just written it, and still holds it.
        last = tx.one(Message, (conversation.id, conversation.seq))
        return last if last.awaits else None
    return tx.first(_NEXT, conversation=conversation.id, after=after)

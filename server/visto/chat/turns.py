"""One turn at a time for each conversation, claimed by a lease."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.chat import events, log
from visto.db import Prepared, SignalKind, Tx, rows
from visto.db.leases import Lease
from visto.db.tables import Conversation, Message
from visto.protocol import Json

LEASE = Lease(Conversation, number="turn", deadline="turn_due_at")
LEASE_SPAN = timedelta(seconds=6)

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
    is_resumed: bool = False
    """A guest has proved an address. `message` is then their earlier one, under the number of that news."""
    draft: dict[str, Json] | None = None
    """For a resumed turn: the action and the values that were read from the message the first time."""


def claim(tx: Tx, conversation_id: str) -> Turn | None:
    conversation = tx.lock(Conversation, conversation_id)
    if not conversation or not LEASE.is_due(tx, conversation):
        return None
    # A turn that filed something is never run again, even if its worker died: its receipts are its answer.
    done = max(conversation.answered, conversation.filed_for)
    message = _next(tx, conversation, done)
    if not message or conversation.taken_by:
        silence(tx, conversation)
        return None
    conversation = LEASE.claim(tx, tx.update(Conversation, conversation_id, answered=done), LEASE_SPAN)
    if not (asked := (message.extras or {}).get("resumes")):
        return Turn(conversation, message)
    draft = message.submission if is_draft(message) else None
    again = {"seq": message.seq, "submission": None if draft else message.submission}
    return Turn(conversation, rows.changed(tx.one(Message, (conversation_id, asked)), again), True, draft)


def is_draft(message: Message) -> bool:
    """Whether its `submission` is only what the guest seemed to want, and no form that they sent."""
    return bool(message.submission and message.submission.get("is_draft"))


def lock(tx: Tx, turn: Turn) -> Conversation:
    """Lock the conversation for a write of this turn."""
    conversation = tx.lock(Conversation, turn.conversation.id)
    if not conversation or not LEASE.is_current(turn.conversation, conversation):
        raise TurnLost
    return conversation


def renew(tx: Tx, turn: Turn) -> None:
    LEASE.renew(tx, lock(tx, turn), LEASE_SPAN)


def mark_filed(tx: Tx, turn: Turn) -> None:
    tx.update(Conversation, lock(tx, turn).id, filed_for=turn.message.seq)


def finish(tx: Tx, turn: Turn) -> None:
    conversation = lock(tx, turn)
    if _next(tx, conversation, turn.message.seq):
        conversation = tx.update(Conversation, conversation.id, answered=turn.message.seq)
        events.publish_status(tx, LEASE.claim(tx, conversation, timedelta()))
        tx.make_due(SignalKind.TURN, conversation.id)
    else:
        silence(tx, conversation)


def silence(tx: Tx, conversation: Conversation) -> None:
    """Leave nothing for the agent to answer, and end the turn under way. The conversation must be locked."""
    conversation = tx.update(Conversation, conversation.id, answered=log.lock(tx, conversation.id).seq)
    events.publish_status(tx, LEASE.claim(tx, conversation, None))


def _next(tx: Tx, conversation: Conversation, after: int) -> Message | None:
    if conversation.seq == after + 1:  # Usually this transaction has just written it, so no read is needed.
        last = tx.one(Message, (conversation.id, conversation.seq))
        return last if last.awaits else None
    return tx.first(_NEXT, conversation=conversation.id, after=after)

"""One numbered stream for each conversation holds all that its sockets are sent.

A commit hands its events to the sockets of its node. A socket reads them back only after a reconnection, when
it finds a gap in the numbers, or when another node has written. So a lost event costs time, never a message.
"""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlmodel import col, select

from visto.db import Prepared, SignalKind, Tx
from visto.db.tables import Approval, Conversation, Message, RequestChange
from visto.protocol import Payload, State

_CHANGES = Prepared(
    select(RequestChange).where(
        col(RequestChange.conversation_id) == sa.bindparam("conversation"),
        col(RequestChange.number).between(sa.bindparam("first"), sa.bindparam("last")),
    )
)


@dataclass(frozen=True)
class Request:
    """A request as its visitor may see it after a change."""

    approval: Approval
    state: State
    payload: Payload


Event = Message | Request


@dataclass(frozen=True)
class Update:
    conversation: Conversation
    """As it was just then. With an event, its `events` is that event's number."""
    event: Event | None = None


def add(tx: Tx, conversation_id: str, event: Event) -> None:
    """The conversation must be locked."""
    number = tx.one(Conversation, conversation_id).events + 1
    if isinstance(event, Request):
        change = event.approval
        tx.insert(
            RequestChange,
            conversation_id=conversation_id,
            number=number,
            approval_id=change.id,
            state=event.state,
            version=change.version,
        )
    conversation = tx.update(Conversation, conversation_id, events=number)
    tx.publish(SignalKind.CONVERSATION, conversation_id, Update(conversation, event))


def publish_status(tx: Tx, conversation: Conversation) -> None:
    """Tell the sockets of a change that has no event: the language, the visitor, or the end of a turn."""
    tx.publish(SignalKind.CONVERSATION, conversation.id, Update(conversation))


def publish_erasure(tx: Tx, conversation_id: str) -> None:
    tx.publish(SignalKind.CONVERSATION, conversation_id, None)


def changes(tx: Tx, conversation_id: str, first: int, last: int) -> dict[int, RequestChange]:
    return {one.number: one for one in tx.all(_CHANGES, conversation=conversation_id, first=first, last=last)}

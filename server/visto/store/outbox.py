"""What people outside the chat should hear of, written in the transaction that makes it true."""

from enum import StrEnum

from visto.store.signals import Topic
from visto.store.tables import Approval, OutboxEvent
from visto.store.transaction import Tx


class Event(StrEnum):
    REQUESTED = "action_approval.requested"
    DECIDED = "action_approval.decided"
    PAUSED = "action_approval.paused"
    COMPLETED = "action_approval.completed"


def announce(tx: Tx, event: Event, approval: Approval) -> None:
    tx.insert(
        OutboxEvent,
        at=tx.now,
        event=event,
        approval_id=approval.id,
        version=approval.version,
        state=approval.state,
    )
    tx.signal(Topic.OUTBOX)

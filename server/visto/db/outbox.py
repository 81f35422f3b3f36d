"""Events for mail, Slack and webhooks, written in the same transaction as the change that they report."""

from enum import StrEnum

from pydantic_core import to_jsonable_python

from visto.db.signals import SignalKind
from visto.db.tables import Approval, OutboxEvent
from visto.db.transaction import Tx

_STATUS = ("why", "expires_at", "decided_by", "decided_at", "attempts")


class Event(StrEnum):
    REQUESTED = "action_approval.requested"
    CHANGED = "action_approval.changed"
    """An edit. It updates the message in Slack, and is no webhook event."""
    SIGNED = "action_approval.signed"
    DECIDED = "action_approval.decided"
    PAUSED = "action_approval.paused"
    COMPLETED = "action_approval.completed"


def announce(tx: Tx, event: Event, approval: Approval) -> None:
    if approval.is_rehearsal or approval.of_test_customer:
        return
    tx.insert(
        OutboxEvent,
        at=tx.now,
        event=event,
        approval_id=approval.id,
        version=approval.version,
        state=approval.state,
        standing=to_jsonable_python({name: getattr(approval, name) for name in _STATUS}),
    )
    tx.signal(SignalKind.OUTBOX)

"""Removes what has served its purpose, so that no table grows for ever."""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped
from sqlmodel import col

from visto.store import Topic, Tx
from visto.store.tables import Delivery, HandOver, Lane, OutboxEvent, Reminder
from visto.store.tables.deliveries import Cause, Progress

BATCH = 500
KEEP_ENDED = timedelta(days=1)
KEEP_FAILED = timedelta(days=30)
LONGEST_WAIT = timedelta(days=3)


def tidy(tx: Tx) -> bool:
    """One batch; false once nothing is left."""
    id, state, ended_at = col(Delivery.id), col(Delivery.state), col(Delivery.ended_at)
    is_on = col(Lane.disabled_at).is_(None)
    removed = [
        tx.delete(Delivery, _some(id, state != Progress.FAILED, ended_at < tx.now - KEEP_ENDED)),
        tx.delete(Delivery, _some(id, ended_at < tx.now - KEEP_FAILED)),
        tx.delete(Lane, _some(col(Lane.name), is_on, col(Lane.free_at) < tx.now - KEEP_ENDED)),
    ]
    return max(*removed, _give_up(tx)) == BATCH


def discard_events(tx: Tx) -> None:
    """For a configuration in which nobody is notified."""
    tx.delete(OutboxEvent, _some(col(OutboxEvent.id)))
    tx.delete(HandOver, _some(col(HandOver.id)))
    tx.delete(Reminder, _some(col(Reminder.approval_id)))


def _give_up(tx: Tx) -> int:
    """A server that lets every try time out may take less than is queued for it."""
    stuck = _some(col(Delivery.id), col(Delivery.due_at) < tx.now - LONGEST_WAIT)
    ending = {"state": Progress.FAILED, "cause": Cause.TIMED_OUT, "due_at": None, "ended_at": tx.now}
    ended = tx.execute(sa.update(Delivery).where(stuck).values(ending).returning(col(Delivery.agent)))
    for agent in (agents := ended.scalars().all()):
        tx.signal(Topic.DELIVERY, agent)
    return len(agents)


def _some(key: Mapped[Any], *where: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """Passes over locked rows, so that it cannot deadlock with another node or with an erasure."""
    return key.in_(
        sa.select(key).where(*where).limit(BATCH).with_for_update(skip_locked=True).correlate(None)
    )

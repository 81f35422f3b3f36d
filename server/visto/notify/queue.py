"""Deliveries wait in lanes, and each is claimed under a lease, tried, and recorded."""

import random
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.protocol import Json
from visto.store import Topic, Tx, audit, new_id
from visto.store.tables import Approval, Delivery, Lane
from visto.store.tables.deliveries import About, Cause, Progress, Route

LEASE = timedelta(seconds=60)
GAPS = [timedelta(seconds=5), *(timedelta(minutes=gap) for gap in (0.5, 2, 10, 30, 60, 120, 240, 480, 480))]
SLACK_PAUSE = timedelta(seconds=1)

_IS_DUE = col(Delivery.due_at) <= sa.bindparam("now")
_TAKEN = select(Lane.name).where(col(Lane.free_at) > sa.bindparam("now"))
_READY = select(Delivery.lane).where(_IS_DUE, col(Delivery.lane).not_in(_TAKEN)).distinct()
_OLDEST = (
    select(Delivery)
    .where(col(Delivery.lane) == sa.bindparam("lane"), _IS_DUE)
    .order_by(col(Delivery.created_at), col(Delivery.position))
    .limit(1)
    .with_for_update()
)


@dataclass(eq=False)
class Undelivered(Exception):
    cause: Cause
    detail: str | None = None
    """Shown to the team, so it holds no address and no credential."""
    is_final: bool = False
    retry_after: timedelta = timedelta()
    disables_lane: bool = False


def concerning(approval: Approval) -> dict[str, Json]:
    return {"agent": approval.agent, "conversation_id": approval.conversation_id, "approval_id": approval.id}


def add(tx: Tx, route: Route, lane: str, recipient: str, about: About, **columns: Json) -> None:
    columns = {"created_at": tx.now, "due_at": tx.now} | columns
    tx.insert(Delivery, id=new_id(), route=route, lane=lane, recipient=recipient, about=about, **columns)
    tx.signal(Topic.DELIVERY)


def add_mail(tx: Tx, address: str, about: About, **columns: Json) -> None:
    add(tx, Route.MAIL, "mail", address, about, **columns)


def holds(tx: Tx, approval: Approval, about: About, recipient: str) -> bool:
    its_own = select(Delivery).where(col(Delivery.approval_id) == approval.id, col(Delivery.about) == about)
    return bool(tx.first(its_own.where(col(Delivery.recipient) == recipient)))


def ready_lanes(tx: Tx) -> list[str]:
    return [*tx.execute(_READY, now=tx.now).scalars()]


def lock_lane(tx: Tx, name: str) -> Lane:
    """Take it before any of its deliveries."""
    while not (lane := tx.lock(Lane, name)):
        tx.insert_if_new(Lane, name=name, free_at=tx.now)
    return lane


def claim(tx: Tx, name: str) -> Delivery | None:
    if (lane := lock_lane(tx, name)).disabled_at:
        _set_aside(tx, name)
        return None
    if lane.free_at > tx.now or not (delivery := tx.first(_OLDEST, lane=name, now=tx.now)):
        return None
    tx.update(Lane, name, free_at=(end := tx.now + LEASE))
    return tx.update(
        Delivery, delivery.id, state=Progress.SENDING, due_at=end, tries=delivery.tries + 1, tried_at=tx.now
    )


def record(tx: Tx, claimed: Delivery, result: Progress | Undelivered) -> None:
    """The updates are guarded, so a node that outlived its lease changes nothing."""
    pause = SLACK_PAUSE if claimed.route is Route.SLACK and result is not Progress.DROPPED else timedelta()
    if isinstance(result, Undelivered):
        pause, changes = max(pause, result.retry_after), _setback(tx, claimed, result)
    else:
        changes = {"state": result, "due_at": None, "ended_at": tx.now, "body": None, "cause": None}
    is_ours = tx.update_if(Lane, claimed.lane, {"free_at": claimed.due_at}, free_at=tx.now + pause)
    tx.update_if(Delivery, claimed.id, {"tries": claimed.tries, "state": Progress.SENDING}, **changes)
    if claimed.cause or changes["cause"]:
        tx.signal(Topic.DELIVERY, claimed.agent)
    if is_ours and isinstance(result, Undelivered) and result.disables_lane:
        tx.update(Lane, claimed.lane, disabled_at=tx.now, free_at=tx.now)
        audit.record(tx, audit.SYSTEM, "webhook_disabled", agent=claimed.agent, host=claimed.recipient)


def _set_aside(tx: Tx, lane: str) -> None:
    """What is due for a disabled webhook is listed as failed, and goes out when a member turns it on."""
    due = select(Delivery.id).where(col(Delivery.lane) == lane, col(Delivery.due_at) <= tx.now)
    ids = due.with_for_update(skip_locked=True).correlate(None)
    ending = {
        "state": Progress.FAILED,
        "cause": Cause.DISABLED,
        "detail": None,
        "due_at": None,
        "ended_at": tx.now,
    }
    ended = sa.update(Delivery).where(col(Delivery.id).in_(ids)).values(ending).returning(col(Delivery.agent))
    for agent in tx.execute(ended).scalars().all():
        tx.signal(Topic.DELIVERY, agent)


def _setback(tx: Tx, claimed: Delivery, failure: Undelivered) -> dict[str, Json]:
    why = {"cause": failure.cause, "detail": failure.detail}
    if failure.is_final or claimed.tries > len(GAPS):
        return why | {"state": Progress.FAILED, "due_at": None, "ended_at": tx.now}
    gap = failure.retry_after or GAPS[claimed.tries - 1] * random.uniform(1, 1.2)
    return why | {"state": Progress.WAITING, "due_at": tx.now + gap}

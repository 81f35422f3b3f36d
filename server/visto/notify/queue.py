"""The queue of deliveries, with a lane for each server: claiming, posting over HTTP, and retrying."""

import asyncio
import random
import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Required, TypedDict, Unpack

import httpx2
import sqlalchemy as sa
from pydantic import SecretStr
from sqlmodel import col, select

from visto.actions.connections.replies import retry_after
from visto.db import SignalKind, Tx, audit, new_id
from visto.db.ids import digest
from visto.db.leases import Lease
from visto.db.tables import Approval, Delivery, Lane
from visto.db.tables.deliveries import About, Cause, Progress, Route
from visto.notify import reasons

LEASE = Lease(Delivery, number="tries", deadline="due_at")
LEASE_SPAN = timedelta(seconds=60)
GAPS = [timedelta(seconds=5), *(timedelta(minutes=gap) for gap in (0.5, 2, 10, 30, 60, 120, 240, 480, 480))]
SLACK_PAUSE = timedelta(seconds=1)
TIMEOUT = 15
LONGEST_PAUSE = 3600

_IS_DUE = col(Delivery.due_at) <= sa.bindparam("now")
_TAKEN = select(Lane.name).where(col(Lane.free_at) > sa.bindparam("now"))
_READY = select(Delivery.lane).where(_IS_DUE, col(Delivery.lane).not_in(_TAKEN)).distinct()
_OLDEST = (
    select(Delivery)
    .where(col(Delivery.lane) == sa.bindparam("lane"), _IS_DUE)
    # Retention can erase thousands of conversations at once. Clearing them in Slack must hold up nothing.
    .order_by(col(Delivery.about) == About.ERASED, col(Delivery.created_at), col(Delivery.position))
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


class Details(TypedDict, total=False):
    """What a delivery is about, beyond its route and its recipient."""

    agent: Required[str]
    conversation_id: str
    approval_id: str
    member_id: str
    body: str
    position: int
    created_at: datetime
    due_at: datetime
    until: datetime


class Status(TypedDict, total=False):
    state: Progress
    due_at: datetime | None
    ended_at: datetime | None
    body: None
    cause: Cause | None
    detail: str | None


def concerning(approval: Approval) -> Details:
    return {"agent": approval.agent, "conversation_id": approval.conversation_id, "approval_id": approval.id}


def add(tx: Tx, route: Route, lane: str, recipient: str, about: About, **columns: Unpack[Details]) -> None:
    columns = {"created_at": tx.now, "due_at": tx.now, **columns}
    tx.insert(Delivery, id=new_id(), route=route, lane=lane, recipient=recipient, about=about, **columns)
    tx.signal(SignalKind.DELIVERY)


def add_mail(tx: Tx, address: str, about: About, **columns: Unpack[Details]) -> None:
    add(tx, Route.MAIL, "mail", address, about, **columns)


def holds(tx: Tx, approval: Approval, about: About, recipient: str) -> bool:
    its_own = select(Delivery).where(col(Delivery.approval_id) == approval.id, col(Delivery.about) == about)
    return bool(tx.first(its_own.where(col(Delivery.recipient) == recipient)))


def ready_lanes(tx: Tx) -> list[str]:
    return [*tx.execute(_READY, now=tx.now).scalars()]


def lock_lane(tx: Tx, name: str) -> Lane:
    """Lock a lane. Do this before locking any of its deliveries."""
    while not (lane := tx.lock(Lane, name)):
        tx.insert_if_new(Lane, name=name, free_at=tx.now)
    return lane


def claim(tx: Tx, name: str) -> Delivery | None:
    if (lane := lock_lane(tx, name)).disabled_at:
        _set_aside(tx, name)
        return None
    if lane.free_at > tx.now or not (delivery := tx.first(_OLDEST, lane=name, now=tx.now)):
        return None
    tx.update(Lane, name, free_at=tx.now + LEASE_SPAN)
    return LEASE.claim(
        tx, tx.update(Delivery, delivery.id, state=Progress.SENDING, tried_at=tx.now), LEASE_SPAN
    )


def record(tx: Tx, claimed: Delivery, result: Progress | Undelivered) -> None:
    """The updates are guarded, so a node that outlived its lease changes nothing."""
    pause = SLACK_PAUSE if claimed.route is Route.SLACK and result is not Progress.DROPPED else timedelta()
    if isinstance(result, Undelivered):
        pause, changes = max(pause, result.retry_after), _after_failure(tx, claimed, result)
    else:
        changes = {"state": result, "due_at": None, "ended_at": tx.now, "body": None, "cause": None}
    is_ours = tx.update_if(Lane, claimed.lane, {"free_at": claimed.due_at}, free_at=tx.now + pause)
    tx.update_if(Delivery, claimed.id, {"tries": claimed.tries, "state": Progress.SENDING}, **changes)
    if claimed.cause or changes["cause"]:
        tx.signal(SignalKind.DELIVERY, claimed.agent)
    if is_ours and isinstance(result, Undelivered) and result.disables_lane:
        tx.update(Lane, claimed.lane, disabled_at=tx.now, free_at=tx.now)
        audit.record(tx, audit.SYSTEM, "webhook_disabled", agent=claimed.agent, host=claimed.recipient)


def _set_aside(tx: Tx, lane: str) -> None:
    """Mark a disabled webhook's due deliveries as failed. They are sent when a member enables it."""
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
        tx.signal(SignalKind.DELIVERY, agent)


def _after_failure(tx: Tx, claimed: Delivery, failure: Undelivered) -> Status:
    why: Status = {"cause": failure.cause, "detail": failure.detail}
    if failure.is_final or claimed.tries > len(GAPS):
        return why | {"state": Progress.FAILED, "due_at": None, "ended_at": tx.now}
    gap = failure.retry_after or GAPS[claimed.tries - 1] * random.uniform(1, 1.2)
    return why | {"state": Progress.WAITING, "due_at": tx.now + gap}


def host_of(url: SecretStr) -> str:
    """The part of a secret address that may be shown."""
    return httpx2.URL(url.get_secret_value()).netloc.decode()


def lane_of(url: SecretStr) -> str:
    return digest(url.get_secret_value())[:32]


async def post(
    http: httpx2.AsyncClient, url: SecretStr, body: bytes, headers: dict[str, str], final: Container[int]
) -> None:
    """`final` holds the statuses after which another try is pointless."""
    headers = {"Content-Type": "application/json", **headers}
    try:
        async with (
            asyncio.timeout(TIMEOUT),
            http.stream(
                "POST", url.get_secret_value(), content=body, headers=headers, timeout=None
            ) as answer,
        ):
            if not answer.is_success:
                status = answer.status_code
                detail = f"HTTP {status} {await _error_word(answer)}".strip()
                raise Undelivered(Cause.REFUSED, detail, status in final, pause_in(answer))
    except TimeoutError:
        raise Undelivered(Cause.TIMED_OUT) from None
    except httpx2.HTTPError as error:
        raise unreachable(error) from None


def unreachable(error: Exception) -> Undelivered:
    return Undelivered(Cause.UNREACHABLE, reasons.of_network(error))


async def _error_word(answer: httpx2.Response) -> str:
    """Slack names its reason, such as `no_service`. Any other body may repeat what was sent."""
    async for chunk in answer.aiter_raw():
        return chunk.decode() if re.fullmatch(rb"[a-z_]{1,50}", chunk) else ""
    return ""


def pause_in(answer: httpx2.Response) -> timedelta:
    return timedelta(seconds=min(retry_after(answer.headers) or 0, LONGEST_PAUSE))

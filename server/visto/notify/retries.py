"""A member's "Try again": the delivery is sent now, or the member is told why not."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Unpack

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Catalog
from visto.config import Config
from visto.db import SignalKind, Store, Tx, audit
from visto.db.tables import Delivery, Lane
from visto.db.tables.deliveries import Progress, Route
from visto.errors import Conflict
from visto.i18n import N_
from visto.notify import failures, mails, queue, slack, webhooks
from visto.notify.failures import DeliveryView
from visto.notify.notification import Links
from visto.notify.slack_app import messages
from visto.team import Access, Permission

MOST = 10_000
"""How many deliveries one click retries, oldest first. A statement takes a limited number of ids."""


class Plan(NamedTuple):
    to_send: list[Delivery]
    not_needed: list[Delivery]
    unconfigured: list[Delivery]


async def one(store: Store, catalog: Catalog, access: Access, id: str) -> DeliveryView:
    delivery = await store.read(failures.delivery_for, access, id)
    plan = await store.read(_plan, catalog, Links(access.config.public_url, store.signer), [delivery])
    if plan.unconfigured:
        raise Conflict(
            N_("Not sent: its destination is no longer in the configuration."), code="unconfigured"
        )

    def retry(tx: Tx) -> DeliveryView:
        _carry_out(tx, access, plan)
        event = "delivery_retried" if plan.to_send else "delivery_dismissed"
        audit.record(
            tx, access.email, event, agent=delivery.agent, delivery=delivery.id, route=delivery.route
        )
        now = tx.get(Delivery, delivery.id)
        return failures.view(tx, now if now and now.cause else delivery)

    view = await store.write(retry)
    if plan.not_needed:
        raise Conflict(
            N_("Not sent: it is no longer true, or no longer for this recipient. It has left the list."),
            code="not_needed",
        )
    return view


async def every(store: Store, catalog: Catalog, access: Access) -> Plan:
    idle = failures.visible(access).where(col(Delivery.state) != Progress.SENDING)
    oldest = await store.read(lambda tx: tx.all(idle.order_by(col(Delivery.created_at)).limit(MOST)))
    plan = await store.read(_plan, catalog, Links(access.config.public_url, store.signer), oldest)

    def retry(tx: Tx) -> None:
        _carry_out(tx, access, plan)
        for event, deliveries in (
            ("delivery_retried", plan.to_send),
            ("delivery_dismissed", plan.not_needed),
        ):
            for agent, count in sorted(Counter(delivery.agent for delivery in deliveries).items()):
                audit.record(tx, access.email, event, agent=agent, count=count)

    await store.write(retry)
    return plan


def _plan(tx: Tx, catalog: Catalog, links: Links, deliveries: Sequence[Delivery]) -> Plan:
    plan = Plan([], [], [])
    for delivery in deliveries:
        is_always_needed = delivery.route is Route.WEBHOOK or messages.is_for_app(delivery)
        if not _has_destination(catalog.config, delivery):
            plan.unconfigured.append(delivery)
        elif is_always_needed or mails.write(tx, catalog, links, delivery):
            plan.to_send.append(delivery)
        else:
            plan.not_needed.append(delivery)
    return plan


def _has_destination(config: Config, delivery: Delivery) -> bool:
    if messages.is_for_app(delivery):
        return bool(config.slack)
    if delivery.route is Route.WEBHOOK:
        return delivery.lane in webhooks.endpoints_of(config, delivery.agent)
    return bool(slack.url_of(config, delivery.agent) if delivery.route is Route.SLACK else config.mail)


def _carry_out(tx: Tx, access: Access, plan: Plan) -> None:
    access.fresh(tx).require(Permission.DECIDE)
    for name in sorted({delivery.lane for delivery in plan.to_send}):
        _clear_lane(tx, access, name)
    _move(tx, plan.to_send, state=Progress.WAITING, due_at=tx.now, ended_at=None)
    _move(tx, plan.not_needed, state=Progress.DROPPED, due_at=None, ended_at=tx.now, cause=None)


def _clear_lane(tx: Tx, access: Access, name: str) -> None:
    """Lift a Retry-After or a 410 on the lane. Another node's lease on it stays."""
    lane = queue.lock_lane(tx, name)
    under_way = select(Delivery).where(col(Delivery.lane) == name, col(Delivery.state) == Progress.SENDING)
    if lane.free_at > tx.now + queue.SLACK_PAUSE and not tx.first(under_way):
        tx.update(Lane, name, free_at=tx.now)
    if lane.disabled_at:
        failures.turn_on(tx, access, name)


def _move(tx: Tx, deliveries: Sequence[Delivery], **columns: Unpack[queue.Status]) -> None:
    """Change the deliveries' status, except for those that are being sent or have arrived."""
    is_idle = col(Delivery.state).in_([Progress.WAITING, Progress.FAILED])
    ids = [delivery.id for delivery in deliveries]
    tx.execute(sa.update(Delivery).where(col(Delivery.id).in_(ids), is_idle).values(columns))
    for delivery in deliveries:
        tx.signal(SignalKind.DELIVERY, delivery.agent)

"""The deliveries that did not arrive, as a member sees them."""

from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.approvals.views import Moment
from visto.errors import NotFound
from visto.protocol import storable
from visto.store import Page, Paging, Topic, Tx, audit
from visto.store.tables import Delivery, Lane
from visto.store.tables.deliveries import About, Cause, Progress, Route
from visto.team import Access, Permission


class DeliveryView(BaseModel):
    id: str
    agent: str
    approval: str | None
    about: About
    route: Route
    recipient: str = Field(description="A mail address, or a host.")
    state: Literal["retrying", "failed"]
    cause: Cause
    detail: str | None
    tries: int
    created_at: Moment
    tried_at: Moment | None
    next_try_at: Moment | None


def page(tx: Tx, access: Access, paging: Paging) -> Page[DeliveryView]:
    found = paging.read(tx, visible(access), col(Delivery.created_at), col(Delivery.id))
    return found.map(lambda delivery: view(tx, delivery))


def count(tx: Tx, access: Access) -> int:
    number: int = tx.execute(visible(access).with_only_columns(sa.func.count())).scalar_one()
    return number


def delivery_for(tx: Tx, access: Access, id: str) -> Delivery:
    if not (delivery := tx.first(visible(access).where(col(Delivery.id) == storable(id)))):
        raise NotFound("No such failed delivery. It may have arrived since.")
    return delivery


def dismiss(tx: Tx, access: Access, id: str) -> None:
    delivery = delivery_for(tx, access.fresh(tx), id)
    if tx.delete(Delivery, col(Delivery.id) == delivery.id):
        audit.record(
            tx,
            access.email,
            "delivery_dismissed",
            agent=delivery.agent,
            delivery=delivery.id,
            route=delivery.route,
        )
        tx.signal(Topic.DELIVERY, delivery.agent)


def visible(access: Access) -> SelectOfScalar[Delivery]:
    access.require(Permission.DECIDE)
    return select(Delivery).where(
        col(Delivery.state).in_([Progress.WAITING, Progress.SENDING, Progress.FAILED]),
        col(Delivery.cause).is_not(None),
        access.scope(col(Delivery.agent)),
    )


def view(tx: Tx, delivery: Delivery) -> DeliveryView:
    next_try_at = delivery.due_at if delivery.state is Progress.WAITING else None
    if next_try_at and (lane := tx.get(Lane, delivery.lane)):
        next_try_at = max(next_try_at, lane.free_at)
    same = (
        "id",
        "agent",
        "about",
        "route",
        "recipient",
        "cause",
        "detail",
        "tries",
        "created_at",
        "tried_at",
    )
    return DeliveryView(
        **{name: getattr(delivery, name) for name in same},
        approval=delivery.approval_id,
        state="failed" if delivery.state is Progress.FAILED else "retrying",
        next_try_at=next_try_at,
    )

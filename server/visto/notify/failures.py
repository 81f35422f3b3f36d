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
from visto.store.tables import Delivery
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
    return paging.read(tx, _visible(access), col(Delivery.created_at), col(Delivery.id)).map(_view)


def count(tx: Tx, access: Access) -> int:
    number: int = tx.execute(_visible(access).with_only_columns(sa.func.count())).scalar_one()
    return number


def retry(tx: Tx, access: Access, id: str) -> DeliveryView:
    delivery = _take(tx, access, id, "delivery_retried")
    if delivery.state is not Progress.SENDING:
        delivery = tx.update(Delivery, delivery.id, state=Progress.WAITING, due_at=tx.now, ended_at=None)
    return _view(delivery)


def retry_all(tx: Tx, access: Access) -> int:
    idle = _visible(access.fresh(tx)).where(col(Delivery.state) != Progress.SENDING)
    ids = idle.with_only_columns(col(Delivery.id)).with_for_update(skip_locked=True).correlate(None)
    again = sa.update(Delivery).values(state=Progress.WAITING, due_at=tx.now, ended_at=None)
    agents = tx.execute(again.where(col(Delivery.id).in_(ids)).returning(col(Delivery.agent))).scalars().all()
    for agent in sorted(set(agents)):
        audit.record(tx, access.email, "delivery_retried", agent=agent, count=agents.count(agent))
        tx.signal(Topic.DELIVERY, agent)
    return len(agents)


def dismiss(tx: Tx, access: Access, id: str) -> None:
    tx.delete(Delivery, col(Delivery.id) == _take(tx, access, id, "delivery_dismissed").id)


def _take(tx: Tx, access: Access, id: str, event: str) -> Delivery:
    theirs = _visible(access.fresh(tx)).where(col(Delivery.id) == storable(id))
    if not (delivery := tx.first(theirs.with_for_update())):
        raise NotFound("No such failed delivery. It may have arrived since.")
    audit.record(tx, access.email, event, agent=delivery.agent, delivery=delivery.id, route=delivery.route)
    tx.signal(Topic.DELIVERY, delivery.agent)
    return delivery


def _visible(access: Access) -> SelectOfScalar[Delivery]:
    access.require(Permission.DECIDE)
    return select(Delivery).where(
        col(Delivery.state).in_([Progress.WAITING, Progress.SENDING, Progress.FAILED]),
        col(Delivery.cause).is_not(None),
        access.scope(col(Delivery.agent)),
    )


def _view(delivery: Delivery) -> DeliveryView:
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
        next_try_at=delivery.due_at if delivery.state is Progress.WAITING else None,
    )

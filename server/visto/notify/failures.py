"""The deliveries that did not arrive and the webhooks that are disabled, as a member sees them."""

from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.actions.masks import Mask
from visto.approvals import versions
from visto.clock import Moment
from visto.db import Page, Paging, SignalKind, Tx, audit
from visto.db.tables import Approval, Delivery, Lane
from visto.db.tables.deliveries import About, Cause, Progress, Route, SlackMessage
from visto.errors import NotFound
from visto.i18n import Words
from visto.notify import queue, webhooks
from visto.notify.notification import one_line
from visto.notify.slack_app import messages
from visto.protocol import storable
from visto.team import Access, Permission


class DeliveryView(BaseModel):
    id: str
    agent: str
    approval: str | None
    conversation: str | None
    about: About
    route: Route
    recipient: str = Field(description="A mail address, a host, or a Slack channel.")
    slack_message: str | None = Field(description="The address of the message that could not be updated.")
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


def request_names(tx: Tx, access: Access, deliveries: list[DeliveryView], words: Words) -> dict[str, str]:
    """By id, the title and the data of their requests, in one line."""

    def name(approval: Approval) -> str:
        payload = Mask(is_for_decider=True).payload(versions.current(tx, approval).payload)
        return one_line(versions.labels_of(approval).summary(payload, words), 120)

    found = (tx.get(Approval, id) for id in {delivery.approval for delivery in deliveries} if id)
    return {approval.id: name(approval) for approval in found if approval and access.sees_request(approval)}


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
        tx.signal(SignalKind.DELIVERY, delivery.agent)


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
    message = tx.get(SlackMessage, delivery.body or "") if messages.is_for_app(delivery) else None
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
        conversation=delivery.conversation_id,
        slack_message=messages.address_of(message) if message else None,
        state="failed" if delivery.state is Progress.FAILED else "retrying",
        next_try_at=next_try_at,
    )


class WebhookView(BaseModel):
    id: str = Field(description="The same for every agent that has this address.")
    agent: str
    host: str
    disabled_at: Moment | None = Field(description="When it answered 410.")


def of(tx: Tx, access: Access) -> list[WebhookView]:
    access.require(Permission.DECIDE)
    return [
        WebhookView(
            id=name,
            agent=agent,
            host=queue.host_of(endpoint.url),
            disabled_at=lane.disabled_at if (lane := tx.get(Lane, name)) else None,
        )
        for agent in access.agents
        for name, endpoint in webhooks.endpoints_of(access.config, agent).items()
    ]


def turn_on(tx: Tx, access: Access, id: str) -> WebhookView:
    """Enable a webhook. The event that it refused and all later ones are sent, oldest first."""
    if not (webhook := next((one for one in of(tx, access.fresh(tx)) if one.id == id), None)):
        raise NotFound("No such webhook.")
    if disabled_at := queue.lock_lane(tx, id).disabled_at:
        tx.update(Lane, id, disabled_at=None)
        missed = col(Delivery.state) == Progress.FAILED, col(Delivery.ended_at) >= disabled_at
        again = sa.update(Delivery).values(state=Progress.WAITING, due_at=tx.now, ended_at=None)
        tx.execute(again.where(col(Delivery.lane) == id, *missed))
        audit.record(tx, access.email, "webhook_enabled", agent=webhook.agent, host=webhook.host)
        tx.signal(SignalKind.DELIVERY, webhook.agent)
    return webhook.model_copy(update={"disabled_at": None})

"""The webhooks as a member sees them. One that has answered 410 is disabled until a member turns it on."""

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col

from visto.approvals.views import Moment
from visto.errors import NotFound
from visto.notify import posting, queue, webhooks
from visto.store import Topic, Tx, audit
from visto.store.tables import Delivery, Lane
from visto.store.tables.deliveries import Progress
from visto.team import Access, Permission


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
            host=posting.host_of(endpoint.url),
            disabled_at=lane.disabled_at if (lane := tx.get(Lane, name)) else None,
        )
        for agent in access.agents
        for name, endpoint in webhooks.endpoints_of(access.config, agent).items()
    ]


def turn_on(tx: Tx, access: Access, id: str) -> WebhookView:
    """The event that it refused and all those since are sent, oldest first."""
    if not (webhook := next((one for one in of(tx, access.fresh(tx)) if one.id == id), None)):
        raise NotFound("No such webhook.")
    if disabled_at := queue.lock_lane(tx, id).disabled_at:
        tx.update(Lane, id, disabled_at=None)
        missed = col(Delivery.state) == Progress.FAILED, col(Delivery.ended_at) >= disabled_at
        again = sa.update(Delivery).values(state=Progress.WAITING, due_at=tx.now, ended_at=None)
        tx.execute(again.where(col(Delivery.lane) == id, *missed))
        audit.record(tx, access.email, "webhook_enabled", agent=webhook.agent, host=webhook.host)
        tx.signal(Topic.DELIVERY, webhook.agent)
    return webhook.model_copy(update={"disabled_at": None})

"""Standard Webhooks: the approval as it stood at the event, signed anew for each try."""

from datetime import datetime

import httpx2
from pydantic_core import to_json
from standardwebhooks.webhooks import Webhook as Signature

from visto import approvals
from visto.clock import timestamp
from visto.config import Config
from visto.config.notifications import Webhook
from visto.notify import posting, queue
from visto.notify.queue import Undelivered
from visto.protocol import FINAL
from visto.store import Tx
from visto.store.tables import Approval, Delivery, OutboxEvent
from visto.store.tables.deliveries import About, Cause, Route

GONE = 410


def enqueue(tx: Tx, config: Config, approval: Approval, event: OutboxEvent, about: About) -> None:
    if not (endpoints := _endpoints(config, approval.agent)):
        return
    body = to_json(
        {"type": event.event, "timestamp": timestamp(event.at), "data": _then(tx, approval, event)}
    )
    columns = {"body": body.decode(), "position": event.id, **queue.concerning(approval)}
    for lane, endpoint in endpoints.items():
        queue.add(tx, Route.WEBHOOK, lane, posting.host_of(endpoint.url), about, **columns)


async def send(http: httpx2.AsyncClient, config: Config, delivery: Delivery, now: datetime) -> None:
    if not (endpoint := _endpoints(config, delivery.agent).get(delivery.lane)):
        raise Undelivered(Cause.UNCONFIGURED, is_final=True)
    assert delivery.body
    id, body = f"msg_{delivery.id}", delivery.body.encode()
    signatures = (Signature(secret.get_secret_value()).sign(id, now, body) for secret in endpoint.secrets)
    headers = {
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    await posting.post(http, endpoint.url, body, headers, final=[GONE])


def _endpoints(config: Config, name: str) -> dict[str, Webhook]:
    agent = config.agents.get(name)
    return {posting.lane_of(endpoint.url): endpoint for endpoint in agent.notify.webhooks} if agent else {}


def _then(tx: Tx, approval: Approval, event: OutboxEvent) -> approvals.ApprovalView:
    """It may have moved on before the outbox was read."""
    columns = {name: getattr(approval, name) for name in Approval.model_fields}
    columns |= {"version": event.version, "state": event.state, **(event.standing or {})}
    if event.state not in FINAL:
        columns |= {"result": None, "reason": None}
    then = Approval.model_validate(columns)
    shown = approvals.view(tx, then, outward=True)
    return shown.model_copy(update={"state": event.state, "attempts": shown.attempts[: then.attempts]})

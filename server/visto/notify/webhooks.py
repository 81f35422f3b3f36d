"""Standard Webhooks: the approval or the conversation as it stood at the event, signed anew for each try."""

from dataclasses import replace
from datetime import datetime

import httpx2
from pydantic import BaseModel
from pydantic_core import to_json
from standardwebhooks.webhooks import Webhook as Signature

from visto import approvals
from visto.actions import Catalog
from visto.approvals import signatures
from visto.clock import timestamp
from visto.config import Config
from visto.config.notifications import Webhook
from visto.db import Tx
from visto.db.outbox import Event
from visto.db.tables import Approval, Conversation, Delivery, HandOver, OutboxEvent
from visto.db.tables.deliveries import About, Cause, Route
from visto.helpdesk import views
from visto.notify import queue
from visto.notify.queue import Undelivered
from visto.protocol import FINAL, Status

GONE = 410
NEEDS_PERSON = "conversation.needs_person"


def enqueue(tx: Tx, catalog: Catalog, approval: Approval, event: OutboxEvent, about: About) -> None:
    if endpoints_of(config := catalog.config, approval.agent):
        body = _body(event.event, event.at, _at_event(tx, catalog, approval, event))
        _add(tx, config, about, {"body": body, "position": event.id, **queue.concerning(approval)})


def enqueue_hand_over(tx: Tx, config: Config, conversation: Conversation, event: HandOver) -> None:
    if endpoints_of(config, conversation.agent):
        [now] = views.views(tx, None, [conversation])
        # The conversation at the time of the event, without chat text, which an endpoint may not read.
        then = {
            "status": Status.OPEN,
            "needs_person": True,
            "needs_person_since": event.at,
            "taken_by": now.taken_by if conversation.needs_person_since == event.at else None,
            "excerpt": None,
        }
        body = _body(NEEDS_PERSON, event.at, now.model_copy(update=then))
        _add(
            tx,
            config,
            About.NEEDS_PERSON,
            {"agent": conversation.agent, "body": body, "conversation_id": conversation.id},
        )


async def send(http: httpx2.AsyncClient, config: Config, delivery: Delivery, now: datetime) -> None:
    if not (endpoint := endpoints_of(config, delivery.agent).get(delivery.lane)):
        raise Undelivered(Cause.UNCONFIGURED, is_final=True)
    assert delivery.body
    id, body = f"msg_{delivery.id}", delivery.body.encode()
    signatures = (Signature(secret.get_secret_value()).sign(id, now, body) for secret in endpoint.secrets)
    headers = {
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    try:
        await queue.post(http, endpoint.url, body, headers, final=[GONE])
    except Undelivered as failure:
        raise replace(failure, disables_lane=failure.is_final) from None


def endpoints_of(config: Config, name: str) -> dict[str, Webhook]:
    agent = config.agents.get(name)
    return {queue.lane_of(endpoint.url): endpoint for endpoint in agent.notify.webhooks} if agent else {}


def _body(type: str, at: datetime, data: BaseModel) -> str:
    return to_json({"type": type, "timestamp": timestamp(at), "data": data}).decode()


def _add(tx: Tx, config: Config, about: About, details: queue.Details) -> None:
    for lane, endpoint in endpoints_of(config, details["agent"]).items():
        queue.add(tx, Route.WEBHOOK, lane, queue.host_of(endpoint.url), about, **details)


def _at_event(tx: Tx, catalog: Catalog, approval: Approval, event: OutboxEvent) -> approvals.ApprovalView:
    """The approval at the time of the event. It may have changed before the outbox was read."""
    columns = {name: getattr(approval, name) for name in Approval.model_fields}
    columns |= {"version": event.version, "state": event.state, **(event.standing or {})}
    if event.state not in FINAL:
        columns |= {"result": None, "reason": None}
    then = Approval.model_validate(columns)
    shown = approvals.view(tx, then, catalog, outward=True)
    if event.state in signatures.OPEN:
        is_signed = event.event == Event.SIGNED
        signed = [one.email for one in signatures.of(tx, then) if is_signed and one.at <= event.at]
        awaited = (
            sorted({*shown.awaited, *shown.approved_by} - {*signed}) if shown.needs_second_approval else []
        )
        shown = shown.model_copy(update={"approved_by": signed, "awaited": awaited})
    return shown.model_copy(update={"state": event.state, "attempts": shown.attempts[: then.attempts]})

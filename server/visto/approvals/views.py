"""An approval as the team and other programs see it, with credentials hidden."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, PlainSerializer, WithJsonSchema
from sqlmodel import col, select

from visto.approvals import lists, steps, versions
from visto.approvals.causes import Why
from visto.clock import timestamp
from visto.masking import HIDDEN, credentials_in, mask
from visto.protocol import Channel, Json, Payload, State, Verdict
from visto.store import Tx
from visto.store.tables import Approval, Attempt, Conversation, Version

_CHANNELS = select(Conversation.id, Conversation.channel).where(col(Conversation.id).in_(sa.bindparam("ids")))
_ATTEMPTS = (
    select(Attempt).where(col(Attempt.approval_id).in_(sa.bindparam("ids"))).order_by(col(Attempt.number))
)

Moment = Annotated[
    datetime,
    PlainSerializer(timestamp, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class AttemptView(BaseModel):
    number: int
    version: int
    started_at: Moment
    ended_at: Moment | None
    verdict: Verdict | None
    status: int | None
    error: str | None
    response: Json


class ApprovalView(BaseModel):
    id: str
    agent: str
    conversation: str
    channel: Channel
    action: str
    payload: Payload
    call: dict[str, Json]
    version: int
    state: State
    why: Why | None
    filed_by: str
    created_at: Moment
    expires_at: Moment
    decided_by: str | None
    decided_at: Moment | None
    reason: str | None
    result: Json
    facts: Json
    previous_facts: Json
    attempts: list[AttemptView]
    repeats: list[str]


def view(tx: Tx, approval: Approval, *, outward: bool = False) -> ApprovalView:
    """`outward` is for mail, Slack and webhooks, where `sensitive` values are hidden as well."""
    history, channel = versions.history(tx, approval), tx.one(Conversation, approval.conversation_id).channel
    return _view(tx, approval, history, channel, attempts(tx, approval), lists.repeats(tx, approval), outward)


def each(tx: Tx, approvals: Sequence[Approval]) -> list[ApprovalView]:
    """`view` for a list, in four queries."""
    histories, repeats = versions.histories(tx, approvals), lists.repeats_of_each(tx, approvals)
    conversations = tx.execute(_CHANNELS, ids=[approval.conversation_id for approval in approvals])
    channels = {row.id: row.channel for row in conversations}
    tried = defaultdict(list)
    for attempt in tx.all(_ATTEMPTS, ids=[approval.id for approval in approvals if approval.attempts]):
        tried[attempt.approval_id].append(attempt)
    return [
        _view(
            tx, row, histories[row.id], channels[row.conversation_id], tried[row.id], repeats[row.id], False
        )
        for row in approvals
    ]


def _view(
    tx: Tx,
    approval: Approval,
    history: list[Version],
    channel: Channel,
    tried: list[Attempt],
    repeats: list[Approval],
    outward: bool,
) -> ApprovalView:
    version = history[approval.version - 1]
    known, sensitive = _to_hide(approval, history, outward)
    call = version.shown_call
    if sensitive & version.payload.keys():
        call = call | {key: HIDDEN for key in ("path", "query", "headers", "body") if call[key]}
    return ApprovalView(
        id=approval.id,
        agent=approval.agent,
        conversation=approval.conversation_id,
        channel=channel,
        action=approval.action,
        payload=mask(version.payload, known, sensitive),
        call=mask(call, known),
        version=approval.version,
        state=steps.state_of(tx, approval),
        why=Why(approval.why) if approval.why else None,
        filed_by=approval.filed_by,
        created_at=approval.created_at,
        expires_at=approval.expires_at,
        decided_by=approval.decided_by,
        decided_at=approval.decided_at,
        reason=mask(approval.reason, known) if outward else approval.reason,
        result=mask(approval.result, known, sensitive),
        facts=mask(version.facts, known, sensitive),
        previous_facts=mask(_previous_facts(history, version), known, sensitive),
        attempts=[_attempt(attempt, known, sensitive) for attempt in tried],
        repeats=[other.id for other in repeats],
    )


def outward_mask(tx: Tx, approval: Approval) -> Callable[[Json], Json]:
    """Hides in any value what an outward view hides."""
    known, sensitive = _to_hide(approval, versions.history(tx, approval), outward=True)
    return lambda data: mask(data, known, sensitive)


def attempts(tx: Tx, approval: Approval) -> list[Attempt]:
    return tx.all(_ATTEMPTS, ids=[approval.id]) if approval.attempts else []


def _previous_facts(history: list[Version], version: Version) -> Json:
    """The same record as it was shown before, if it has changed since."""
    earlier = (old for old in reversed(history[: version.number - 1]) if old.facts_key == version.facts_key)
    return next((old.facts for old in earlier if old.facts != version.facts), None)


def _to_hide(approval: Approval, history: list[Version], outward: bool) -> tuple[list[str], set[str]]:
    fields = versions.labels_of(approval).fields
    sensitive = {name for name, field in fields.items() if outward and field.sensitive}
    # Targets echo what they were sent, so these are also hidden wherever else they turn up.
    return [value for old in history for value in _secrets(old.payload, sensitive)], sensitive


def _secrets(payload: Payload, sensitive: set[str]) -> list[str]:
    values = [payload[name] for name in sensitive & payload.keys()]
    return [*credentials_in(payload), *credentials_in(values, "secret")]


def _attempt(attempt: Attempt, known: list[str], sensitive: set[str]) -> AttemptView:
    fields = {name: getattr(attempt, name) for name in AttemptView.model_fields}
    return AttemptView(**fields | {"response": mask(attempt.response, known, sensitive)})

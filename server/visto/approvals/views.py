"""An approval as the team and other programs see it, with credentials hidden."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import sqlalchemy as sa
from pydantic import BaseModel
from sqlmodel import col, select

from visto.approvals import lists, transitions, versions
from visto.approvals.causes import Why
from visto.clock import Moment
from visto.db import Tx
from visto.db.tables import Approval, Attempt, Conversation, Version
from visto.masking import HIDDEN, credentials_in, mask, mask_fields, mask_params
from visto.protocol import Channel, Json, Payload, State, Verdict
from visto.team import Access, Permission

_CHANNELS = select(Conversation.id, Conversation.channel).where(col(Conversation.id).in_(sa.bindparam("ids")))
_ATTEMPTS = (
    select(Attempt).where(col(Attempt.approval_id).in_(sa.bindparam("ids"))).order_by(col(Attempt.number))
)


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
    checked_at: Moment | None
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
    return _view(tx, approval, history, channel, attempts(tx, approval), outward)


def each(tx: Tx, approvals: Sequence[Approval]) -> list[ApprovalView]:
    """`view` for a list."""
    histories = versions.histories(tx, approvals)
    conversations = tx.execute(_CHANNELS, ids=[approval.conversation_id for approval in approvals])
    channels = {row.id: row.channel for row in conversations}
    tried = defaultdict(list)
    for attempt in tx.all(_ATTEMPTS, ids=[approval.id for approval in approvals if approval.attempts]):
        tried[attempt.approval_id].append(attempt)
    return [
        _view(tx, row, histories[row.id], channels[row.conversation_id], tried[row.id], False)
        for row in approvals
    ]


def for_member(tx: Tx, access: Access, approvals: Sequence[Approval]) -> list[ApprovalView]:
    """Whoever may only file gets no record, no reply of the target's, and no other request's id."""
    if access.may(Permission.DECIDE):
        return each(tx, approvals)
    withheld: dict[str, Json] = {
        "call": {},
        "facts": None,
        "previous_facts": None,
        "attempts": [],
        "repeats": [],
    }
    return [
        whole.model_copy(update=withheld | {"result": mask(approval.shown_result)})
        for whole, approval in zip(each(tx, approvals), approvals, strict=True)
    ]


def _view(
    tx: Tx,
    approval: Approval,
    history: list[Version],
    channel: Channel,
    tried: list[Attempt],
    outward: bool,
) -> ApprovalView:
    version = history[approval.version - 1]
    known, sensitive = _to_hide(approval, history, outward)
    call = version.shown_call

    def hide(data: Json, for_deciders: Callable[[Json], Json]) -> Json:
        """No value that a visitor chose may hide from a decider what they decide on."""
        return mask(data, known, sensitive) if outward else for_deciders(data)

    if sensitive & version.payload.keys():
        call = call | {key: HIDDEN for key in ("path", "query", "headers", "body") if call[key]}
    return ApprovalView(
        id=approval.id,
        agent=approval.agent,
        conversation=approval.conversation_id,
        channel=channel,
        action=approval.action,
        payload=hide(version.payload, mask_params),
        call=mask(call, known) if outward else call,
        version=approval.version,
        state=transitions.state_of(tx, approval),
        why=Why(approval.why) if approval.why else None,
        filed_by=approval.filed_by,
        created_at=approval.created_at,
        expires_at=approval.expires_at,
        checked_at=approval.checked_at,
        decided_by=approval.decided_by,
        decided_at=approval.decided_at,
        reason=mask(approval.reason, known) if outward else approval.reason,
        result=mask(approval.result, known, sensitive),
        facts=hide(version.facts, mask_fields),
        previous_facts=hide(_previous_facts(history, version), mask_fields),
        attempts=[_attempt(attempt, known, sensitive) for attempt in tried],
        repeats=[other.id for other in lists.repeats(tx, approval)],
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

"""An approval as the team and other programs see it, with credentials hidden."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import col, select

from visto.actions import Catalog, Labels
from visto.actions.masks import Mask
from visto.approvals import lists, quotes, signatures, target_reasons, transitions, versions
from visto.approvals.causes import Why
from visto.approvals.over_mcp import askers
from visto.clock import Moment
from visto.db import Tx
from visto.db.tables import Approval, Attempt, Conversation, Signature, Version
from visto.masking import HIDDEN
from visto.protocol import Channel, Json, Payload, State, Verdict
from visto.team import Access, Permission

_CONVERSATIONS = select(Conversation).where(col(Conversation.id).in_(sa.bindparam("ids")))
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
    verified: bool | None


class ApprovalView(BaseModel):
    id: str
    agent: str
    conversation: str
    channel: Channel
    rehearsal: bool = Field(description="Whether it is from the playground, and its call is never sent.")
    test_customer: bool = Field(description="Whether a member plays its visitor in the playground.")
    action: str
    payload: Payload
    quote: str | None = Field(description="The visitor's words that led to it. Needs the permission `read`.")
    call: dict[str, Json]
    version: int
    state: State
    why: Why | None
    filed_by: str
    outside_agent: askers.OutsideAgentView | None = Field(description="The agent that asked over MCP.")
    created_at: Moment
    expires_at: Moment
    checked_at: Moment | None
    approved_by: list[str] = Field(description="Who has approved this version, or ordered the last call.")
    needs_second_approval: bool = Field(description="Whether it waits for two members.")
    awaited: list[str] = Field(description="If so, those who can still approve it.")
    decided_by: str | None
    decided_at: Moment | None
    reason: str | None
    result: Json
    refusal: str | None = Field(description="If the target refused it: the reason in its reply.")
    needs_attention: bool = Field(
        description="Whether it is paused, or has failed and is not yet dealt with."
    )
    filed_again_as: str | None = Field(description="The id of the request that was filed in its place.")
    facts: Json
    previous_facts: Json
    attempts: list[AttemptView]
    repeats: list[str]


class Shown(NamedTuple):
    """A view with what was read to make it, so that a page need not read that again."""

    view: ApprovalView
    labels: Labels
    mask: Mask
    history: list[Version]
    repeats: list[Approval]


def view(
    tx: Tx, approval: Approval, catalog: Catalog | None = None, *, outward: bool = False, quoted: bool = True
) -> ApprovalView:
    """`outward` is for mail, Slack and webhooks, where `sensitive` values are hidden as well.

    Without `catalog`, the view does not say who is awaited. `quoted` is for those who may read the chat.
    """
    history, chat = versions.history(tx, approval), tx.one(Conversation, approval.conversation_id)
    tried = attempts(tx, approval)
    signed = signatures.of(tx, approval, _signed_version(approval, tried))
    said = quotes.of_each(tx, [approval], {chat.id: chat}, outward=outward) if quoted else {}
    shown = _show(tx, approval, history, chat.channel, tried, signed, said.get(approval.id), outward).view
    return with_standing(tx, catalog, approval, shown) if catalog else shown


def with_standing(tx: Tx, catalog: Catalog, approval: Approval, shown: ApprovalView) -> ApprovalView:
    """Add what depends on the configuration: whether it waits for two members, and for whom."""
    if not (shown.state in signatures.OPEN and (now := signatures.standing(tx, catalog, approval))):
        return shown
    return shown.model_copy(
        update={"needs_second_approval": True, "approved_by": now.signed, "awaited": now.awaited}
    )


def each(tx: Tx, catalog: Catalog, approvals: Sequence[Approval], *, quoted: bool = False) -> list[Shown]:
    """For a decider."""
    if not approvals:
        return []
    histories = versions.histories(tx, approvals)
    chats = {row.id: row for row in tx.all(_CONVERSATIONS, ids=[one.conversation_id for one in approvals])}
    said = quotes.of_each(tx, approvals, chats) if quoted else {}
    tried = defaultdict(list)
    for attempt in tx.all(_ATTEMPTS, ids=[approval.id for approval in approvals if approval.attempts]):
        tried[attempt.approval_id].append(attempt)
    by_version = signatures.by_version(tx, approvals)
    signed = {row.id: by_version[row.id, _signed_version(row, tried[row.id])] for row in approvals}

    def show(row: Approval) -> Shown:
        channel, quote = chats[row.conversation_id].channel, said.get(row.id)
        shown = _show(tx, row, histories[row.id], channel, tried[row.id], signed[row.id], quote, False)
        return shown._replace(view=with_standing(tx, catalog, row, shown.view))

    return [*map(show, approvals)]


def for_member(tx: Tx, catalog: Catalog, access: Access, approvals: Sequence[Approval]) -> list[ApprovalView]:
    """Whoever may only file gets no record, no reply of the target's, and no other request's id."""
    if access.may(Permission.DECIDE):
        return [shown.view for shown in each(tx, catalog, approvals, quoted=access.may(Permission.READ))]
    withheld: dict[str, Json] = {
        "call": {},
        "facts": None,
        "previous_facts": None,
        "attempts": [],
        "repeats": [],
        "awaited": [],
        "refusal": None,
        "filed_again_as": None,
    }
    return [
        shown.view.model_copy(update=withheld | _for_its_filer(tx, approval, shown.view))
        for shown, approval in zip(each(tx, catalog, approvals), approvals, strict=True)
    ]


def _for_its_filer(tx: Tx, approval: Approval, view: ApprovalView) -> dict[str, Json]:
    """An outside agent's token reads no more here than it does over MCP."""
    if view.channel is not Channel.MCP:
        return {"result": Mask().data(approval.shown_result)}
    mask = outward_mask(tx, approval)
    return {
        "payload": mask.payload(versions.visitors_payload(tx, approval, view.state, approval.version)),
        "result": mask.data(approval.shown_result),
        "reason": mask.data(approval.reason),
        "outside_agent": askers.of(tx, approval, outward=True),
        "filed_again_as": approval.filed_again_as,
    }


def _show(
    tx: Tx,
    approval: Approval,
    history: list[Version],
    channel: Channel,
    tried: list[Attempt],
    signed: list[Signature],
    quote: str | None,
    outward: bool,
) -> Shown:
    version, labels = history[approval.version - 1], versions.labels_of(approval)
    mask = Mask.of_request(labels, (old.payload for old in history), is_for_decider=not outward)
    call, repeats = version.shown_call, lists.repeats(tx, approval)
    if mask.names & version.payload.keys():
        call = call | {key: HIDDEN for key in ("path", "query", "headers", "body") if call[key]}
    has_failed, result = approval.state is State.FAILED, mask.data(approval.result)
    view = ApprovalView(
        id=approval.id,
        agent=approval.agent,
        conversation=approval.conversation_id,
        channel=channel,
        rehearsal=approval.is_rehearsal,
        test_customer=approval.of_test_customer,
        action=approval.action,
        payload=mask.payload(version.payload),
        quote=quote,
        call=Mask(mask.values).data(call) if outward else call,
        version=approval.version,
        state=transitions.state_of(tx, approval),
        why=Why(approval.why) if approval.why else None,
        filed_by=approval.filed_by,
        outside_agent=askers.of(tx, approval, outward=outward) if channel is Channel.MCP else None,
        created_at=approval.created_at,
        expires_at=approval.expires_at,
        checked_at=approval.checked_at,
        approved_by=[signature.email for signature in signed],
        needs_second_approval=False,
        awaited=[],
        decided_by=approval.decided_by,
        decided_at=approval.decided_at,
        reason=mask.data(approval.reason) if outward else approval.reason,
        result=result,
        refusal=target_reasons.reason_in(result) if has_failed and approval.why == Why.REFUSED else None,
        needs_attention=approval.state is State.PAUSED or (has_failed and approval.needs_attention),
        filed_again_as=approval.filed_again_as,
        facts=mask.record(version.facts),
        previous_facts=mask.record(_previous_facts(history, version)),
        attempts=[_attempt(attempt, mask) for attempt in tried],
        repeats=[other.id for other in repeats],
    )
    return Shown(view, labels, mask, history, repeats)


def outward_mask(tx: Tx, approval: Approval) -> Mask:
    payloads = (version.payload for version in versions.history(tx, approval))
    return Mask.of_request(versions.labels_of(approval), payloads, is_for_decider=False)


def attempts(tx: Tx, approval: Approval) -> list[Attempt]:
    return tx.all(_ATTEMPTS, ids=[approval.id]) if approval.attempts else []


def _signed_version(approval: Approval, tried: list[Attempt]) -> int:
    """A pause makes a new version. Once the request has ended, what counts is who ordered its last call."""
    has_ended_after_a_call = approval.maybe_sent and approval.state in (State.SUCCEEDED, State.FAILED)
    return tried[-1].version if tried and has_ended_after_a_call else approval.version


def _previous_facts(history: list[Version], version: Version) -> Json:
    """The same record as it was shown before, if it has changed since."""
    earlier = (old for old in reversed(history[: version.number - 1]) if old.facts_key == version.facts_key)
    return next((old.facts for old in earlier if old.facts != version.facts), None)


def _attempt(attempt: Attempt, mask: Mask) -> AttemptView:
    fields = {name: getattr(attempt, name) for name in AttemptView.model_fields}
    return AttemptView(**fields | {"response": mask.data(attempt.response)})

"""Files an outside agent's call once, however often it arrives.

The conversation's id comes from the call, so that every copy waits for the same lock, on any node.
"""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Asker, Draft, Labels, NamedAction, Reader, Refusal, fingerprint, prepare
from visto.approvals import filing, lists, transitions
from visto.approvals.filing import Terms
from visto.approvals.over_mcp import offer
from visto.chat import arrivals, sessions
from visto.chat.sessions import Session
from visto.db import Store, Tx, rates
from visto.db.ids import Signer, digest
from visto.db.tables import Approval, Conversation, Erased, McpRequest, Version
from visto.errors import Conflict
from visto.i18n import words
from visto.protocol import UNFINISHED, Channel, Payload, State
from visto.team.outside_agents import OutsideAgent


@dataclass(frozen=True)
class Call:
    action: NamedAction
    payload: Payload
    thread: str | None = None
    note: str | None = None
    again: str | None = None
    """The id of an ended request that is to be made a second time."""

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.action.params, self.payload)


class Receipt(NamedTuple):
    request: str
    state: State
    is_new: bool


async def submit(store: Store, reader: Reader, caller: OutsideAgent, call: Call) -> Receipt:
    def look(tx: Tx) -> tuple[str, int, Receipt | None]:
        conversation = _conversation_of(tx, store.signer, caller, call)
        same = _same(tx, conversation, call, call.fingerprint)
        return conversation, len(same), _repeated(tx, call, same)

    # Before the record is read: once a refund is paid, its `require` may refuse the repeat.
    conversation, number, repeated = await store.read(look)
    if repeated:
        return repeated
    # The same call gives the same `Idempotency-Key`, even after a restore has lost its request.
    id = digest([conversation, call.action.name, call.fingerprint, number])[:32]
    try:
        draft = await prepare(reader, call.action, call.payload, Asker(conversation), id)
    except Refusal:
        *_, repeated = await store.read(look)  # A copy of this call may have been carried out meanwhile.
        if repeated:
            return repeated
        raise
    return await store.write(_store, caller, call, draft)


def _conversation_of(tx: Tx, signer: Signer, caller: OutsideAgent, call: Call) -> str:
    """Without a thread, only calls with the same data share one."""
    about = ("thread", call.thread) if call.thread else ("call", call.action.name, call.fingerprint)
    id = signer.sign("mcp", *caller.key, *about)
    while tx.get(Erased, id):
        id = signer.sign("next conversation", id)
    return id


def _same(tx: Tx, conversation_id: str, call: Call, stored_as: str) -> list[Approval]:
    """The conversation's requests with this data, as it was sent or in any version. The last to end first."""
    sent = col(McpRequest.approval_id) == col(Approval.id), col(McpRequest.fingerprint) == call.fingerprint
    stored = col(Version.approval_id) == col(Approval.id), col(Version.fingerprint) == stored_as
    return tx.all(
        select(Approval)
        .where(col(Approval.conversation_id) == conversation_id, col(Approval.action) == call.action.name)
        .where(sa.exists().where(*sent) | sa.exists().where(*stored))
        .order_by(col(Approval.outcome_seq).desc().nulls_first())  # Not by time: nodes' clocks differ.
    )


def _repeated(tx: Tx, call: Call, same: list[Approval]) -> Receipt | None:
    """The request that this call only repeats, if any."""
    if unfinished := [one for one in same if transitions.state_of(tx, one) in UNFINISHED]:
        return _receipt(tx, unfinished[0])
    for earlier in same:
        if earlier.id == call.again or (earlier.ended_at or earlier.expires_at) <= tx.now - lists.RECENTLY:
            return None
        has_taken_effect = earlier.state is State.SUCCEEDED and call.action.writes
        known = tx.get(McpRequest, earlier.id)
        if has_taken_effect or (known and not known.has_seen_end):
            return _receipt(tx, earlier)
    return None


def _store(tx: Tx, caller: OutsideAgent, call: Call, draft: Draft) -> Receipt:
    caller = caller.fresh(tx)
    agent = caller.access.config.agents[caller.agent]
    session = Session(caller.agent, Channel.MCP, agent.languages[0], conversation=draft.asker.conversation)
    conversation = sessions.start(tx, session)
    if copy := tx.get(Approval, draft.id):
        return _receipt(tx, copy)
    if repeated := _repeated(tx, call, _same(tx, conversation.id, call, draft.fingerprint)):
        return repeated
    tx.update(Conversation, conversation.id, opened_by=caller.access.member.id, outside_agent=caller.name)
    text = Labels.of(draft.action).summary(draft.payload, words(session.language))
    sent = {"submitted": call.action.name}
    message = arrivals.receive(tx, conversation, draft.id, text, for_agent=False, extras=sent)
    terms = Terms(caller.access.email, message.seq, member_decides=offer.needs_a_member(call.action))
    approval = filing.file(tx, agent, draft, terms).approval
    tx.insert(McpRequest, approval_id=approval.id, fingerprint=call.fingerprint, note=call.note)
    if approval.state is State.PENDING:
        _check_room(tx, caller)
    return Receipt(approval.id, approval.state, is_new=True)


def _check_room(tx: Tx, caller: OutsideAgent) -> None:
    """A thread's cap cannot bound an agent, which may use any number of threads, or none."""
    if not (limit := caller.access.config.limits.mcp_pending_requests):
        return
    rates.count(tx, "mcp requests", *caller.key, per=timedelta(days=1))  # Its lock orders the agent's calls.
    its_own = select(sa.func.count()).select_from(Approval).join(Conversation).where(caller.scope)
    if tx.execute(its_own.where(lists.is_in(tx, State.PENDING))).scalar_one() > limit:
        raise Conflict(
            f"{limit} of your requests are already waiting. Wait for an answer, or withdraw one.",
            code="too_many_pending",
        )


def _receipt(tx: Tx, earlier: Approval) -> Receipt:
    return Receipt(earlier.id, transitions.state_of(tx, earlier), is_new=False)

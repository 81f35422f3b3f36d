"""Files an outside agent's call once, however often it arrives.

The conversation's id comes from the call, so that every copy waits for the same lock, on any node.
"""

import heapq
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Asker, Draft, Labels, NamedAction, Reader, Refusal, fingerprint, prepare
from visto.approvals import failures, filing, lists, references, transitions
from visto.approvals.filing import Terms
from visto.approvals.over_mcp import offer
from visto.chat import arrivals, sessions
from visto.chat.sessions import Session
from visto.db import Store, Tx, rates
from visto.db.ids import Signer, digest
from visto.db.tables import Approval, Conversation, Erased, McpRequest, Version
from visto.db.tables.approvals import MAY_REPEAT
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
        about = ("thread", call.thread) if call.thread else ("call", call.action.name, call.fingerprint)
        conversation = _conversation_of(tx, store.signer, caller, *about)
        same = _same(tx, conversation, call, call.fingerprint)
        changed = _changed_to(tx, store.signer, caller, conversation, call, call.fingerprint)
        return conversation, len(same), _repeated(tx, call, same, changed)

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
    return await store.write(_store, store.signer, caller, call, draft)


def _conversation_of(tx: Tx, signer: Signer, caller: OutsideAgent, *about: str) -> str:
    """Without a thread, only calls with the same data share one."""
    id = signer.sign("mcp", *caller.key, *about)
    while tx.get(Erased, id):
        id = signer.sign("next conversation", id)
    return id


def _holds(call: Call, stored_as: str) -> sa.ColumnElement[bool]:
    """Whether a request has this data, as it was sent or in any version."""
    sent = col(McpRequest.approval_id) == col(Approval.id), col(McpRequest.fingerprint) == call.fingerprint
    stored = col(Version.approval_id) == col(Approval.id), col(Version.fingerprint) == stored_as
    has_data = sa.exists().where(*sent) | sa.exists().where(*stored)
    return (col(Approval.action) == call.action.name) & has_data


def _same(tx: Tx, conversation_id: str, call: Call, stored_as: str) -> list[Approval]:
    return tx.all(
        select(Approval).where(col(Approval.conversation_id) == conversation_id, _holds(call, stored_as))
    )


def _changed_to(
    tx: Tx, signer: Signer, caller: OutsideAgent, conversation_id: str, call: Call, stored_as: str
) -> list[Approval]:
    """Those without a thread to which a member gave this data. Each is in its first data's conversation."""
    if call.thread:
        return []
    by_a_member = (col(Approval.version) > 1) | col(Approval.filed_for).is_(None)
    is_its_own = sa.exists().where(col(Conversation.id) == col(Approval.conversation_id), caller.scope)
    changed = select(Approval).where(
        by_a_member, is_its_own, col(Approval.conversation_id) != conversation_id, _holds(call, stored_as)
    )
    # Versions have no index by their data, so these two narrow the search.
    found = tx.all(changed.where(col(Approval.fingerprint) == stored_as, MAY_REPEAT))
    if record := references.key_of(call.payload):
        found += tx.all(changed.where(col(Approval.reference_key) == record))
    return [one for one in found if _has_no_thread(tx, signer, caller, one)]


def _has_no_thread(tx: Tx, signer: Signer, caller: OutsideAgent, approval: Approval) -> bool:
    calls = (
        select(McpRequest.fingerprint)
        .join(Approval)
        .where(
            col(Approval.conversation_id) == approval.conversation_id, col(Approval.filed_for).is_not(None)
        )
    )
    sent = tx.first(calls.limit(1)) or ""
    return approval.conversation_id == _conversation_of(tx, signer, caller, "call", approval.action, sent)


def _latest_first(tx: Tx, here: list[Approval], elsewhere: list[Approval]) -> list[Approval]:
    """One that was filed again gives way to its replacement."""
    here, elsewhere = ([failures.last_successor(tx, one) for one in some] for some in (here, elsewhere))
    here.sort(key=lambda one: -(one.outcome_seq or float("inf")))  # Not by time: nodes' clocks differ.
    return [*heapq.merge(here, sorted(elsewhere, key=_end, reverse=True), key=_end, reverse=True)]


def _end(approval: Approval) -> datetime:
    return approval.ended_at or approval.expires_at


def _repeated(tx: Tx, call: Call, here: list[Approval], elsewhere: list[Approval]) -> Receipt | None:
    """The request that this call only repeats, if any."""
    same = _latest_first(tx, here, elsewhere)
    if unfinished := [one for one in same if transitions.state_of(tx, one) in UNFINISHED]:
        return _receipt(tx, unfinished[0])
    for earlier in same:
        if earlier.id == call.again or _end(earlier) <= tx.now - lists.RECENTLY:
            return None
        has_taken_effect = earlier.state is State.SUCCEEDED and call.action.writes
        known = tx.get(McpRequest, earlier.id)
        if has_taken_effect or (known and not known.has_seen_end):
            return _receipt(tx, earlier)
    return None


def _store(tx: Tx, signer: Signer, caller: OutsideAgent, call: Call, draft: Draft) -> Receipt:
    caller = caller.fresh(tx)
    agent = caller.access.config.agents[caller.agent]
    session = Session(caller.agent, Channel.MCP, agent.languages[0], conversation=draft.asker.conversation)
    conversation = sessions.start(tx, session)
    if copy := tx.get(Approval, draft.id):
        return _receipt(tx, copy)
    changed = _changed_to(tx, signer, caller, conversation.id, call, draft.fingerprint)
    if repeated := _repeated(tx, call, _same(tx, conversation.id, call, draft.fingerprint), changed):
        return repeated
    tx.via = caller.via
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

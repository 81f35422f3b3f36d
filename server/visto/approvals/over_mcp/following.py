"""What an outside agent learns of its own requests, and how it takes one back."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from sqlmodel import col, select

from visto.approvals import Why, filing, transitions, versions, views
from visto.db import SignalKind, Store, Tx
from visto.db.tables import Approval, Conversation, McpRequest
from visto.errors import Conflict, NotFound
from visto.i18n import words
from visto.protocol import FINAL, Json, Payload, State
from visto.team.outside_agents import OutsideAgent

LONGEST_WAIT = 50
"""Seconds. Clients and proxies commonly give up after sixty."""
_POLL = 3
"""Seconds. A deadline gives no signal, nor does a token that the command line revokes on SQLite."""


class Standing(NamedTuple):
    request: str
    state: State
    payload: Payload
    result: Json
    reason: str | None
    filed_again_as: str | None


async def status(store: Store, caller: OutsideAgent, approval_id: str, wait: float = 0) -> Standing:
    """Waits until the request has ended, or has paused meanwhile."""
    changed, deadline, signals = asyncio.Event(), monotonic() + min(wait, LONGEST_WAIT), store.signals
    with (
        signals.listen(changed.set, SignalKind.APPROVAL, approval_id),
        signals.listen(changed.set, SignalKind.MEMBER, caller.access.member.id),
    ):
        first = now = await store.read(_look, caller, approval_id)
        while not _is_news(first.state, now.state) and (left := deadline - monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), min(left, _POLL))
            changed.clear()
            now = await store.read(_look, caller, approval_id)
    if now.state in FINAL:
        await store.write(_note_end_seen, approval_id)
    return now


def withdraw(tx: Tx, caller: OutsideAgent, approval_id: str) -> Approval:
    approval = _its_own(tx, caller, approval_id)
    if approval.filed_again_as:
        raise Conflict(f'This request has ended. The team has filed it again as "{approval.filed_again_as}".')
    tx.via = caller.via
    try:
        approval = filing.withdraw(tx, approval.conversation_id, approval.id, by=caller.access.email)
    except filing.TooLate:
        state = transitions.state_of(tx, tx.one(Approval, approval.id))
        raise Conflict(f'It is too late to withdraw this request: its state is "{state}".') from None
    _note_end_seen(tx, approval.id)
    return approval


def _is_news(was: State, now: State) -> bool:
    return now in FINAL or (now is State.PAUSED and was is not State.PAUSED)


def _its_own(tx: Tx, caller: OutsideAgent, approval_id: str) -> Approval:
    own = select(Approval).join(Conversation).where(caller.fresh(tx).scope)
    if not (approval := tx.first(own.where(col(Approval.id) == approval_id))):
        raise NotFound("You have no such request. Give the `request` that the tool answered with.")
    return approval


def _look(tx: Tx, caller: OutsideAgent, approval_id: str) -> Standing:
    approval = _its_own(tx, caller, approval_id)
    state, mask = transitions.state_of(tx, approval), views.outward_mask(tx, approval)
    payload = mask.payload(versions.visitors_payload(tx, approval, state, approval.version))
    if state not in FINAL:
        return Standing(approval.id, state, payload, None, None, None)
    cause = Why(approval.why).say(words("en")) if approval.why and state is State.FAILED else None
    result, reason = mask.data(approval.shown_result), mask.data(approval.reason) or cause
    return Standing(approval.id, state, payload, result, reason, approval.filed_again_as)


def _note_end_seen(tx: Tx, approval_id: str) -> None:
    tx.update_if(McpRequest, approval_id, {"has_seen_end": False}, has_seen_end=True)

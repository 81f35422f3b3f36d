"""The one way in which an approval changes. The step, its audit entry and its messages commit together."""

from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col

from visto.approvals import rules, visitor_messages
from visto.approvals.causes import Why
from visto.chat import log
from visto.db import Prepared, SignalKind, Tx, audit
from visto.db.outbox import Event, announce
from visto.db.tables import Approval, FactsHold
from visto.protocol import FINAL, Json, State

UNDECIDED = (State.UNCONFIRMED, State.PENDING)
FIRST_CHECK = timedelta(seconds=10)
"""How long after a pause the target is asked again."""

_NEXT = {
    State.UNCONFIRMED: {State.PENDING, State.APPROVED, State.EXPIRED, State.WITHDRAWN},
    State.PENDING: {
        State.PENDING,
        State.APPROVED,
        State.REJECTED,
        State.EXPIRED,
        State.WITHDRAWN,
        State.PAUSED,
    },
    State.APPROVED: {State.EXECUTING, State.PENDING, State.FAILED, State.PAUSED, State.SUCCEEDED},
    State.EXECUTING: {State.SUCCEEDED, State.FAILED, State.APPROVED, State.UNCERTAIN},
    State.UNCERTAIN: {State.SUCCEEDED, State.APPROVED, State.PAUSED},
    State.PAUSED: {State.SUCCEEDED, State.FAILED, State.APPROVED},
}
_SAY_NOTHING_HAPPENED = {State.PENDING, State.EXPIRED, State.FAILED}
_RELEASE = Prepared(
    sa.delete(FactsHold)
    .where(col(FactsHold.approval_id) == sa.bindparam("approval"))
    .returning(col(FactsHold.facts_key))
)


def lock(tx: Tx, approval_id: str) -> Approval | None:
    """The approval as it is once its conversation is locked, which keeps every other writer off it."""
    if not (approval := tx.get(Approval, approval_id)):
        return None
    log.lock(tx, approval.conversation_id)
    return tx.lock(Approval, approval_id)


def move(
    tx: Tx,
    approval: Approval,
    to: State,
    *,
    by: str = audit.SYSTEM,
    event: str | None = None,
    why: Why | None = None,
    note: str | None = None,
    **changes: Json,
) -> Approval:
    """Take one step. The audit calls it by its new state unless `event` says otherwise."""
    is_untrue = approval.maybe_sent and to in _SAY_NOTHING_HAPPENED and approval.state is not State.PAUSED
    if to not in _NEXT.get(approval.state, ()) or is_untrue:
        raise RuntimeError(f"approval {approval.id} cannot go from {approval.state} to {to}")
    changes = {"why": why, "claim": approval.claim + 1, **_timing(tx, approval, to), **changes}
    guard = {"state": approval.state, "claim": approval.claim}
    if not (moved := tx.update_if(Approval, approval.id, guard, state=to, **changes)):
        raise RuntimeError(f"approval {approval.id} changed without its conversation's lock")
    audit.record_step(tx, by, event or to, moved, note)
    tx.signal(SignalKind.APPROVAL, moved.id)
    tx.signal(SignalKind.CONVERSATION, moved.conversation_id)
    return _follow_up(tx, approval.state, moved)


def is_overdue(tx: Tx, approval: Approval) -> bool:
    """Past its deadline it counts as expired, whether or not a worker has said so yet."""
    return approval.state in UNDECIDED and approval.expires_at <= tx.now


def state_of(tx: Tx, approval: Approval) -> State:
    return State.EXPIRED if is_overdue(tx, approval) else approval.state


def _timing(tx: Tx, approval: Approval, to: State) -> dict[str, Json]:
    if to in FINAL:
        return {"due_at": None, "ended_at": tx.now}
    if to is State.PENDING:
        is_edit = approval.state is State.PENDING
        deadline = approval.expires_at if is_edit else tx.now + timedelta(seconds=approval.decide_within)
        return {"due_at": deadline, "expires_at": deadline}
    return {"due_at": tx.now + FIRST_CHECK if to is State.PAUSED else tx.now}


def _follow_up(tx: Tx, was: State, approval: Approval) -> Approval:
    if was not in UNDECIDED and approval.state in (*FINAL, State.PENDING):
        tx.all(_RELEASE, approval=approval.id)
    if approval.state in (State.PENDING, State.PAUSED) and approval.state is not was:
        log.open_for_team(tx, approval.conversation_id)
        announce(tx, Event.REQUESTED if approval.state is State.PENDING else Event.PAUSED, approval)
    if approval.state in (State.APPROVED, State.REJECTED) and was in (*UNDECIDED, State.PAUSED):
        announce(tx, Event.DECIDED, approval)
    if approval.state is State.PAUSED:
        visitor_messages.first_pause(tx, approval)
    if approval.state is State.SUCCEEDED:
        rules.record_spending(tx, approval)
    if approval.state in FINAL:
        if approval.confirmed:
            announce(tx, Event.COMPLETED, approval)
        return tx.update(Approval, approval.id, outcome_seq=visitor_messages.outcome(tx, approval).seq)
    return approval

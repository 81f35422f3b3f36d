"""The one way in which an approval changes. A transition commits with its audit entry and its messages."""

from datetime import datetime, timedelta
from typing import Unpack

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import rules, versions, visitor_messages
from visto.approvals.causes import Why
from visto.chat import events, log
from visto.config.schedule import Schedule
from visto.db import Prepared, SignalKind, Tx, audit
from visto.db.leases import Lease
from visto.db.outbox import Event, announce
from visto.db.tables import Approval, Conversation, FactsHold
from visto.protocol import DONE, FINAL, UNFINISHED, Json, State, Status

LEASE = Lease(Approval, number="claim", deadline="due_at")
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
    State.APPROVED: {
        State.EXECUTING,
        State.PENDING,
        State.FAILED,
        State.PAUSED,
        State.SUCCEEDED,
        State.REHEARSED,
    },
    State.EXECUTING: {State.SUCCEEDED, State.FAILED, State.APPROVED, State.UNCERTAIN},
    State.UNCERTAIN: {State.SUCCEEDED, State.APPROVED, State.PAUSED},
    State.PAUSED: {State.SUCCEEDED, State.FAILED, State.APPROVED},
}
_SAY_NOTHING_HAPPENED = {State.PENDING, State.EXPIRED, State.FAILED}
_SAY_IT_WAS_SENT = {State.EXECUTING, State.UNCERTAIN, State.PAUSED, State.SUCCEEDED}
_RELEASE = Prepared(
    sa.delete(FactsHold)
    .where(col(FactsHold.approval_id) == sa.bindparam("approval"))
    .returning(col(FactsHold.facts_key))
)
_WITH_THE_TEAM = Prepared(
    select(Approval.id).where(
        col(Approval.conversation_id) == sa.bindparam("conversation"),
        col(Approval.confirmed),
        col(Approval.state).in_(sorted(UNFINISHED)),
    )
)


class Changes(versions.Current, total=False):
    """The columns that a transition may set."""

    confirmed: bool
    expires_at: datetime
    due_at: datetime | None
    ended_at: datetime
    outcome_seq: int
    decided_by: str | None
    decider_id: str | None
    decided_at: datetime | None
    reason: str | None
    rule_amount: str
    attempts: int
    resends: int
    maybe_sent: bool
    result: Json
    shown_result: Json
    needs_attention: bool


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
    schedule: Schedule | None = None,
    **changes: Unpack[Changes],
) -> Approval:
    """Make one transition. Its audit entry is named after the new state, unless `event` is given.

    One that hands the request to the team sets a new deadline, and needs the team's `schedule` for that.
    """
    is_untrue = approval.maybe_sent and to in _SAY_NOTHING_HAPPENED and approval.state is not State.PAUSED
    is_barred = to in _SAY_IT_WAS_SENT if approval.is_rehearsal else to is State.REHEARSED
    if to not in _NEXT.get(approval.state, ()) or is_untrue or is_barred:
        raise RuntimeError(f"approval {approval.id} cannot go from {approval.state} to {to}")
    changes = _timing(tx, approval, to, schedule) | changes
    changes["needs_attention"] = to is State.PAUSED or (to is State.FAILED and _is_a_surprise(approval))
    guard = {"state": approval.state, "claim": approval.claim}
    if not (
        moved := tx.update_if(
            Approval, approval.id, guard, state=to, why=why, claim=approval.claim + 1, **changes
        )
    ):
        raise RuntimeError(f"approval {approval.id} changed without its conversation's lock")
    audit.record_transition(tx, by, event or to, moved, note)
    publish(tx, moved)
    if to in (State.APPROVED, State.UNCERTAIN) and LEASE.is_due(tx, moved):
        tx.make_due(SignalKind.JOB, moved.id)
    return _follow_up(tx, approval.state, moved)


def publish(tx: Tx, approval: Approval) -> None:
    """Tell its visitor's sockets and the inbox that it has changed."""
    payload = versions.visitors_payload(tx, approval, approval.state, approval.version)
    events.add(tx, approval.conversation_id, events.Request(approval, approval.state, payload))
    tx.signal(SignalKind.APPROVAL, approval.id)


def is_overdue(tx: Tx, approval: Approval) -> bool:
    """Whether its deadline has passed. It then counts as expired, even before a worker marks it so."""
    return approval.state in UNDECIDED and approval.expires_at <= tx.now


def state_of(tx: Tx, approval: Approval) -> State:
    return State.EXPIRED if is_overdue(tx, approval) else approval.state


def _is_a_surprise(failing: Approval) -> bool:
    """Not if a member says that it failed, nor for an action that the team leaves to the agent altogether."""
    needs_no_approval = failing.decided_by == audit.RULE and not failing.rule_amount
    return failing.state is not State.PAUSED and not needs_no_approval


def _timing(tx: Tx, approval: Approval, to: State, schedule: Schedule | None) -> Changes:
    if to in FINAL:
        outcome_seq = log.lock(tx, approval.conversation_id).seq + 1  # `_follow_up` posts it next.
        return {"due_at": None, "ended_at": tx.now, "outcome_seq": outcome_seq}
    if to is State.PENDING:
        deadline = approval.expires_at
        if approval.state is not State.PENDING:  # An edit moves no deadline.
            assert schedule
            deadline = schedule.deadline(tx.now, timedelta(seconds=approval.decide_within))
        return {"due_at": deadline, "expires_at": deadline}
    return {"due_at": tx.now + FIRST_CHECK if to is State.PAUSED else tx.now}


def _follow_up(tx: Tx, was: State, approval: Approval) -> Approval:
    is_over = was not in UNDECIDED and approval.state in (*FINAL, State.PENDING)
    if is_over and (approval.version > 1 or versions.current(tx, approval).facts_key):
        tx.all(_RELEASE, approval=approval.id)
    if approval.state in (State.PENDING, State.PAUSED) and approval.state is not was:
        log.open_for_team(tx, approval.conversation_id)
        announce(tx, Event.REQUESTED if approval.state is State.PENDING else Event.PAUSED, approval)
    if approval.state is was is State.PENDING:
        announce(tx, Event.CHANGED, approval)
    if approval.state in (State.APPROVED, State.REJECTED) and was in (*UNDECIDED, State.PAUSED):
        announce(tx, Event.DECIDED, approval)
    if approval.state is State.PAUSED:
        visitor_messages.first_pause(tx, approval)
    if approval.state in DONE:  # A test customer has an allowance of their own.
        rules.record_spending(tx, approval)
    if approval.state in FINAL:
        if approval.confirmed:
            announce(tx, Event.COMPLETED, approval)
            _leave_open(tx, approval.conversation_id)
        visitor_messages.outcome(tx, approval)
    return approval


def _leave_open(tx: Tx, conversation_id: str) -> None:
    """Give the conversation back to the agent, if its requests were all that kept it open."""
    conversation = log.lock(tx, conversation_id)
    is_with_a_person = conversation.taken_by or conversation.needs_person_since
    is_free = conversation.status is Status.OPEN and not is_with_a_person
    if is_free and not tx.first(_WITH_THE_TEAM, conversation=conversation_id):
        tx.update(Conversation, conversation_id, status=Status.AGENT)

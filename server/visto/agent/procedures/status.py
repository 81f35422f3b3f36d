"""Finds, changes, ends and describes a run. Its conversation is locked first, as for every write."""

from datetime import datetime
from typing import TypedDict, Unpack

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import Why, transitions
from visto.config import Agent, Param
from visto.db import Tx
from visto.db.leases import Lease
from visto.db.tables import Approval, Conversation, Run
from visto.masking import mask_params
from visto.protocol import FINAL, Json, Payload, State

LEASE = Lease(Run, number="claim", deadline="due_at")

_IS_LIVE = col(Run.ended_at).is_(None)
_CURRENT = select(Run).where(col(Run.conversation_id) == sa.bindparam("conversation"), _IS_LIVE)
_DUE = sa.union_all(
    select(Run.id)
    .outerjoin(Approval, col(Approval.id) == col(Run.approval_id))
    .where(
        _IS_LIVE,
        sa.or_(
            col(Run.due_at) <= sa.bindparam("now"),
            col(Approval.state).in_(sorted(FINAL)),
            col(Run.plan).not_in(sa.bindparam("plans", expanding=True)),
        ),
    ),
    select(Run.id)
    .join(Approval, col(Approval.id) == col(Run.approval_id))
    .where(col(Run.ended_at).is_not(None), col(Approval.state).in_(transitions.UNDECIDED)),
).limit(200)


class Data(TypedDict, total=False):
    payload: Payload
    response: Json


class Changes(Data, total=False):
    given: Payload
    suggested: dict[str, Json]
    question: int
    by_model: bool
    has_filed: bool
    step: int
    asking: list[str] | None
    approval_id: str | None
    owns_approval: bool
    due_at: datetime | None
    ended_at: datetime


def due(tx: Tx, plans: list[str]) -> list[str]:
    return [*tx.execute(_DUE, now=tx.now, plans=plans).scalars()]


def current(tx: Tx, conversation_id: str) -> Run | None:
    return tx.first(_CURRENT, conversation=conversation_id)


def lock(tx: Tx, run_id: str) -> Run | None:
    run = tx.get(Run, run_id)
    return tx.get(Run, run_id) if run and tx.lock(Conversation, run.conversation_id) else None


def lock_if_current(tx: Tx, run: Run) -> bool:
    """Lock the run, and say whether it is unchanged since it was read."""
    stored = lock(tx, run.id)
    return bool(stored and LEASE.is_current(run, stored))


def change(tx: Tx, run: Run, **changes: Unpack[Changes]) -> Run:
    return tx.update(Run, run.id, claim=run.claim + 1, **changes)


def waits_for_proof(run: Run) -> bool:
    """It waits for the visitor, but for none of its fields."""
    return run.asking == []


def request_of(tx: Tx, run: Run) -> Approval | None:
    return tx.one(Approval, run.approval_id) if run.approval_id else None


def end(tx: Tx, run: Run, why: Why | None = None) -> None:
    """End the run and withdraw its request.

    An approved request is withdrawn only if it returns to the team.
    """
    approval = request_of(tx, run) if run.owns_approval else None
    if approval and transitions.is_overdue(tx, approval):
        approval = transitions.move(tx, approval, State.EXPIRED)
    elif approval and approval.state in transitions.UNDECIDED:
        approval = transitions.move(tx, approval, State.WITHDRAWN, why=why)
    watched = approval.id if approval and approval.state not in FINAL else None
    change(tx, run, ended_at=run.ended_at or tx.now, approval_id=watched, asking=None, due_at=None)


def known(tx: Tx, conversation_id: str, name: str) -> dict[str, Json]:
    """The data that the visitor's run of this procedure has so far."""
    run = current(tx, conversation_id)
    return run.payload if run and run.procedure == name else {}


def asked(tx: Tx, agent: Agent, conversation_id: str) -> tuple[str, dict[str, Param]] | None:
    """The procedure whose form is open, and that form's fields."""
    run = current(tx, conversation_id)
    if not (run and run.asking and (procedure := agent.procedures.get(run.procedure))):
        return None
    return run.procedure, {name: param for name, param in procedure.params.items() if name in run.asking}


def under_way(tx: Tx, conversation_id: str) -> dict[str, Json] | None:
    run = current(tx, conversation_id)
    return describe(tx, run.id) if run else None


def describe(tx: Tx, run_id: str) -> dict[str, Json] | None:
    """Describe the run to a model. Responses are left out, since the visitor may not be meant to see them."""
    if not (run := tx.get(Run, run_id)):
        return None
    if run.ended_at:
        state = "It has ended, and the visitor has been told all there is. Do not start it again."
    elif run.asking:
        state = (
            f"The visitor has a form for: {', '.join(run.asking)}. "
            f"If they write these in the chat instead, call {run.procedure} with them."
        )
    elif waits_for_proof(run):
        state = "It goes on by itself once the visitor has confirmed their email address."
    elif approval := request_of(tx, run):
        state = (
            f'Its request "{approval.action}" is {transitions.state_of(tx, approval)}, and the visitor '
            "has been told. The server goes on by itself; do not call it again."
        )
    else:
        state = "The server is taking its next step; do not call it again."
    return {"procedure": run.procedure, "data": mask_params(run.payload), "state": state}

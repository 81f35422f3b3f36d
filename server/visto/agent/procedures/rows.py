"""Finds, changes and ends a run. Its conversation's lock comes first, as for every write."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import Why, steps
from visto.protocol import FINAL, Json, State
from visto.store import Tx
from visto.store.tables import Approval, Conversation, Run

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
    .where(col(Run.ended_at).is_not(None), col(Approval.state).in_(steps.UNDECIDED)),
).limit(200)


def due(tx: Tx, plans: list[str]) -> list[str]:
    return [*tx.execute(_DUE, now=tx.now, plans=plans).scalars()]


def current(tx: Tx, conversation_id: str) -> Run | None:
    return tx.first(_CURRENT, conversation=conversation_id)


def lock(tx: Tx, run_id: str) -> Run | None:
    run = tx.get(Run, run_id)
    return tx.get(Run, run_id) if run and tx.lock(Conversation, run.conversation_id) else None


def held(tx: Tx, run: Run) -> bool:
    """Lock it, and say whether nobody has written to it since it was read."""
    stored = lock(tx, run.id)
    return bool(stored and stored.claim == run.claim)


def change(tx: Tx, run: Run, **changes: Json) -> Run:
    return tx.update(Run, run.id, claim=run.claim + 1, **changes)


def request_of(tx: Tx, run: Run) -> Approval | None:
    return tx.one(Approval, run.approval_id) if run.approval_id else None


def end(tx: Tx, run: Run, why: Why | None = None) -> None:
    """Its request is withdrawn: now, or if it has been approved already, should it ever come back."""
    approval = request_of(tx, run) if run.owns_approval else None
    if approval and steps.is_overdue(tx, approval):
        approval = steps.move(tx, approval, State.EXPIRED)
    elif approval and approval.state in steps.UNDECIDED:
        approval = steps.move(tx, approval, State.WITHDRAWN, why=why)
    watched = approval.id if approval and approval.state not in FINAL else None
    change(tx, run, ended_at=run.ended_at or tx.now, approval_id=watched, asking=None, due_at=None)

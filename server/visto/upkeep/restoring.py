"""A copy knows nothing of what happened after it was made, so nothing in it may go on by itself."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import Why, steps, versions
from visto.conversations import log, turns
from visto.protocol import UNFINISHED, State, Verdict
from visto.store import Tx
from visto.store.tables import Approval, Attempt, Conversation, Run


def pause_unfinished(tx: Tx) -> int:
    """Returns how many requests now wait for a member to say what happened."""
    # A turn or a procedure that went on after the copy may have made a write that a rule approved.
    for id in (
        tx.execute(select(Conversation.id).where(col(Conversation.turn_due_at).is_not(None))).scalars().all()
    ):
        turns.silence(tx, log.lock(tx, id))
    # No procedure has this plan, so the run is stopped like one whose steps were changed.
    tx.execute(sa.update(Run).where(col(Run.ended_at).is_(None)).values(plan="", claim=col(Run.claim) + 1))
    unfinished = (
        tx.execute(select(Approval.id).where(col(Approval.state).in_(sorted(UNFINISHED)))).scalars().all()
    )
    locked = (steps.lock(tx, id) for id in unfinished)
    return sum(_halt(tx, one).state is State.PAUSED for one in locked if one and one.state in UNFINISHED)


def _halt(tx: Tx, approval: Approval) -> Approval:
    if approval.state is State.UNCONFIRMED:
        return steps.move(tx, approval, State.WITHDRAWN, why=Why.RESTORED)
    if approval.state is State.PAUSED:
        return tx.update(Approval, approval.id, why=Why.RESTORED, **versions.copy(tx, approval))
    if approval.state is State.EXECUTING:
        tx.update(Attempt, (approval.id, approval.attempts), verdict=Verdict.UNKNOWN)
        approval = steps.move(tx, approval, State.UNCERTAIN, why=Why.RESTORED, maybe_sent=True)
    return steps.move(
        tx, approval, State.PAUSED, why=Why.RESTORED, maybe_sent=True, **versions.copy(tx, approval)
    )

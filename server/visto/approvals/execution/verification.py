"""Waits for the record to show a call. Each look is a job of its own, so a crash loses nothing."""

from datetime import timedelta

from visto.actions.facts import Facts
from visto.approvals import Why, pauses, transitions, verifying, versions
from visto.approvals.execution import jobs
from visto.approvals.execution.jobs import Job
from visto.approvals.transitions import LEASE
from visto.db import SignalKind, Tx
from visto.db.tables import Approval
from visto.protocol import Json, State

PATIENCE = timedelta(seconds=10)
"""How long after the reply the record may take to show the call."""

_SHORTEST_GAP = timedelta(milliseconds=250)


def unmet_before(tx: Tx, job: Job, facts: Facts) -> str | None:
    """For a new attempt: its `verify`, if that does not hold yet. A repeat has no read of its own."""
    if not job.action.verify:
        return None
    if facts.reply:
        return None if verifying.is_met(job.action, job.scope, facts) else job.action.verify
    last = verifying.last_attempt(tx, job.approval)
    return last.unmet_verify if last else None


def begin(tx: Tx, approval: Approval, result: Json) -> None:
    """The target has confirmed the last attempt, in time or after its worker's lease had ended."""
    approval = verifying.note_confirmation(tx, approval, result)
    if approval.state is State.EXECUTING:
        transitions.move(
            tx, approval, State.UNCERTAIN, event="verifying", why=Why.NOT_IN_RECORD, maybe_sent=True
        )
        return
    if approval.state is State.APPROVED:  # This stops a repeat that was about to be sent.
        jobs.pause(tx, approval, Why.NOT_IN_RECORD)
    elif approval.state is State.PAUSED:  # A page that lacks this news must not order a retry.
        tx.update(Approval, approval.id, **versions.copy(tx, approval))
    LEASE.claim(tx, tx.one(Approval, approval.id), timedelta())
    tx.signal(SignalKind.JOB, approval.id)


def look(tx: Tx, job: Job, answers: pauses.Answers) -> bool:
    """Weigh what the target and the record say. False if the job goes on as it would without `verify`."""
    if not (approval := job.lock_if_current(tx)):
        return True
    approval = verifying.weigh(tx, job.action, approval, answers.found, answers.facts)
    if approval.state is State.SUCCEEDED:
        return True
    if answers.found and answers.found.is_pending:
        jobs.pause(tx, tx.update(Approval, approval.id, checked_at=tx.now), Why.STILL_PENDING)
    elif approval.state is State.UNCERTAIN and (gap := _gap(tx, job, approval)):
        LEASE.claim(tx, approval, gap)
    elif approval.state is State.APPROVED and answers.found and answers.found.evidence:
        jobs.pause(tx, approval, Why(approval.why or Why.NOT_IN_RECORD))  # It must not be sent again.
    else:
        return False
    return True


def _gap(tx: Tx, job: Job, approval: Approval) -> timedelta | None:
    """The time until the next look, or None if there is no point in waiting."""
    attempt = verifying.last_attempt(tx, approval)
    if not (attempt and attempt.ended_at) or (waited := tx.now - attempt.ended_at) >= PATIENCE:
        return None
    if approval.why != Why.NOT_IN_RECORD and not verifying.record_can_settle(tx, job.action, approval):
        return None
    return min(max(waited, _SHORTEST_GAP), PATIENCE - waited)

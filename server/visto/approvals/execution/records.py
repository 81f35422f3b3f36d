"""Records what a call proved, and what is done when it proved nothing."""

import logging
from datetime import timedelta

from visto.actions.connections import Reply
from visto.actions.facts import Facts
from visto.actions.judging import bounded, judge, refusal_of, result_of, shown_of
from visto.actions.reads import Found
from visto.actions.requirements import before_showing
from visto.approvals import Why, pauses, transitions, verifying
from visto.approvals.execution import jobs, verification
from visto.approvals.execution.jobs import Job
from visto.approvals.versions import Seen
from visto.chat.hand_over import call_team
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Approval, Attempt
from visto.protocol import Json, State, Verdict

log = logging.getLogger("visto")

MAX_RESENDS = 3

_AWAITING_EVIDENCE = (State.UNCERTAIN, State.PAUSED, State.APPROVED)


def record(tx: Tx, job: Job, reply: Reply) -> None:
    if not (approval := transitions.lock(tx, job.approval.id)):
        return
    verdict = judge(job.action, job.scope, reply)
    tx.update(
        Attempt,
        (approval.id, job.approval.attempts),
        ended_at=tx.now,
        verdict=verdict,
        status=reply.status,
        error=reply.error or (reply.failure and reply.failure.value),
        response=bounded(reply.body),
    )
    tx.signal(SignalKind.APPROVAL, approval.id)
    if transitions.LEASE.is_current(job.approval, approval):
        _follow(tx, job, reply, verdict)
    elif verdict is Verdict.SUCCEEDED and job.action.writes:
        _take_late_success(tx, approval, job, reply)


def found(tx: Tx, job: Job, found: Found) -> None:
    """Record that reconciliation found the call: it has succeeded, or the target is still working on it."""
    if not (approval := job.lock_if_current(tx)):
        return
    if found.is_pending:
        jobs.pause(tx, tx.update(Approval, approval.id, checked_at=tx.now), Why.STILL_PENDING)
    else:
        pauses.succeed(tx, job.action, approval, found.evidence)


def checked(tx: Tx, job: Job, answers: pauses.Answers) -> None:
    if approval := job.lock_if_current(tx):
        pauses.record(tx, job.action, approval, answers)


def resend(tx: Tx, job: Job) -> bool:
    """Queue the same bytes again, if the target is known to ignore a repeat. False if a person must look."""
    if not (approval := job.lock_if_current(tx)):
        return True
    if verifying.is_confirmed(tx, approval):
        return False
    span = timedelta(seconds=2**approval.resends / 2)
    is_worth_it = approval.resends < MAX_RESENDS and approval.why != Why.REPEAT_REFUSED
    if not (job.action.is_repeatable and is_worth_it and span < jobs.time_left(tx, approval, job.action)):
        return False
    transitions.move(
        tx, approval, State.APPROVED, event="resending", resends=approval.resends + 1, due_at=tx.now + span
    )
    return True


def give_up(tx: Tx, job: Job, facts: Facts | None) -> None:
    """Pause the approval.

    The current facts are stored, since a change in them shows a member what happened.
    """
    if approval := job.lock_if_current(tx):
        seen: Seen = {"facts": facts.values} if facts and facts.key == job.version.facts_key else {}
        approval = tx.update(Approval, approval.id, checked_at=tx.now) if seen else approval
        jobs.pause(tx, approval, Why(approval.why or Why.NO_CLEAR_ANSWER), **seen)


def _follow(tx: Tx, job: Job, reply: Reply, verdict: Verdict) -> None:
    approval = job.approval
    match verdict:
        case Verdict.SUCCEEDED if not job.action.writes and (
            no := before_showing(job.action, job.scope_for_rules, reply)
        ):
            _refuse(tx, approval, Why.NOT_PERMITTED, shown=jobs.explanation(tx, approval, no))
        case Verdict.SUCCEEDED:
            _succeed(tx, approval, job, reply)
        case Verdict.REFUSED:
            result = bounded(reply.body) if job.action.writes else None
            _refuse(tx, approval, Why.REFUSED, result, refusal_of(job.action, job.scope, reply))
        case Verdict.UNSENT:
            asked = timedelta(seconds=min(reply.retry_after or 0.5, 86400))
            due_at = tx.now + jobs.backoff(tx, approval, job.action, asked)
            transitions.move(tx, approval, State.APPROVED, event="unsent", why=Why.UNREACHABLE, due_at=due_at)
        case Verdict.UNKNOWN:
            transitions.move(tx, approval, State.UNCERTAIN, why=Why.NO_CLEAR_ANSWER, maybe_sent=True)


def _succeed(tx: Tx, approval: Approval, job: Job, reply: Reply) -> None:
    result = result_of(job.action, job.scope, reply.body, reply.status)
    if job.action.verify:
        verification.begin(tx, approval, result)
        return
    transitions.move(tx, approval, State.SUCCEEDED, result=result, shown_result=shown_of(job.action, result))


def _refuse(tx: Tx, approval: Approval, why: Why, result: Json = None, shown: Json = None) -> None:
    if approval.maybe_sent:  # "Already refunded" may be the very proof that the first attempt worked.
        transitions.move(tx, approval, State.UNCERTAIN, why=Why.REPEAT_REFUSED)
    else:
        transitions.move(tx, approval, State.FAILED, why=why, result=result, shown_result=shown)


def _take_late_success(tx: Tx, approval: Approval, job: Job, reply: Reply) -> None:
    """Record a success from a worker whose lease had ended.

    It never overrules a member's resolution, but the team is told.
    """
    is_last = approval.attempts == job.approval.attempts
    if is_last and approval.state in _AWAITING_EVIDENCE:
        _succeed(tx, approval, job, reply)
    elif approval.state is State.FAILED or not (is_last or job.action.is_repeatable):
        log.error("The target confirmed an attempt of approval %s after a member resolved it", approval.id)
        audit.record_remark(tx, "confirmed_late", approval)
        call_team(tx, approval.conversation_id)

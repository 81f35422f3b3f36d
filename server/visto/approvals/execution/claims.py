"""Claims due approvals, and checks that each decision still stands before its call is sent."""

from dataclasses import replace
from datetime import timedelta

from visto.actions import Catalog, Draft, Invalid, NamedAction, Refusal
from visto.actions.facts import Facts
from visto.actions.refusals import Unclear, Unreadable
from visto.approvals import Why, pauses, rules, signatures, transitions, versions
from visto.approvals.execution import jobs, verification
from visto.approvals.execution.jobs import Job
from visto.approvals.transitions import LEASE
from visto.db import Tx, audit
from visto.db.tables import Approval, Attempt, Conversation, FactsHold
from visto.protocol import State, Verdict
from visto.team import access_of

_DELAYS = (Why.UNREACHABLE, Why.FACTS_UNREADABLE, Why.RECORD_BUSY)


def still_valid(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    """The job, if the decision still stands. Otherwise the approval has failed, gone back or paused."""
    action = catalog.enabled(tx, approval.agent, approval.action)
    version = versions.current(tx, approval)
    if not action:
        jobs.fail(tx, approval, Why.ACTION_GONE)
    elif not versions.fits(approval, version, action):
        jobs.fail(tx, approval, Why.DATA_UNFIT)
    elif jobs.time_left(tx, approval, action) <= timedelta():
        jobs.send_back(tx, approval, action, Why(approval.why) if approval.why in _DELAYS else Why.TOO_LATE)
    elif not _decider_has_the_right(tx, catalog, approval, action):
        jobs.send_back(tx, approval, action, Why.RIGHT_LOST)
    elif why := _lacks_signatures(tx, catalog, approval, action):
        jobs.send_back(tx, approval, action, why)
    elif not versions.is_at(version, action):
        jobs.send_back(tx, approval, action, Why.ADDRESS_CHANGED, address=action.address)
    else:
        return Job(approval, version, action, tx.now)
    return None


def hold_record(tx: Tx, job: Job) -> bool:
    """Approvals on one record run one at a time. Otherwise two refunds both see "nothing refunded yet"."""
    if not (key := job.version.facts_key) or job.approval.is_rehearsal:
        return True
    tx.insert_if_new(FactsHold, facts_key=key, approval_id=job.approval.id)
    hold = tx.get(FactsHold, key)
    return bool(hold and hold.approval_id == job.approval.id)


def unchanged(tx: Tx, job: Job, facts: Facts) -> bool:
    """Whether the record and the call are what the decider saw. If not, the approval fails or goes back."""
    approval, version = job.approval, job.version
    asker = versions.asker_of(approval)
    draft = Draft(approval.id, job.labelled_action, version.payload, asker, facts, approval.created_at)
    try:
        call = draft.call
    except Refusal as refusal:
        if forbidden := draft.refusal:  # A rule can say why a fact is gone, such as a quote's amount.
            jobs.fail(tx, approval, Why.NOT_PERMITTED, jobs.explanation(tx, approval, forbidden))
        else:
            jobs.fail(tx, approval, Why.DATA_UNFIT if isinstance(refusal, Invalid) else Why.FACTS_UNREADABLE)
        return False
    if not versions.keeps_currency(approval, job.action, facts.values):
        jobs.fail(tx, approval, Why.DATA_UNFIT)
    elif facts != Facts(version.facts, version.facts_key):
        jobs.send_back(tx, approval, job.action, Why.FACTS_CHANGED, draft)
    elif call != version.call:
        jobs.send_back(tx, approval, job.action, Why.CALL_CHANGED, draft)
    elif forbidden := draft.refusal:
        jobs.fail(tx, approval, Why.NOT_PERMITTED, jobs.explanation(tx, approval, forbidden))
    else:
        return True
    return False


def _decider_has_the_right(tx: Tx, catalog: Catalog, approval: Approval, action: NamedAction) -> bool:
    if approval.decided_by == audit.RULE:
        return rules.still_applies(approval, action)
    access = access_of(tx, catalog.config, approval.decider_id or "")
    return bool(access and signatures.may_sign(access, approval, action.approvers))


def _lacks_signatures(tx: Tx, catalog: Catalog, approval: Approval, action: NamedAction) -> Why | None:
    if not signatures.needs_two(tx, action, approval) or len(signatures.valid(tx, catalog, approval)) >= 2:
        return None
    return Why.RIGHT_LOST if len(signatures.of(tx, approval)) >= 2 else Why.SECOND_APPROVAL_NEEDED


def take(tx: Tx, catalog: Catalog, approval_id: str) -> Job | None:
    """Claim a due approval. Its state says what comes next: read the facts, send the call, or reconcile."""
    approval = transitions.lock(tx, approval_id)
    if not approval or not LEASE.is_due(tx, approval):
        return None
    conversation = tx.one(Conversation, approval.conversation_id)
    job = _take(tx, catalog, approval)
    return job and replace(job, conversation=conversation)


def _take(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    if approval.state in transitions.UNDECIDED:
        transitions.move(tx, approval, State.EXPIRED)
        return None
    if approval.state is State.PAUSED:
        return _take_paused(tx, catalog, approval)
    if approval.state is State.EXECUTING:  # Its lease ran out: the worker died, or froze.
        tx.update(Attempt, (approval.id, approval.attempts), verdict=Verdict.UNKNOWN)
        approval = transitions.move(tx, approval, State.UNCERTAIN, why=Why.INTERRUPTED, maybe_sent=True)
    if approval.state is State.UNCERTAIN:
        return _take_uncertain(tx, catalog, approval)
    return _take_approved(tx, catalog, approval)


def begin(tx: Tx, catalog: Catalog, job: Job, read: Facts | Refusal) -> Job | None:
    """Continue after reading the facts. Time has passed, so everything is checked again."""
    approval = job.lock_if_current(tx)
    if not approval or LEASE.is_due(tx, approval):
        return None  # The lease has ended, so the facts are too old to act on.
    if not (fresh := still_valid(tx, catalog, approval)):
        return None
    if isinstance(read, Facts):
        return _attempt(tx, catalog, fresh, read)
    if isinstance(read, Unreadable | Unclear):
        jobs.wait(
            tx, approval, Why.FACTS_UNREADABLE, jobs.backoff(tx, approval, fresh.action, timedelta(seconds=1))
        )
    else:
        jobs.fail(tx, approval, Why.NOT_PERMITTED, jobs.explanation(tx, approval, read))
    return None


def address_of(catalog: Catalog, job: Job) -> str:
    connection = catalog.config.connections.get(job.call.connection or "")
    return connection.address if connection else job.call.handler or ""


def has_moved(tx: Tx, catalog: Catalog, job: Job) -> bool:
    """Whether the target's address has changed since the last attempt. A new target does not know the key."""
    return tx.one(Attempt, (job.approval.id, job.approval.attempts)).address != address_of(catalog, job)


def _take_approved(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    if not (job := still_valid(tx, catalog, approval)):
        return None
    if approval.resends:  # The facts are not compared, since the first attempt may have changed them.
        return _resend(tx, catalog, job)
    if not (job.action.facts or job.asks_first):
        return _attempt(tx, catalog, job, Facts())
    if not hold_record(tx, job):
        span = jobs.backoff(tx, approval, job.action, timedelta(milliseconds=50))
        jobs.wait(tx, approval, Why.RECORD_BUSY, min(span, timedelta(seconds=2)))
        return None
    return jobs.lease(tx, job)


def _resend(tx: Tx, catalog: Catalog, job: Job) -> Job | None:
    if has_moved(tx, catalog, job):
        jobs.pause(tx, job.approval, Why.ADDRESS_CHANGED)
    elif not job.action.is_repeatable:
        jobs.pause(tx, job.approval, Why.CALL_CHANGED)
    else:
        return _attempt(tx, catalog, job, Facts(job.version.facts, job.version.facts_key))
    return None


def _take_uncertain(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    version = versions.current(tx, approval)
    # A disabled action can still be reconciled, but is not sent again.
    action = catalog.actions(tx, approval.agent).get(approval.action)
    if not action or not versions.fits(approval, version, action):
        jobs.pause(tx, approval, Why(approval.why or Why.NO_CLEAR_ANSWER))
    elif has_moved(tx, catalog, Job(approval, version, action, tx.now)):
        jobs.pause(tx, approval, Why.ADDRESS_CHANGED)
    else:
        return jobs.lease(tx, Job(approval, version, action, tx.now))
    return None


def _take_paused(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    if action := pauses.action_to_ask(tx, catalog, approval):
        return jobs.lease(tx, Job(approval, versions.current(tx, approval), action, tx.now))
    LEASE.renew(tx, approval, pauses.gap(tx, approval))  # The action may change.
    return None


def _attempt(tx: Tx, catalog: Catalog, job: Job, facts: Facts) -> Job | None:
    """The only way to a call, whatever its target. A rehearsal has passed every check, and ends here."""
    if not unchanged(tx, job, facts):
        return None
    if job.approval.is_rehearsal:
        transitions.move(tx, job.approval, State.REHEARSED)
        return None
    number, lease_end = job.approval.attempts + 1, tx.now + job.action.timeout + jobs.GRACE
    unmet_verify = verification.unmet_before(tx, job, facts)
    approval = transitions.move(tx, job.approval, State.EXECUTING, attempts=number, due_at=lease_end)
    tx.insert(
        Attempt,
        approval_id=approval.id,
        number=number,
        version=approval.version,
        address=address_of(catalog, job),
        started_at=tx.now,
        unmet_verify=unmet_verify,
    )
    return replace(job, approval=approval)

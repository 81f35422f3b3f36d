"""What must still be true between a decision and its call."""

from datetime import timedelta

from visto.actions import Catalog, Draft, Invalid, NamedAction, Refusal
from visto.actions.reads import Facts
from visto.approvals import Why, rules, versions
from visto.execution import jobs
from visto.execution.jobs import Job
from visto.store import Tx, audit
from visto.store.tables import Approval, FactsHold
from visto.team import access_of

_DELAYS = (Why.UNREACHABLE, Why.FACTS_UNREADABLE, Why.RECORD_BUSY)


def standing(tx: Tx, catalog: Catalog, approval: Approval) -> Job | None:
    """The job, if the decision still stands. Otherwise the approval has failed, gone back or paused."""
    action = catalog.enabled(tx, approval.agent, approval.action)
    version = versions.current(tx, approval)
    if not action:
        jobs.fail(tx, approval, Why.ACTION_GONE)
    elif not versions.fits(approval, version, action):
        jobs.fail(tx, approval, Why.DATA_UNFIT)
    elif jobs.time_left(tx, approval, action) <= timedelta():
        jobs.send_back(tx, approval, Why(approval.why) if approval.why in _DELAYS else Why.TOO_LATE)
    elif not _decider_has_the_right(tx, catalog, approval, action):
        jobs.send_back(tx, approval, Why.RIGHT_LOST)
    elif not versions.is_at(version, action):
        jobs.send_back(tx, approval, Why.ADDRESS_CHANGED, address=action.address)
    else:
        return Job(approval, version, action)
    return None


def hold_record(tx: Tx, job: Job) -> bool:
    """Approvals on one record run one at a time. Otherwise two refunds both see "nothing refunded yet"."""
    if not (key := job.version.facts_key):
        return True
    tx.insert_if_new(FactsHold, facts_key=key, approval_id=job.approval.id)
    hold = tx.get(FactsHold, key)
    return bool(hold and hold.approval_id == job.approval.id)


def unchanged(tx: Tx, job: Job, facts: Facts) -> bool:
    """Whether the record and the call are what the decider saw. If not, the approval has moved."""
    approval, version = job.approval, job.version
    draft = Draft(approval.id, job.action, version.payload, versions.asker_of(approval), facts)
    try:
        call = draft.call
    except Refusal as refusal:
        jobs.fail(tx, approval, Why.DATA_UNFIT if isinstance(refusal, Invalid) else Why.FACTS_UNREADABLE)
        return False
    if facts != Facts(version.facts, version.facts_key):
        jobs.send_back(tx, approval, Why.FACTS_CHANGED, draft)
    elif call != version.call:
        jobs.send_back(tx, approval, Why.CALL_CHANGED, draft)
    elif not draft.is_permitted:
        jobs.fail(tx, approval, Why.NOT_PERMITTED)
    else:
        return True
    return False


def _decider_has_the_right(tx: Tx, catalog: Catalog, approval: Approval, action: NamedAction) -> bool:
    if approval.decided_by == audit.RULE:
        return rules.still_applies(approval, action)
    access = access_of(tx, catalog.config, approval.decider_id or "")
    return bool(access and access.may_decide(approval.agent, action.approvers))

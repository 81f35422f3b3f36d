"""A worker's claim on an approval, and what happens to an approval that cannot be sent."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Unpack

from visto.actions import Draft, NamedAction, Refusal, Scope
from visto.actions.connections import Call
from visto.actions.refusals import NotPermitted
from visto.approvals import Why, transitions, versions
from visto.approvals.transitions import LEASE
from visto.db import Tx, audit
from visto.db.tables import Approval, Conversation, Version
from visto.i18n import words
from visto.protocol import State

GRACE = timedelta(seconds=5)
"""How long past a call's own time limit its worker is waited for."""

_LONGEST_WAIT = timedelta(minutes=1)


@dataclass(frozen=True)
class Job:
    approval: Approval
    """As it was when claimed."""
    version: Version
    action: NamedAction
    claimed_at: datetime
    conversation: Conversation | None = None
    """For the playground's trace."""

    @property
    def call(self) -> Call:
        return Call.model_validate(self.version.call)

    @property
    def scope(self) -> Scope:
        return versions.scope_of(self.approval, self.version, self.action, self.claimed_at)

    @property
    def labelled_action(self) -> NamedAction:
        """With the choices that the request was filed with, so that a rule's sentence can name them."""
        fields = versions.labels_of(self.approval).fields
        return self.action.with_params(
            {
                name: fields[name].onto(one) if name in fields else one
                for name, one in self.action.params.items()
            }
        )

    @property
    def scope_for_rules(self) -> Scope:
        """As of the filing, so that nobody misses a deadline because the team took its time."""
        return versions.scope_of(self.approval, self.version, self.labelled_action, self.approval.created_at)

    @property
    def asks_first(self) -> bool:
        """Whether an attempt may have arrived, and the target can be asked about it."""
        return bool(self.approval.maybe_sent and self.action.reconcile)

    def lock_if_current(self, tx: Tx) -> Approval | None:
        """The approval, locked, unless it has moved on without this worker."""
        approval = transitions.lock(tx, self.approval.id)
        return approval if approval and LEASE.is_current(self.approval, approval) else None


def lease(tx: Tx, job: Job) -> Job:
    """Claim the approval for as long as its reads may take."""
    asking = (job.action.reconcile_with or job.action).timeout * job.asks_first
    span = (job.action.facts_from or job.action).timeout + asking + GRACE
    return replace(job, approval=LEASE.claim(tx, job.approval, span))


def time_left(tx: Tx, approval: Approval, action: NamedAction) -> timedelta:
    assert approval.decided_at
    return approval.decided_at + action.run_within - tx.now


def backoff(tx: Tx, approval: Approval, action: NamedAction, at_least: timedelta) -> timedelta:
    """The next wait: half of the time waited so far, so that the gaps grow, but never past `run_within`."""
    left = time_left(tx, approval, action)
    return min(left, max(at_least, min((action.run_within - left) / 2, _LONGEST_WAIT)))


def wait(tx: Tx, approval: Approval, why: Why, span: timedelta) -> None:
    """Leave the approval approved, and try it again after `span`."""
    LEASE.claim(tx, tx.update(Approval, approval.id, why=why), span)


def pause(tx: Tx, approval: Approval, why: Why, **seen: Unpack[versions.Seen]) -> None:
    transitions.move(
        tx, approval, State.PAUSED, why=why, maybe_sent=True, **versions.copy(tx, approval, **seen)
    )


def explanation(tx: Tx, approval: Approval, refusal: Refusal) -> str | None:
    """The `otherwise` of the rule that no longer holds, in the visitor's language."""
    if not (isinstance(refusal, NotPermitted) and refusal.otherwise):
        return None
    return refusal.say(words(tx.one(Conversation, approval.conversation_id).language))


def fail(tx: Tx, approval: Approval, why: Why, shown: str | None = None) -> None:
    """A check failed for good. If an attempt may have arrived, only a person can say that it did not."""
    if approval.maybe_sent:
        pause(tx, approval, why)
    else:
        transitions.move(tx, approval, State.FAILED, why=why, shown_result=shown)


def send_back(
    tx: Tx,
    approval: Approval,
    action: NamedAction,
    why: Why,
    draft: Draft | None = None,
    **seen: Unpack[versions.Seen],
) -> None:
    """Return the approval to the team for a new decision. `draft` is the new version, if there is one."""
    if approval.decided_by == audit.RULE and not approval.maybe_sent:
        fail(tx, approval, why)
        return
    changes = (
        versions.add(tx, draft, approval.version + 1, audit.SYSTEM)
        if draft
        else versions.copy(tx, approval, **seen)
    )
    if approval.maybe_sent:
        transitions.move(tx, approval, State.PAUSED, why=why, **changes)
    else:
        transitions.move(
            tx,
            approval,
            State.PENDING,
            event="returned",
            schedule=action.schedule,
            why=why,
            decided_by=None,
            decider_id=None,
            decided_at=None,
            **changes,
        )

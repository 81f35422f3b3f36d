"""Asks the target what became of a paused request: at intervals, and before a member resolves it."""

from dataclasses import dataclass
from datetime import timedelta

from visto.actions import Catalog, NamedAction, Reader, Refusal
from visto.actions.connections import Call
from visto.actions.facts import Facts
from visto.actions.judging import bounded, shown_of
from visto.actions.reads import Found
from visto.approvals import transitions, verifying, versions
from visto.approvals.causes import Why
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Approval, Version
from visto.protocol import Json, State

_LONGEST_GAP = timedelta(hours=1)


@dataclass(frozen=True)
class Answers:
    """Each is None if the action cannot ask, or the target did not answer."""

    found: Found | None = None
    facts: Facts | None = None


def action_to_ask(tx: Tx, catalog: Catalog, approval: Approval) -> NamedAction | None:
    """The action to reconcile with. It may be disabled, but must still have the address that was called."""
    action, version = catalog.actions(tx, approval.agent).get(approval.action), versions.current(tx, approval)
    is_the_same = action and versions.fits(approval, version, action) and versions.is_at(version, action)
    return action if action and is_the_same and (action.reconcile or action.facts) else None


async def ask(reader: Reader, action: NamedAction, approval: Approval, version: Version) -> Answers:
    scope = versions.scope_of(approval, version, action, reader.clock())
    found = await reader.reconcile(action, Call.model_validate(version.call), scope)
    if not action.facts or (found and found.evidence and not action.verify):
        return Answers(found)
    try:
        return Answers(
            found, await reader.as_of(approval.created_at).facts(action, version.payload, scope.asker)
        )
    except Refusal:
        return Answers(found)


def record(tx: Tx, action: NamedAction, approval: Approval, answers: Answers) -> Approval:
    """For a paused request, which must be locked. A changed record makes a new version."""
    found, facts, version = answers.found, answers.facts, versions.current(tx, approval)
    if action.verify:
        if (approval := verifying.weigh(tx, action, approval, found, facts)).state is State.SUCCEEDED:
            return approval
    elif found and found.evidence:
        return succeed(tx, action, approval, found.evidence)
    changes: dict[str, Json] = {"checked_at": tx.now} if found or facts else {}
    if found and found.is_pending != (approval.why == Why.STILL_PENDING):
        changes["why"] = Why.STILL_PENDING if found.is_pending else Why.NO_CLEAR_ANSWER
    if has_changed := facts and facts.key == version.facts_key and facts.values != version.facts:
        changes |= versions.copy(tx, approval, facts=facts.values)
    approval = tx.update(Approval, approval.id, due_at=tx.now + gap(tx, approval), **changes)
    if has_changed:
        audit.record_remark(tx, "record_changed", approval)
    tx.signal(SignalKind.APPROVAL, approval.id)
    return approval


def succeed(tx: Tx, action: NamedAction, approval: Approval, evidence: Json) -> Approval:
    result = bounded(evidence)
    # `result` did not pick it, so only what `answer` names is shown.
    shown = shown_of(action.model_copy(update={"result": None}), result)
    return transitions.move(
        tx, approval, State.SUCCEEDED, event="reconciled", result=result, shown_result=shown
    )


def gap(tx: Tx, approval: Approval) -> timedelta:
    """The time until the next check: a quarter of the time since the decision, so that the gaps grow."""
    waited = tx.now - (approval.decided_at or approval.created_at)
    return min(max(waited / 4, transitions.FIRST_CHECK), _LONGEST_GAP)

"""`verify`: a request succeeds only once its record shows it.

Where the target has confirmed the call, the record only has to agree. After an unknown result the record is
the only evidence, so it counts only if no other request can explain it.
"""

import sqlalchemy as sa
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.actions import NamedAction, Scope
from visto.actions.facts import Facts
from visto.actions.judging import bounded, shown_of
from visto.actions.reads import Found
from visto.approvals import lists, transitions, versions
from visto.approvals.causes import Why
from visto.config.expressions import holds
from visto.db import Tx
from visto.db.tables import Approval, Attempt, Version
from visto.protocol import Json, State, Verdict


def is_met(action: NamedAction, scope: Scope, facts: Facts) -> bool:
    """`scope` has the facts from before the call, and `facts` is a fresh read."""
    if not (action.verify and facts.reply):
        return False
    document = scope.document(response=facts.reply.body, status=facts.reply.status)
    return holds(action.verify, document, amounts=True)


def last_attempt(tx: Tx, approval: Approval) -> Attempt | None:
    return tx.one(Attempt, (approval.id, approval.attempts)) if approval.attempts else None


def is_confirmed(tx: Tx, approval: Approval) -> bool:
    """Whether the target has confirmed the last attempt, and only the record is waited for."""
    attempt = last_attempt(tx, approval)
    return bool(attempt and attempt.verified is False)


def note_confirmation(tx: Tx, approval: Approval, result: Json) -> Approval:
    """The target says that it is done. Its result is kept from the visitor until the record agrees."""
    _mark(tx, approval, verified=False)
    return tx.update(Approval, approval.id, result=result, why=Why.NOT_IN_RECORD)


def weigh(
    tx: Tx, action: NamedAction, approval: Approval, found: Found | None, facts: Facts | None
) -> Approval:
    """For a locked request that may have arrived. It succeeds, or keeps its state and may get a new cause."""
    if found and found.is_pending:
        return approval
    attempt, confirmed = last_attempt(tx, approval), is_confirmed(tx, approval)
    if found and found.evidence:
        result = approval.result if confirmed else bounded(found.evidence)
        approval, confirmed = note_confirmation(tx, approval, result), True
    # A paused request's versions follow the record, so the facts to compare with are those of the attempt.
    before = tx.one(Version, (approval.id, attempt.version if attempt else 1))
    scope = versions.scope_of(approval, before, action, tx.now)
    is_this_request = before.fingerprint == approval.fingerprint
    if not (facts and facts.key == before.facts_key and is_this_request and is_met(action, scope, facts)):
        return approval
    if record_can_settle(tx, action, approval) or (
        confirmed and not _expects_another_effect(tx, attempt, before)
    ):
        return _succeed(tx, action, approval, attempt)
    if approval.why in (Why.NO_CLEAR_ANSWER, Why.INTERRUPTED, Why.NOT_IN_RECORD):
        return tx.update(Approval, approval.id, why=Why.RECORD_AMBIGUOUS)
    return approval


def record_can_settle(tx: Tx, action: NamedAction, approval: Approval) -> bool:
    """Whether `verify` was false before the call, and no other request's call can have made it true."""
    attempt = last_attempt(tx, approval)
    if not (attempt and attempt.unmet_verify == action.verify):
        return False
    return not tx.first(_rivals(tx, attempt).limit(1))


def distrust_records(tx: Tx) -> None:
    """For a backup. It does not know which other requests have changed a record since it was made."""
    tx.execute(sa.update(Attempt).where(col(Attempt.unmet_verify).is_not(None)).values(unmet_verify=None))


def _rivals(tx: Tx, attempt: Attempt) -> SelectOfScalar[Version]:
    """Other requests' calls on the record that may have arrived, and that the record never showed.

    Requests on one record run one at a time, but such a call can take effect after its request has ended.
    """
    return select(Version).where(
        col(Version.facts_key) == tx.one(Version, (attempt.approval_id, attempt.version)).facts_key,
        col(Version.approval_id) != attempt.approval_id,
        col(Attempt.approval_id) == col(Version.approval_id),
        col(Attempt.version) == col(Version.number),
        col(Attempt.started_at) > attempt.started_at - lists.RECENTLY,
        col(Attempt.verdict).in_([Verdict.SUCCEEDED, Verdict.UNKNOWN]),
        col(Attempt.verified).is_not(True) | col(Attempt.unmet_verify).is_(None),
    )


def _expects_another_effect(tx: Tx, attempt: Attempt | None, before: Version) -> bool:
    """Whether a member marked another request as done, and the record had not moved since its call."""
    if not attempt:
        return False
    said_to_be_done = _rivals(tx, attempt).where(
        col(Attempt.unmet_verify).is_not(None),
        col(Approval.id) == col(Attempt.approval_id),
        col(Approval.attempts) == col(Attempt.number),
        col(Approval.state) == State.SUCCEEDED,
    )
    return any(rival.facts == before.facts for rival in tx.all(said_to_be_done))


def _succeed(tx: Tx, action: NamedAction, approval: Approval, attempt: Attempt | None) -> Approval:
    _mark(tx, approval, verified=True)
    # What `reconcile` found was not picked by `result`, so only what `answer` names of it is shown.
    was_picked = attempt and attempt.verdict is Verdict.SUCCEEDED
    shown = shown_of(action if was_picked else action.model_copy(update={"result": None}), approval.result)
    return transitions.move(tx, approval, State.SUCCEEDED, event="verified", shown_result=shown)


def _mark(tx: Tx, approval: Approval, *, verified: bool) -> None:
    if approval.attempts:
        tx.update(Attempt, (approval.id, approval.attempts), verified=verified)

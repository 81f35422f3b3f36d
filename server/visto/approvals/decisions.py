"""What a member decides. The first decision on the current version wins, unless it needs a second yes."""

from datetime import datetime
from enum import StrEnum
from typing import TypedDict

from visto.actions import Catalog, Draft, approvers
from visto.approvals import filing, pauses, signatures, transitions, versions
from visto.approvals.causes import Why
from visto.approvals.lists import approval_for
from visto.chat import log
from visto.db import Tx
from visto.db.tables import Approval
from visto.errors import Conflict, Forbidden, Problem
from visto.i18n import N_
from visto.protocol import State, storable
from visto.team import Access

MAX_REASON_CHARS = 500
MAX_NOTE_CHARS = 2000


class Resolution(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    RETRY = "retry"


class AlreadyDecided(Conflict):
    """Says what became of the request. `decided_by` is None if nobody decided, as when it was withdrawn."""

    code = "already_decided"

    def __init__(self, detail: str, state: State, decided_by: str | None) -> None:
        super().__init__(detail)
        self.state, self.decided_by = state, decided_by


def approve(
    tx: Tx, catalog: Catalog, access: Access, approval_id: str, version: int, as_first: bool = False
) -> Approval:
    """`as_first` is for a page that offered the first of two approvals, which never says "I have done it"."""
    approval = _take(tx, catalog, access, approval_id, version, State.PENDING)
    if not signatures.sign(tx, catalog, access, approval):
        return signatures.await_second(tx, catalog, access, approval, "first_approval")
    approval = _order(tx, access, approval)
    if not versions.current(tx, approval).call["manual"]:
        return approval
    if as_first:
        raise Conflict("This request no longer waits for a first approval.", code="stale_version")
    if not catalog.enabled(tx, approval.agent, approval.action):
        return transitions.move(tx, approval, State.FAILED, why=Why.ACTION_GONE)
    if approval.is_rehearsal:
        return transitions.move(tx, approval, State.REHEARSED)
    return transitions.move(
        tx, approval, State.SUCCEEDED, by=access.email
    )  # Approving it says "I have done it".


def reject(
    tx: Tx, catalog: Catalog, access: Access, approval_id: str, version: int, reason: str | None = None
) -> Approval:
    reason = _words("reason", reason, MAX_REASON_CHARS)
    approval = _take(tx, catalog, access, approval_id, version, State.PENDING)
    return transitions.move(
        tx, approval, State.REJECTED, by=access.email, reason=reason, **_decision(tx, access)
    )


def edit(tx: Tx, catalog: Catalog, access: Access, draft: Draft, version: int) -> Approval:
    approval = _take(tx, catalog, access, draft.id, version, State.PENDING)
    if filing.twin(tx, approval, draft.fingerprint):
        raise Conflict("Another request in this conversation already has this data.", code="duplicate")
    changes = versions.add(tx, draft, version + 1, access.email)
    return transitions.move(tx, approval, State.PENDING, by=access.email, event="edited", **changes)


def resolve(
    tx: Tx,
    catalog: Catalog,
    access: Access,
    approval_id: str,
    version: int,
    resolution: Resolution,
    note: str | None = None,
) -> Approval:
    note = _words("note", note, MAX_NOTE_CHARS)
    approval = _take(tx, catalog, access, approval_id, version, State.PAUSED)
    event = f"resolved_as_{resolution}"
    is_pending = approval.why == Why.STILL_PENDING and pauses.action_to_ask(tx, catalog, approval)
    if is_pending and resolution is not Resolution.SUCCEEDED:
        raise Conflict(N_("The target has it, and has not finished it yet."), code="still_pending")
    if resolution is Resolution.RETRY:
        if versions.current(tx, approval).call["manual"]:
            raise Problem(N_("Visto sends nothing for this action. Do it by hand, then say so here."))
        if not signatures.sign(tx, catalog, access, approval):
            return signatures.await_second(tx, catalog, access, approval, "first_approval_of_retry", note)
        return _order(tx, access, approval, event, note)
    decision = _decision(tx, access)
    return transitions.move(
        tx, approval, State(resolution), by=access.email, event=event, note=note, **decision
    )


def may_decide(tx: Tx, catalog: Catalog, access: Access, approval: Approval) -> bool:
    return signatures.may_sign(access, approval, approvers.of(tx, catalog, approval.agent, approval.action))


def is_awaited(tx: Tx, catalog: Catalog, access: Access, approval: Approval) -> bool:
    """Whether to tell the member that it is open: they may decide it, and have not signed it yet."""
    return may_decide(tx, catalog, access, approval) and not signatures.has_signed(tx, approval, access)


def check_approver(tx: Tx, catalog: Catalog, access: Access, approval: Approval) -> None:
    if not may_decide(tx, catalog, access, approval):
        raise Forbidden(f'The role "{access.member.role}" is not among this action’s approvers.')


def check_open(
    tx: Tx, catalog: Catalog, access: Access, approval: Approval, version: int, state: State
) -> None:
    check_approver(tx, catalog, access, approval)
    if transitions.state_of(tx, approval) is State.EXPIRED:
        raise Conflict("This request has expired.", code="expired")
    if approval.state is not state:
        raise AlreadyDecided(
            f"This request is {approval.state}, not {state}.", approval.state, approval.decided_by
        )
    if state is State.PENDING and filing.is_abandoned(tx, catalog.config, approval):
        raise AlreadyDecided("This request’s procedure has ended, which withdraws it.", State.WITHDRAWN, None)
    if approval.version != version:
        raise Conflict(
            f"This request is now at version {approval.version}. Look at it again.", code="stale_version"
        )


def _take(tx: Tx, catalog: Catalog, access: Access, approval_id: str, version: int, state: State) -> Approval:
    access = access.fresh(tx)
    log.lock(tx, approval_for(tx, access, approval_id).conversation_id)
    approval = tx.one(Approval, approval_id)
    check_open(tx, catalog, access, approval, version, state)
    return approval


def _order(
    tx: Tx, access: Access, approval: Approval, event: str | None = None, note: str | None = None
) -> Approval:
    decision = _decision(tx, access)
    return transitions.move(
        tx, approval, State.APPROVED, by=access.email, event=event, note=note, resends=0, **decision
    )


class _Decision(TypedDict):
    decided_by: str
    decider_id: str
    decided_at: datetime


def _decision(tx: Tx, access: Access) -> _Decision:
    return {"decided_by": access.email, "decider_id": access.member.id, "decided_at": tx.now}


def _words(name: str, text: str | None, limit: int) -> str | None:
    text = storable(text or "").replace("\r\n", "\n").strip()
    if len(text) > limit:
        raise Problem(f"{name}: use at most {limit} characters.")
    return text or None

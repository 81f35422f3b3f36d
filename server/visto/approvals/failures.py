"""What a member does about a request that failed or expired: file it again, or mark it as dealt with.

A request that is filed again has a new `Idempotency-Key`, so only these checks keep it from paying twice.
"""

from sqlmodel import col, select

from visto.actions import Catalog, Draft
from visto.approvals import decisions, filing, lists, transitions, versions
from visto.approvals.filing import Filed, Terms
from visto.chat import log
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Approval, McpRequest
from visto.db.tables.approvals import MAY_REPEAT
from visto.errors import Conflict
from visto.i18n import N_
from visto.protocol import UNFINISHED, Json, State
from visto.team import Access

MAY_HAVE_HAPPENED = N_("Its call may have reached the target, so filing it again could carry it out twice.")

_FILED_AGAIN = N_("This request has already been filed again.")
_REPEATED = N_("Another request with this data is open or has been carried out. Nothing was filed.")


def check_repeatable(tx: Tx, catalog: Catalog, access: Access, approval: Approval) -> None:
    state = transitions.state_of(tx, approval)
    if state not in (State.EXPIRED, State.FAILED):
        raise Conflict(N_("Only a failed or expired request can be filed again."), code="not_expired")
    if state is State.FAILED:
        decisions.check_approver(tx, catalog, access, approval)
    if approval.maybe_sent:
        raise Conflict(MAY_HAVE_HAPPENED, code="may_have_happened")
    if (again := _successor(tx, approval)) and not _is_unfinished(tx, again):
        raise Conflict(_FILED_AGAIN, code="filed_again")


def file_again(tx: Tx, catalog: Catalog, access: Access, approval_id: str, draft: Draft) -> Filed:
    access, approval = _take(tx, access, approval_id)
    check_repeatable(tx, catalog, access, approval)
    if again := _successor(tx, approval):
        if again.fingerprint != draft.fingerprint:
            raise Conflict(_FILED_AGAIN, code="filed_again")
        return Filed(again, is_new=False)
    twin = filing.twin(tx, approval, draft.fingerprint)
    if _in_its_place(tx, approval, draft) - {twin.id if twin else None}:
        raise Conflict(_REPEATED, code="repeated")
    if transitions.is_overdue(tx, approval):
        approval = transitions.move(tx, approval, State.EXPIRED)
    terms = Terms(access.email, member_decides=draft.action.needs_approval)
    filed = filing.file(tx, access.config.agents[approval.agent], draft, terms)
    tx.update(Approval, approval.id, filed_again_as=filed.approval.id)
    if asked := tx.get(McpRequest, approval.id):
        tx.insert_if_new(
            McpRequest, approval_id=filed.approval.id, fingerprint=draft.fingerprint, note=asked.note
        )
    _close(tx, access, approval, "filed_again", {"filed_again_as": filed.approval.id})
    return filed


def dismiss(tx: Tx, catalog: Catalog, access: Access, approval_id: str) -> Approval:
    """Take a failed request off "Needs attention". Doing so twice changes nothing."""
    access, approval = _take(tx, access, approval_id)
    decisions.check_approver(tx, catalog, access, approval)
    if approval.state is not State.FAILED:
        raise Conflict(N_("Only a failed request can be marked as dealt with."), code="not_failed")
    return _close(tx, access, approval, "dismissed") if approval.needs_attention else approval


def _take(tx: Tx, access: Access, approval_id: str) -> tuple[Access, Approval]:
    access = access.fresh(tx)
    log.lock(tx, lists.approval_for(tx, access, approval_id).conversation_id)
    return access, tx.one(Approval, approval_id)


def _close(
    tx: Tx, access: Access, approval: Approval, event: str, details: dict[str, Json] | None = None
) -> Approval:
    audit.record_transition(tx, access.email, event, approval, details=details)
    tx.signal(SignalKind.APPROVAL, approval.id)
    return tx.update(Approval, approval.id, needs_attention=False)


def _in_its_place(tx: Tx, approval: Approval, draft: Draft) -> set[str]:
    """The requests that do what it was to do, as when its visitor has asked again in any conversation."""
    fingerprints = {draft.fingerprint, *(version.fingerprint for version in versions.history(tx, approval))}
    same_data = select(Approval).where(col(Approval.fingerprint).in_(fingerprints), MAY_REPEAT)
    found = [
        other
        for other in tx.all(same_data.where(lists.IS_NO_TEST))
        if (other.agent, other.action) == (approval.agent, approval.action)
        and _is_same_asker(approval, other, has_data=bool(draft.payload))
    ]
    for fingerprint in fingerprints:
        alike = filing.alike(tx, approval.conversation_id, approval.action, fingerprint)
        found += [last_successor(tx, other) for other in alike]

    def counts(other: Approval) -> bool:
        was_done_since = other.state is State.SUCCEEDED and (other.ended_at or tx.now) >= approval.created_at
        return other.confirmed and (was_done_since or _is_unfinished(tx, other))

    return {other.id for other in found if counts(other)}


def _is_same_asker(one: Approval, other: Approval, *, has_data: bool) -> bool:
    """The same data, such as "cancel my plan", is another request if it is known to be another person's."""
    visitors = [approval.asker["visitor"] for approval in (one, other)]
    if all(visitors):
        return any(
            visitors[0].get(key) and visitors[0][key] == visitors[1].get(key) for key in ("id", "email")
        )
    return has_data


def _successor(tx: Tx, approval: Approval) -> Approval | None:
    return tx.get(Approval, approval.filed_again_as) if approval.filed_again_as else None


def last_successor(tx: Tx, approval: Approval) -> Approval:
    """The request that now stands for it, which is itself unless it was filed again."""
    while again := _successor(tx, approval):
        approval = again
    return approval


def _is_unfinished(tx: Tx, approval: Approval) -> bool:
    return transitions.state_of(tx, approval) in UNFINISHED

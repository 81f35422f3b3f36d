"""What a visitor may do with a request of their own conversation."""

from visto.actions import Catalog, Refusal
from visto.actions.refusals import NoSuchAction
from visto.approvals import filing, runs, steps
from visto.approvals.causes import Why
from visto.conversations import log
from visto.i18n import N_
from visto.protocol import State
from visto.store import Tx, audit
from visto.store.tables import Approval


class NoSuchRequest(Refusal):
    status, code = 404, "not_found"
    sentence = N_("There is no such request in this conversation.")


class TooLate(Refusal):
    sentence = N_("It is too late for that: this request has already been decided or has ended.")


def confirm(tx: Tx, catalog: Catalog, conversation_id: str, approval_id: str) -> Approval:
    approval = _theirs(tx, conversation_id, approval_id)
    if approval.confirmed:  # A second click, or a frame sent again after a reconnection.
        return approval
    if steps.state_of(tx, approval) is not State.UNCONFIRMED or runs.is_abandoned(
        tx, catalog.config, approval
    ):
        raise TooLate
    if not (action := catalog.enabled(tx, approval.agent, approval.action)):
        raise NoSuchAction
    if existing := filing.twin(tx, approval, approval.fingerprint):
        withdrawn = steps.move(tx, approval, State.WITHDRAWN, why=Why.REPLACED)
        filing.fold(tx, existing, audit.VISITOR)
        return withdrawn
    agent, channel = catalog.config.agents[approval.agent], log.lock(tx, conversation_id).channel
    filing.check_accepted(agent, channel, approval.member_decides or action.needs_approval)
    return filing.submit(tx, approval, action, audit.VISITOR, "confirmed")


def withdraw(tx: Tx, conversation_id: str, approval_id: str, *, by: str = audit.VISITOR) -> Approval:
    approval = _theirs(tx, conversation_id, approval_id)
    if approval.state is State.WITHDRAWN:
        return approval
    if steps.state_of(tx, approval) not in steps.UNDECIDED:
        raise TooLate
    return steps.move(tx, approval, State.WITHDRAWN, by=by)


def _theirs(tx: Tx, conversation_id: str, approval_id: str) -> Approval:
    approval = tx.get(Approval, approval_id)
    if not approval or approval.conversation_id != conversation_id:
        raise NoSuchRequest
    log.lock(tx, conversation_id)
    return tx.one(Approval, approval_id)

"""Who has approved a version, and whether that is enough. `second_approval` asks for two members."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import Catalog, NamedAction, Scope, approvers
from visto.approvals import versions
from visto.config.expressions import evaluate, is_something
from visto.db import Prepared, SignalKind, Tx, audit
from visto.db.outbox import Event, announce
from visto.db.tables import Approval, Signature
from visto.errors import Conflict
from visto.i18n import N_
from visto.protocol import State
from visto.team import Access, access_of, members

ALREADY_APPROVED = N_("You have already approved this. Another member must approve it too.")
OPEN = (State.PENDING, State.PAUSED)
"""The states in which a member can sign: to approve, or to have the call sent again."""

_IN_ORDER = select(Signature).order_by(col(Signature.at), col(Signature.email))
_OF_VERSION = Prepared(
    _IN_ORDER.where(
        col(Signature.approval_id) == sa.bindparam("approval"),
        col(Signature.version) == sa.bindparam("number"),
    )
)
_OF_APPROVALS = _IN_ORDER.where(col(Signature.approval_id).in_(sa.bindparam("ids")))


class Standing(NamedTuple):
    """Where a request stands that waits for two members. Both lists hold emails."""

    signed: list[str]
    awaited: list[str]
    """Those who can still sign."""


def is_asked_for(action: NamedAction, scope: Scope) -> bool:
    """Whether this data needs two members. So it does if the expression errs or gives null."""
    if not (expression := action.second_approval_when):
        return bool(action.second_approval)
    answer = evaluate(expression, scope.document(), strict=True, amounts=True)
    return answer is None or is_something(answer)


def needs_two(tx: Tx, action: NamedAction | None, approval: Approval) -> bool:
    """For the current version, under the action as it is now."""
    if not (action and action.second_approval):
        return False
    version = versions.current(tx, approval)
    if not versions.fits(approval, version, action):
        # The executor sends no such call, so a second member would be asked in vain. Manual work skips it.
        return bool(version.call["manual"])
    return is_asked_for(action, versions.scope_of(approval, version, action, approval.created_at))


def of(tx: Tx, approval: Approval, version: int | None = None) -> list[Signature]:
    return tx.all(_OF_VERSION, approval=approval.id, number=version or approval.version)


def by_version(tx: Tx, approvals: Sequence[Approval]) -> defaultdict[tuple[str, int], list[Signature]]:
    found = defaultdict(list)
    for signature in tx.all(_OF_APPROVALS, ids=[approval.id for approval in approvals]):
        found[signature.approval_id, signature.version].append(signature)
    return found


def valid(tx: Tx, catalog: Catalog, approval: Approval) -> list[Signature]:
    """The current version's signatures whose members still have the right to decide."""
    roles = approvers.of(tx, catalog, approval.agent, approval.action)
    signers = ((one, access_of(tx, catalog.config, one.member_id)) for one in of(tx, approval))
    return [one for one, access in signers if access and may_sign(access, approval, roles)]


def may_sign(access: Access, approval: Approval, roles: list[str] | None) -> bool:
    return access.sees_request(approval) and access.may_decide(approval.agent, roles)


def sign(tx: Tx, catalog: Catalog, access: Access, approval: Approval) -> bool:
    """Store the member's yes. True if the version now has all that it needs."""
    is_new = _add(tx, approval, access)
    if not needs_two(tx, _action_to_judge(tx, catalog, approval), approval):
        return True
    if not is_new:
        raise Conflict(ALREADY_APPROVED, code="already_approved")
    counted = valid(tx, catalog, approval)
    _keep_only(tx, approval, counted)
    return len(counted) >= 2


def await_second(
    tx: Tx, catalog: Catalog, access: Access, approval: Approval, event: str, note: str | None = None
) -> Approval:
    roles = approvers.of(tx, catalog, approval.agent, approval.action) or catalog.config.deciding_roles
    audit.record_transition(tx, access.email, event, approval, note, details={"awaited_roles": roles})
    announce(tx, Event.SIGNED, approval)
    tx.signal(SignalKind.APPROVAL, approval.id)
    return approval


def has_signed(tx: Tx, approval: Approval, access: Access) -> bool:
    return bool(tx.get(Signature, (approval.id, approval.version, access.member.id)))


def standing(tx: Tx, catalog: Catalog, approval: Approval) -> Standing | None:
    """None unless the request is open and needs two members."""
    if approval.state not in OPEN:
        return None
    action = _action_to_judge(tx, catalog, approval)
    if not (action and needs_two(tx, action, approval)):
        return None
    signed = [one.email for one in valid(tx, catalog, approval)]
    team = (Access(member, catalog.config) for member in members.everyone(tx))
    deciders = [access.email for access in team if may_sign(access, approval, action.approvers)]
    return Standing(signed, [email for email in deciders if email not in signed])


def _action_to_judge(tx: Tx, catalog: Catalog, approval: Approval) -> NamedAction | None:
    """No switch in the inbox changes `second_approval`, so most actions of visto.toml need no look-up."""
    agent = catalog.config.agents.get(approval.agent)
    if agent and (in_file := agent.actions.get(approval.action)) and not in_file.second_approval:
        return None
    return catalog.actions(tx, approval.agent).get(approval.action)


def _add(tx: Tx, approval: Approval, access: Access) -> bool:
    """False if the member has already signed this version."""
    added = tx.insert_if_new(
        Signature,
        approval_id=approval.id,
        version=approval.version,
        member_id=access.member.id,
        email=access.email,
        at=tx.now,
    )
    return bool(added)


def _keep_only(tx: Tx, approval: Approval, kept: list[Signature]) -> None:
    tx.delete(
        Signature,
        col(Signature.approval_id) == approval.id,
        col(Signature.version) == approval.version,
        col(Signature.member_id).not_in([one.member_id for one in kept]),
    )

"""Approval by rule: an action that needs none, or an amount within a verified visitor's daily allowance."""

from datetime import timedelta
from decimal import Decimal

import sqlalchemy as sa
from sqlmodel import col, select

from visto.actions import NamedAction
from visto.approvals import versions
from visto.protocol import UNFINISHED, Json, State
from visto.store import Tx, audit
from visto.store.tables import Approval, Visitor


def decide(tx: Tx, approval: Approval, action: NamedAction) -> dict[str, Json] | None:
    """The columns of the rule's decision, or None if the team must decide."""
    decision = {"decided_by": audit.RULE, "decided_at": tx.now}
    if approval.member_decides:
        return None
    if not action.needs_approval:
        return decision
    if not (action.auto_approve and approval.visitor_id):
        return None
    amount = Decimal(str(versions.current(tx, approval).payload.get(action.auto_approve.param, 0)))
    tx.lock(Visitor, approval.visitor_id)  # Their other conversations must wait for this sum.
    if 0 < amount <= action.auto_approve.up_to_per_day - _spent(tx, approval):
        return decision | {"rule_amount": str(amount)}
    return None


def still_applies(approval: Approval, action: NamedAction) -> bool:
    if not action.needs_approval:
        return True
    rule, amount = action.auto_approve, approval.rule_amount
    return bool(rule and amount and Decimal(amount) <= rule.up_to_per_day)


def _spent(tx: Tx, approval: Approval) -> Decimal:
    amounts = select(Approval.rule_amount).where(
        col(Approval.visitor_id) == approval.visitor_id,
        col(Approval.action) == approval.action,
        col(Approval.rule_amount).is_not(None),
        col(Approval.state) != State.FAILED,
        sa.or_(col(Approval.state).in_(UNFINISHED), col(Approval.ended_at) > tx.now - timedelta(hours=24)),
    )
    return sum(map(Decimal, tx.execute(amounts).scalars()), Decimal())

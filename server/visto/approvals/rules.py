"""Approval by rule: an action that needs none, or an amount within a verified visitor's daily allowance."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import TypedDict

from sqlmodel import col, select

from visto.actions import NamedAction
from visto.actions.money import amount_of, currency_of, with_currency
from visto.approvals import signatures, versions
from visto.chat import trace
from visto.chat.trace import Move
from visto.config.money import limit_in
from visto.db import Tx, audit
from visto.db.tables import Approval, Visitor
from visto.db.tables.approvals import Spending
from visto.protocol import UNFINISHED

DAY = timedelta(hours=24)


class Decision(TypedDict, total=False):
    decided_by: str
    decided_at: datetime
    rule_amount: str


def decide(tx: Tx, approval: Approval, action: NamedAction) -> Decision | None:
    """The columns of the rule's decision, or None if the team must decide."""
    decision, reason = _decide(tx, approval, action)
    trace.note(Move.DECISION, action.name, result={"reason": reason})
    return decision


def _decide(tx: Tx, approval: Approval, action: NamedAction) -> tuple[Decision | None, str]:
    decision: Decision = {"decided_by": audit.RULE, "decided_at": tx.now}
    if signatures.needs_two(tx, action, approval):
        return None, "two_members"
    if not (approval.member_decides or action.needs_approval):
        return decision, "no_approval"
    if approval.member_decides or not action.auto_approve:
        return None, "one_member"
    if not approval.visitor_id:
        return None, "not_signed_in"
    amount = Decimal(str(versions.current(tx, approval).payload.get(action.auto_approve.param, 0)))
    field = versions.labels_of(approval).fields.get(action.auto_approve.param)
    currency = field.currency if field else None
    if not (limit := limit_in(action.auto_approve.up_to_per_day, currency)):
        return None, "over_allowance"
    tx.lock(Visitor, approval.visitor_id)  # Their other conversations must wait for this sum.
    if 0 < amount <= limit - _spent(tx, approval, currency):
        return decision | {"rule_amount": with_currency(amount, currency)}, "within_allowance"
    return None, "over_allowance"


def still_applies(approval: Approval, action: NamedAction) -> bool:
    if not action.needs_approval:
        return True
    rule, amount = action.auto_approve, approval.rule_amount
    limit = rule and limit_in(rule.up_to_per_day, currency_of(amount))
    return bool(limit and amount and amount_of(amount) <= limit)


def record_spending(tx: Tx, approval: Approval) -> None:
    """Count a request that has succeeded against its visitor's allowance."""
    if approval.rule_amount and approval.visitor_id:
        spender = {"visitor_id": approval.visitor_id, "action": approval.action}
        tx.insert(Spending, approval_id=approval.id, amount=approval.rule_amount, at=tx.now, **spender)


def old_spending(tx: Tx) -> Spending | None:
    return tx.first(select(Spending).where(col(Spending.at) <= tx.now - DAY).limit(1))


def drop_old_spending(tx: Tx) -> None:
    tx.delete(Spending, col(Spending.at) <= tx.now - DAY)


def _spent(tx: Tx, approval: Approval, currency: str | None) -> Decimal:
    """In one statement, so that a request which succeeds meanwhile is counted once."""
    under_way = select(Approval.rule_amount).where(
        col(Approval.visitor_id) == approval.visitor_id,
        col(Approval.action) == approval.action,
        col(Approval.rule_amount).is_not(None),
        col(Approval.state).in_(UNFINISHED),
    )
    paid = select(Spending.amount).where(
        col(Spending.visitor_id) == approval.visitor_id,
        col(Spending.action) == approval.action,
        col(Spending.at) > tx.now - DAY,
    )
    amounts = tx.execute(under_way.union_all(paid)).scalars()
    return sum((amount_of(one) for one in amounts if currency_of(one) in (currency, None)), Decimal())

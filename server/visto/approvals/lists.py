"""Finds approvals for a member. One that its visitor never confirmed does not exist for the team."""

from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.errors import NotFound
from visto.protocol import UNFINISHED, State, storable
from visto.store import Page, Paging, Tx
from visto.store.tables import Approval
from visto.team import Access, Permission

RECENTLY = timedelta(days=30)


def approval_for(tx: Tx, access: Access, approval_id: str) -> Approval:
    access.require(Permission.DECIDE)
    approval = tx.get(Approval, storable(approval_id))
    if not approval or not approval.confirmed or not access.sees(approval.agent):
        raise NotFound("No such request.")
    return approval


def page(
    tx: Tx,
    access: Access,
    paging: Paging,
    *,
    state: State | None = None,
    agent: str | None = None,
    conversation: str | None = None,
) -> Page[Approval]:
    query = visible(access)
    if state:
        query = query.where(is_in(tx, state))
    if agent:
        query = query.where(col(Approval.agent) == storable(agent))
    if conversation:
        query = query.where(col(Approval.conversation_id) == storable(conversation))
    return paging.read(tx, query, col(Approval.created_at), col(Approval.id))


def count(tx: Tx, access: Access, state: State) -> int:
    number: int = tx.execute(
        visible(access).where(is_in(tx, state)).with_only_columns(sa.func.count())
    ).scalar_one()
    return number


def last_decided(tx: Tx, access: Access, limit: int = 50) -> list[Approval]:
    decided = visible(access).where(col(Approval.decided_at).is_not(None))
    return tx.all(decided.order_by(col(Approval.decided_at).desc()).limit(limit))


def repeats(tx: Tx, approval: Approval) -> list[Approval]:
    """The same action and data in any conversation, unfinished or lately succeeded."""
    succeeded = sa.and_(col(Approval.state) == State.SUCCEEDED, col(Approval.ended_at) > tx.now - RECENTLY)
    query = select(Approval).where(
        col(Approval.fingerprint) == approval.fingerprint,
        col(Approval.agent) == approval.agent,
        col(Approval.action) == approval.action,
        col(Approval.id) != approval.id,
        col(Approval.confirmed),
        sa.or_(succeeded, sa.and_(col(Approval.state).in_(UNFINISHED), ~_is_overdue(tx))),
    )
    return tx.all(query.order_by(col(Approval.created_at).desc()).limit(20))


def visible(access: Access) -> SelectOfScalar[Approval]:
    access.require(Permission.DECIDE)
    return (
        select(Approval)
        .select_from(Approval)
        .where(col(Approval.confirmed), access.scope(col(Approval.agent)))
    )


def is_in(tx: Tx, state: State) -> sa.ColumnElement[bool]:
    stored = col(Approval.state) == state
    return sa.or_(stored, _is_overdue(tx)) if state is State.EXPIRED else sa.and_(stored, ~_is_overdue(tx))


def _is_overdue(tx: Tx) -> sa.ColumnElement[bool]:
    return sa.and_(col(Approval.state) == State.PENDING, col(Approval.expires_at) <= tx.now)

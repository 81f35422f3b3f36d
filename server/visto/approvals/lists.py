"""Finds approvals for a member. One that its visitor never confirmed does not exist for the team."""

from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from visto.db import Prepared, Tx
from visto.db.rows import table_of
from visto.db.tables import Approval, AuditEntry, Conversation
from visto.db.tables.approvals import MAY_REPEAT, NEEDS_ATTENTION
from visto.errors import NotFound
from visto.i18n.spelling import without_case
from visto.protocol import UNFINISHED, State, storable
from visto.team import Access, Permission

RECENTLY = timedelta(days=30)
TEXT_RECEIVED = "intake_received"
"""The audit event that names who sent an intake's text. The agent files its request."""

IS_NO_TEST = sa.and_(~col(Approval.is_rehearsal), ~col(Approval.of_test_customer))
"""Only such a request counts for the team's notifications, and is named on another conversation's request."""

_REPEATS = Prepared(
    select(Approval)
    .where(
        col(Approval.fingerprint) == sa.bindparam("fingerprint"),
        col(Approval.agent) == sa.bindparam("agent"),
        col(Approval.action) == sa.bindparam("action"),
        col(Approval.id) != sa.bindparam("id"),
        col(Approval.confirmed),
        MAY_REPEAT,
        IS_NO_TEST | (col(Approval.conversation_id) == sa.bindparam("conversation_id")),
        sa.or_(
            sa.and_(col(Approval.state) == State.SUCCEEDED, col(Approval.ended_at) > sa.bindparam("lately")),
            sa.and_(col(Approval.state) == State.PENDING, col(Approval.expires_at) > sa.bindparam("now")),
            *(col(Approval.state) == state for state in sorted(UNFINISHED - {State.PENDING})),
        ),
    )
    .order_by(col(Approval.created_at).desc())
    .limit(20)
)


def approval_for(tx: Tx, access: Access, approval_id: str) -> Approval:
    access.require(Permission.DECIDE)
    return readable(tx, access, approval_id)


def readable(tx: Tx, access: Access, approval_id: str) -> Approval:
    """Whoever may only file reads their own requests."""
    approval = tx.get(Approval, storable(approval_id))
    if not access.may(Permission.DECIDE):
        access.require(Permission.FILE)
        approval = approval and tx.first(visible(access).where(col(Approval.id) == approval.id))
    if not approval or not approval.confirmed or not access.sees_request(approval):
        raise NotFound("No such request.")
    return approval


def filtered(
    tx: Tx,
    access: Access,
    *,
    state: State | None = None,
    agent: str | None = None,
    conversation: str | None = None,
    action: str | None = None,
    decided_by: str | None = None,
    needs_attention: bool | None = None,
) -> SelectOfScalar[Approval]:
    query = visible(access)
    if state:
        query = query.where(is_in(tx, state))
    if needs_attention is not None:
        query = query.where(NEEDS_ATTENTION if needs_attention else ~col(Approval.needs_attention))
    if agent:
        query = query.where(col(Approval.agent) == storable(agent))
    if conversation:
        query = query.where(col(Approval.conversation_id) == storable(conversation))
    if action:
        query = query.where(col(Approval.action) == storable(action))
    if decider := without_case(decided_by or ""):
        is_narrow = conversation or needs_attention or state not in (None, State.SUCCEEDED)
        column = table_of(Approval).c.decided_by
        # SQLite has no statistics, and might take this column's index in place of the far better one.
        query = query.where((column + "" if is_narrow else column) == storable(decider))
    return query


def count_needing_attention(tx: Tx, access: Access) -> int:
    query = filtered(tx, access, needs_attention=True).with_only_columns(sa.func.count())
    number: int = tx.execute(query).scalar_one()
    return number


def count(tx: Tx, access: Access, state: State) -> int:
    number: int = tx.execute(
        visible(access).where(is_in(tx, state)).with_only_columns(sa.func.count())
    ).scalar_one()
    return number


def last_decided(tx: Tx, access: Access, limit: int) -> list[Approval]:
    decided = filtered(tx, access, needs_attention=False).where(col(Approval.decided_at).is_not(None))
    return tx.all(decided.order_by(col(Approval.decided_at).desc()).limit(limit))


def repeats(tx: Tx, approval: Approval) -> list[Approval]:
    """The same action and data in any conversation, unfinished or lately succeeded."""
    like = {
        name: getattr(approval, name) for name in ("fingerprint", "agent", "action", "id", "conversation_id")
    }
    return tx.all(_REPEATS, **like, now=tx.now, lately=tx.now - RECENTLY)


def visible(access: Access) -> SelectOfScalar[Approval]:
    theirs = select(Approval).select_from(Approval).where(col(Approval.confirmed), access.request_scope)
    if access.may(Permission.DECIDE):
        return theirs
    access.require(Permission.FILE)
    if access.only_files:
        its_own = select(Conversation.id).where(
            col(Conversation.opened_by) == access.member.id,
            col(Conversation.outside_agent) == access.outside_agent,
        )
        return theirs.where(its_own.where(col(Conversation.id) == col(Approval.conversation_id)).exists())
    from_their_text = sa.exists().where(
        col(AuditEntry.conversation_id) == col(Approval.conversation_id),
        col(AuditEntry.event) == TEXT_RECEIVED,
        col(AuditEntry.actor) == access.email,
    )
    return theirs.where(sa.or_(col(Approval.filed_by) == access.email, from_their_text))


def is_in(tx: Tx, state: State) -> sa.ColumnElement[bool]:
    stored = col(Approval.state) == state
    return sa.or_(stored, is_overdue(tx)) if state is State.EXPIRED else sa.and_(stored, ~is_overdue(tx))


def is_overdue(tx: Tx) -> sa.ColumnElement[bool]:
    return sa.and_(col(Approval.state) == State.PENDING, col(Approval.expires_at) <= tx.now)

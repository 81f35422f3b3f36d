"""Finds conversations for a member. A temporary chat does not exist for the team."""

from dataclasses import dataclass, replace

import sqlalchemy as sa
from sqlalchemy.orm import Mapped
from sqlmodel import col, select

from visto.chat.guests import addresses
from visto.chat.sessions import visitor_id_of
from visto.db import Page, Paging, Tx
from visto.db.tables import Conversation, Message, ReadMark, SearchEntry
from visto.errors import NotFound
from visto.helpdesk import search
from visto.protocol import Channel, Role, Status
from visto.team import Access, Permission

_FEW = 1000
_NOT_TEMPORARY = col(Conversation.channel) != Channel.TEMPORARY


@dataclass(frozen=True)
class Filters:
    status: Status | None = None
    agent: str | None = None
    visitor: str | None = None
    """A verified visitor's `sub`."""
    guest: str | None = None
    """An address that was proved with a code."""
    unread: bool = False
    mine: bool = False
    needs_person: bool = False
    q: str = ""


def conversation_for(tx: Tx, access: Access, id: str) -> Conversation:
    access.require(Permission.READ)
    return _seen(access, tx.get(Conversation, id))


def to_answer(tx: Tx, access: Access, id: str) -> Conversation:
    access.require(Permission.REPLY)
    return _seen(access, tx.get(Conversation, id))


def lock_for(tx: Tx, access: Access, permission: Permission, id: str) -> Conversation:
    (access := access.fresh(tx)).require(permission)
    return _seen(access, tx.lock(Conversation, id))


def page(tx: Tx, access: Access, filters: Filters, paging: Paging) -> Page[Conversation]:
    """The latest to change come first."""
    access.require(Permission.READ)
    if filters.q.strip():
        return _found(tx, access, filters, paging)
    query = select(Conversation).where(
        _NOT_TEMPORARY,
        access.playground_scope,
        *_of_agents(access, filters, col(Conversation.agent)),
        *_narrowing(access, filters),
    )
    return paging.read(tx, query, col(Conversation.updated_at), col(Conversation.id))


def count_open(tx: Tx, access: Access) -> int:
    is_open = col(Conversation.status) == Status.OPEN
    query = select(sa.func.count()).where(
        is_open, _NOT_TEMPORARY, access.playground_scope, access.scope(col(Conversation.agent))
    )
    number: int = tx.execute(query).scalar_one()
    return number


def count_needing_person(tx: Tx, access: Access) -> int:
    waits = col(Conversation.needs_person_since).is_not(None)
    query = select(sa.func.count()).where(waits, access.scope(col(Conversation.agent)))
    number: int = tx.execute(query).scalar_one()
    return number


def is_unread(access: Access) -> sa.ColumnElement[bool]:
    """The visitor has written since this member last looked."""
    mark = select(ReadMark.seq).where(
        col(ReadMark.conversation_id) == col(Conversation.id), col(ReadMark.member_id) == access.member.id
    )
    return (
        select(Message.seq)
        .where(
            col(Message.conversation_id) == col(Conversation.id),
            col(Message.seq) > sa.func.coalesce(mark.correlate(Conversation).scalar_subquery(), 0),
            col(Message.role) == Role.VISITOR,
        )
        .limit(1)
        .scalar_subquery()
        .is_not(None)
    )


def _seen(access: Access, conversation: Conversation | None) -> Conversation:
    if not conversation or not access.sees_conversation(conversation):
        raise NotFound("No such conversation.")
    return conversation


def _found(tx: Tx, access: Access, filters: Filters, paging: Paging) -> Page[Conversation]:
    where = _of_agents(access, filters, col(SearchEntry.agent))
    if narrowing := _narrowing(access, filters):
        where.append(sa.exists().where(col(Conversation.id) == col(SearchEntry.conversation_id), *narrowing))
    entries = search.find(tx, filters.q, paging, where, _if_few(tx, access, filters))
    ids = entries.map(lambda entry: entry.conversation_id)
    rows = {row.id: row for row in tx.all(select(Conversation).where(col(Conversation.id).in_(ids.items)))}
    return ids.map(rows.__getitem__)


def _if_few(tx: Tx, access: Access, filters: Filters) -> list[str] | None:
    """The ids that the filters leave. A search for a common word would try all others to find these."""
    narrowing = _narrowing(access, replace(filters, unread=False))  # No index knows what is unread.
    if not (narrowing or filters.agent or access.member.agents is not None):
        return None
    query = select(Conversation.id).where(*_of_agents(access, filters, col(Conversation.agent)), *narrowing)
    ids = tx.all(query.limit(_FEW + 1))
    return ids if len(ids) <= _FEW else None


def _of_agents(access: Access, filters: Filters, agent: Mapped[str]) -> list[sa.ColumnElement[bool]]:
    return [access.scope(agent), agent == filters.agent if filters.agent else sa.true()]


def _narrowing(access: Access, filters: Filters) -> list[sa.ColumnElement[bool]]:
    conditions = []
    if filters.status:
        conditions.append(col(Conversation.status) == filters.status)
    if filters.visitor:
        ids = [visitor_id_of(agent, filters.visitor) for agent in access.agents]
        conditions.append(col(Conversation.visitor_id).in_(ids))
    if filters.guest:
        conditions.append(addresses.was_proved(filters.guest))
    if filters.mine:
        conditions.append(col(Conversation.taken_by) == access.member.id)
    if filters.needs_person:
        conditions.append(col(Conversation.needs_person_since).is_not(None))
    if filters.unread:
        conditions.append(is_unread(access))
    return conditions

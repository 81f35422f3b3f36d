"""The other requests that a member should know of before deciding one."""

from collections.abc import Iterator
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import lists
from visto.chat.guests import addresses
from visto.db import Tx
from visto.db.tables import Approval, Conversation
from visto.protocol import UNFINISHED, State
from visto.team import Access

MOST = 5

_OPEN_OR_DONE = sorted((UNFINISHED - {State.UNCONFIRMED}) | {State.SUCCEEDED})


class Related(NamedTuple):
    """Newest first, and one more than `MOST` if there are more. No request is in both lists."""

    on_the_record: list[Approval]
    of_the_visitor: list[Approval]


def of(tx: Tx, access: Access, approval: Approval) -> Related:
    is_in_its_chat = col(Approval.conversation_id) == approval.conversation_id
    others = lists.visible(access).where(col(Approval.id) != approval.id, lists.IS_NO_TEST | is_in_its_chat)

    def latest(*where: sa.ColumnElement[bool]) -> list[Approval]:
        return tx.all(others.where(*where).order_by(col(Approval.created_at).desc()).limit(MOST + 1))

    once = {one.id: one for way in _shares_its_record(approval) for one in latest(way)}.values()
    on_the_record = sorted(once, key=lambda one: one.created_at, reverse=True)[: MOST + 1]
    is_new = col(Approval.id).not_in([one.id for one in on_the_record])
    return Related(on_the_record, latest(_is_theirs(approval), is_new))


def is_record_in_use(tx: Tx, approval: Approval) -> bool:
    """Whether another request on its record is open or has been carried out."""
    others = select(Approval.id).where(
        col(Approval.id) != approval.id, lists.IS_NO_TEST, col(Approval.state).in_(_OPEN_OR_DONE)
    )
    return any(tx.first(others.where(way).limit(1)) for way in _shares_its_record(approval))


def _shares_its_record(approval: Approval) -> Iterator[sa.ColumnElement[bool]]:
    """Each way has an index of its own."""
    if approval.facts_key:
        yield col(Approval.facts_key) == approval.facts_key
    if key := approval.reference_key:  # Two agents may serve two shops, whose numbers mean different things.
        yield (col(Approval.reference_key) == key) & (col(Approval.agent) == approval.agent)


def _is_theirs(approval: Approval) -> sa.ColumnElement[bool]:
    """Anyone can type a stranger's address, so only an identity or a proof joins two conversations."""
    chats = select(Conversation.id)
    if approval.visitor_id:
        chats = chats.where(col(Conversation.visitor_id) == approval.visitor_id)
    elif email := (approval.asker["visitor"] or {}).get("email"):
        chats = chats.where(addresses.was_proved(email))
    else:
        return col(Approval.conversation_id) == approval.conversation_id
    return col(Approval.conversation_id).in_(chats)

"""Changes to the team, with what follows for the conversations that a member has taken over."""

from types import EllipsisType

import sqlalchemy as sa
from sqlmodel import col, select

from visto.config import Config
from visto.conversations import hand_over
from visto.helpdesk import handling
from visto.store import Tx, audit
from visto.store.tables import Conversation, Member
from visto.team import Access, Permission, access_of, managing


def change(
    tx: Tx, access: Access, member_id: str, role: str | None, agents: managing.Agents | EllipsisType
) -> Member:
    changed = managing.change(tx, access, member_id, role, agents)
    release_all(tx, access.config)
    return changed


def remove(tx: Tx, access: Access, member_id: str) -> None:
    managing.remove(tx, access, member_id)
    release_all(tx, access.config)


def abandoned(tx: Tx, config: Config) -> list[str]:
    """The conversations that are taken over by someone who can no longer answer there."""
    ids: list[str] = []
    has_taken = sa.exists().where(col(Conversation.taken_by) == col(Member.id))
    for member in tx.all(select(Member).where(has_taken)):
        access, theirs = Access(member, config), col(Conversation.taken_by) == member.id
        if member.removed_at or not access.may(Permission.REPLY):
            ids += tx.execute(select(Conversation.id).where(theirs)).scalars()
        elif member.agents is not None:
            is_beyond = ~access.scope(col(Conversation.agent))
            ids += tx.execute(select(Conversation.id).where(theirs, is_beyond)).scalars()
    return sorted(ids)


def release_all(tx: Tx, config: Config) -> None:
    for id in abandoned(tx, config):
        release(tx, config, id)


def release(tx: Tx, config: Config, id: str) -> None:
    """The agent answers again, and the team is told, since the visitor was talking to a person."""
    conversation = tx.lock(Conversation, id)
    if not (conversation and conversation.taken_by):
        return
    access = access_of(tx, config, conversation.taken_by)
    if not (access and access.may(Permission.REPLY) and access.sees(conversation.agent)):
        tx.update(Conversation, id, taken_by=None)
        audit.record_about(tx, audit.SYSTEM, "conversation_handed_back", conversation)
        handling.say_agent_is_back(tx, config, conversation)
        hand_over.call_team(tx, id)

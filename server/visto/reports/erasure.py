"""Erases a conversation, a verified visitor or a guest. The audit log holds only ids, and stays."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import transitions
from visto.chat import events
from visto.chat.files import stored as stored_files
from visto.chat.guests import addresses
from visto.chat.sessions import visitor_id_of
from visto.db import SignalKind, Store, Tx, audit, scrubbing
from visto.db.tables import Approval, Conversation, Erased, Visitor
from visto.errors import Conflict, NotFound
from visto.helpdesk import lists, playground, search_index
from visto.protocol import UNFINISHED, Channel, State
from visto.team import Access, Permission

UNDER_WAY = UNFINISHED - {*transitions.UNDECIDED}
"""Erasing these would lose the only record of a call that may have gone out."""


class Reach(NamedTuple):
    """Where a verified visitor's `sub` is stored, among the agents that a member sees."""

    same: list[str]
    """The agents that share an `identity_secret`, and so mean the same person by it."""
    others: list[str]


async def erase_conversation(store: Store, access: Access, id: str) -> None:
    await store.write(lambda tx: erase(tx, lists.lock_for(tx, access, Permission.ERASE, id), by=access.email))
    await _clear_the_files(store)


async def erase_visitor(store: Store, access: Access, agents: Sequence[str], sub: str) -> None:
    """All their conversations with these agents, or none."""

    def erase_all(tx: Tx) -> None:
        fresh = access.fresh(tx)
        stored = [tx.get(Visitor, visitor_id_of(agent, sub)) for agent in agents]
        played = _played(tx, fresh, agents, sub, [one.identity["email"] for one in stored if one])
        # Someone who has never chatted may still have been played.
        known = [agent for agent, one in zip(agents, stored, strict=True) if one or not played]
        ids = [visitor_for(tx, fresh, agent, sub).id for agent in known]
        theirs = select(Conversation).where(
            col(Conversation.visitor_id).in_(ids) | col(Conversation.id).in_(played)
        )
        for conversation in tx.all(theirs.order_by(col(Conversation.id)).with_for_update()):
            erase(tx, conversation, by=access.email)

    await store.write(erase_all)
    await _clear_the_files(store)


async def erase_guest(store: Store, access: Access, agents: Sequence[str], email: str) -> None:
    """All conversations with these agents in which the address was proved, or none."""

    def erase_all(tx: Tx) -> None:
        fresh = access.fresh(tx)
        ids = _played(tx, fresh, agents, None, [email.strip()])
        try:
            ids += [conversation.id for conversation in of_guest(tx, fresh, agents, email)]
        except NotFound:
            if not ids:
                raise
        for id in sorted(ids):
            if locked := tx.lock(Conversation, id):
                erase(tx, locked, by=access.email)

    await store.write(erase_all)
    await _clear_the_files(store)


def _played(tx: Tx, access: Access, agents: Sequence[str], sub: str | None, emails: list[str]) -> list[str]:
    """The playground's chats that opened this person's records, which go with their own."""
    access.require(Permission.ERASE)
    return playground.playing(tx, [*filter(access.sees, agents)], sub, emails)


def of_guest(tx: Tx, access: Access, agents: Sequence[str], email: str) -> list[Conversation]:
    access.require(Permission.ERASE)
    seen = col(Conversation.agent).in_([*filter(access.sees, agents)])
    theirs = select(Conversation).where(seen, addresses.was_proved(email))
    if not (found := tx.all(theirs.order_by(col(Conversation.id)))):
        raise NotFound("No such visitor.")
    return found


async def _clear_the_files(store: Store) -> None:
    await store.write(search_index.drop_erased_words_if_quick)
    await scrubbing.scrub(store)


def reach(tx: Tx, access: Access, agent: str, sub: str) -> Reach:
    secrets = {name: settings.identity_secret for name, settings in access.config.agents.items()}
    stored = select(Visitor.agent).where(access.scope(col(Visitor.agent))).distinct()
    known = sorted(name for name in tx.execute(stored).scalars() if tx.get(Visitor, visitor_id_of(name, sub)))
    secret = secrets.get(agent)
    same = [name for name in known if name == agent or (secret and secrets.get(name) == secret)]
    return Reach(same, [name for name in known if name not in same])


def visitor_for(tx: Tx, access: Access, agent: str, sub: str) -> Visitor:
    access.require(Permission.ERASE)
    if not (access.sees(agent) and (visitor := tx.get(Visitor, visitor_id_of(agent, sub)))):
        raise NotFound("No such visitor.")
    return visitor


def erase(tx: Tx, conversation: Conversation, *, by: str = audit.SYSTEM) -> None:
    """The conversation must be locked. Every row with personal text is part of it, and goes with it."""
    its = select(Approval).where(col(Approval.conversation_id) == conversation.id)
    for approval in tx.all(its.where(col(Approval.state).in_(UNFINISHED))):
        _end(tx, approval, by)
    if conversation.channel is not Channel.TEMPORARY:
        audit.record_about(tx, by, "conversation_erased", conversation)
        search_index.note_erasure(tx)
    tx.insert(Erased, id=conversation.id)
    stored_files.erase(tx, conversation.id)
    tx.delete(Conversation, col(Conversation.id) == conversation.id)
    events.publish_erasure(tx, conversation.id)
    tx.signal(SignalKind.ERASURE, conversation.agent)
    scrubbing.ask(tx)
    # Locked first, so that a conversation which they are starting right now is seen.
    if conversation.visitor_id and (visitor := tx.lock(Visitor, conversation.visitor_id)):
        has_more = sa.exists().where(col(Conversation.visitor_id) == visitor.id)
        tx.delete(Visitor, col(Visitor.id) == visitor.id, ~has_more)


def _end(tx: Tx, approval: Approval, by: str) -> None:
    if approval.state in UNDER_WAY:
        raise Conflict(
            "A request is being carried out or is paused. Erase once it has ended.", code="under_way"
        )
    if transitions.is_overdue(tx, approval):
        transitions.move(tx, approval, State.EXPIRED)
    else:
        transitions.move(tx, approval, State.WITHDRAWN, by=by)

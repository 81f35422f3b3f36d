"""What members do with a conversation: reply, hand it back, close it, or lose it with their rights."""

from types import EllipsisType
from typing import TypedDict, Unpack

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import filing
from visto.chat import hand_over, log, turns
from visto.config import Config
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Conversation, Member, Message, ReadMark
from visto.errors import Problem
from visto.helpdesk import lists
from visto.i18n import words
from visto.protocol import Role, State, Status
from visto.team import Access, Permission, access_of, managing


def reply(tx: Tx, access: Access, id: str, text: str, client_id: str | None = None) -> tuple[Message, bool]:
    """Take the conversation over. Also says whether the message is new, or a repeat of its `client_id`."""
    conversation, member = lists.lock_for(tx, access, Permission.REPLY, id), access.member
    text, client_id = checked(access, text), f"{member.id}:{client_id}" if client_id else None
    if client_id and (earlier := log.sent_as(tx, id, client_id)):
        return earlier, False
    if conversation.taken_by != member.id:
        _change(tx, access, conversation, "conversation_taken_over", taken_by=member.id, status=Status.OPEN)
    elif conversation.needs_person_since:
        tx.update(Conversation, id, needs_person_since=None)
        tx.signal(SignalKind.CONVERSATION, id)
    # Only a name: a member's address is what they sign in with, and not the visitor's to know.
    extras = {"author": member.name} if member.name else None
    message = log.post(tx, id, Role.STAFF, text, extras=extras, member_id=member.id, client_id=client_id)
    tx.update(Conversation, id, had_person=True)
    turns.silence(tx, conversation)
    _mark(tx, access, id, message.seq)
    return message, True


def hand_back(tx: Tx, access: Access, id: str) -> None:
    """The agent answers from the visitor's next message on. A waiting request keeps the conversation open."""
    conversation = lists.lock_for(tx, access, Permission.REPLY, id)
    needs_team = any(one.state in (State.PENDING, State.PAUSED) for one in filing.unfinished(tx, id))
    status = Status.OPEN if needs_team else Status.AGENT
    is_with_team = conversation.taken_by or conversation.needs_person_since
    if is_with_team or conversation.status not in (status, Status.CLOSED):
        _change(tx, access, conversation, "conversation_handed_back", taken_by=None, status=status)
    if conversation.taken_by:
        say_agent_is_back(tx, access.config, conversation)


def say_agent_is_back(tx: Tx, config: Config, conversation: Conversation) -> None:
    if agent := config.agents.get(conversation.agent):
        theirs = words(conversation.language)
        sentence = theirs.gettext("{name} is answering you again.", name=theirs.pick(agent.name))
        log.post(tx, conversation.id, Role.SYSTEM, sentence)


def close(tx: Tx, access: Access, id: str) -> None:
    """Also ends a takeover: a visitor who returns months later must not write into silence."""
    conversation = lists.lock_for(tx, access, Permission.REPLY, id)
    if conversation.status is not Status.CLOSED:
        _change(tx, access, conversation, "conversation_closed", taken_by=None, status=Status.CLOSED)


def reopen(tx: Tx, access: Access, id: str) -> None:
    conversation = lists.lock_for(tx, access, Permission.REPLY, id)
    if conversation.status is not Status.OPEN:
        _change(tx, access, conversation, "conversation_reopened", status=Status.OPEN)


def mark_read(tx: Tx, access: Access, id: str, seq: int | None = None) -> None:
    conversation = lists.lock_for(tx, access, Permission.READ, id)
    _mark(tx, access, id, conversation.seq if seq is None else min(seq, conversation.seq))


def checked(access: Access, text: str) -> str:
    """A reply or a note, as it is stored."""
    text, limit = text.replace("\r\n", "\n").strip(), access.config.limits.message_chars
    if not text:
        raise Problem("text: it is empty.")
    if len(text) > limit:
        raise Problem(f"text: use at most {limit} characters.", code="too_long")
    return text


class _Handling(TypedDict, total=False):
    taken_by: str | None
    status: Status


def _change(
    tx: Tx, access: Access, conversation: Conversation, event: str, **changes: Unpack[_Handling]
) -> None:
    """Each of these steps is the team's answer to a hand-over."""
    tx.update(Conversation, conversation.id, needs_person_since=None, **changes)
    audit.record_about(tx, access.email, event, conversation)
    tx.signal(SignalKind.CONVERSATION, conversation.id)


def _mark(tx: Tx, access: Access, id: str, seq: int) -> None:
    if not (mark := tx.get(ReadMark, key := (id, access.member.id))):
        tx.insert(ReadMark, conversation_id=id, member_id=access.member.id, seq=seq)
    elif mark.seq < seq:
        tx.update(ReadMark, key, seq=seq)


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
        say_agent_is_back(tx, config, conversation)
        hand_over.call_team(tx, id)

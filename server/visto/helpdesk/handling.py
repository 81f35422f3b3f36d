"""What a member does with a conversation: reply, hand it back, close it, reopen it, and read it."""

from visto.approvals import filing
from visto.config import Config
from visto.conversations import log, turns
from visto.errors import Problem
from visto.helpdesk import lists
from visto.i18n import words
from visto.protocol import Json, Role, State, Status
from visto.store import Topic, Tx, audit
from visto.store.tables import Conversation, Message, ReadMark
from visto.team import Access, Permission


def reply(tx: Tx, access: Access, id: str, text: str, client_id: str | None = None) -> tuple[Message, bool]:
    """Take the conversation over. Also says whether the message is new, or a repeat of its `client_id`."""
    conversation, member = lists.lock_for(tx, access, Permission.REPLY, id), access.member
    text, client_id = checked(access, text), f"{member.id}:{client_id}" if client_id else None
    if client_id and (earlier := log.sent_as(tx, id, client_id)):
        return earlier, False
    if conversation.taken_by != member.id:
        _change(tx, access, conversation, "conversation_taken_over", taken_by=member.id, status=Status.OPEN)
    # Only a name: a member's address is what they sign in with, and not the visitor's to know.
    extras = {"author": member.name} if member.name else None
    message = log.post(tx, id, Role.STAFF, text, extras=extras, member_id=member.id, client_id=client_id)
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


def _change(tx: Tx, access: Access, conversation: Conversation, event: str, **changes: Json) -> None:
    """Each of these steps is the team's answer to a hand-over."""
    tx.update(Conversation, conversation.id, needs_person_since=None, **changes)
    audit.record_about(tx, access.email, event, conversation)
    tx.signal(Topic.CONVERSATION, conversation.id)


def _mark(tx: Tx, access: Access, id: str, seq: int) -> None:
    if not (mark := tx.get(ReadMark, key := (id, access.member.id))):
        tx.insert(ReadMark, conversation_id=id, member_id=access.member.id, seq=seq)
    elif mark.seq < seq:
        tx.update(ReadMark, key, seq=seq)

"""What happens when a visitor's message comes in."""

from dataclasses import dataclass
from datetime import timedelta

from visto.chat import credentials, log, sessions
from visto.chat.sessions import Session
from visto.config.root import Limits
from visto.db import SignalKind, Tx, rates
from visto.db.tables import Conversation, Message
from visto.errors import RateLimited
from visto.i18n import words
from visto.protocol import Json, Role, Status


@dataclass(frozen=True)
class Stored:
    message: Message
    is_repeat: bool = False


def enter(tx: Tx, session: Session, limits: Limits) -> Conversation:
    """Lock the session's conversation, storing it first if it is new."""
    if conversation := tx.lock(Conversation, session.conversation):
        return sessions.check(session, conversation)
    if not rates.allow(
        tx, "conversations", session.address, limit=limits.conversations_per_hour, per=timedelta(hours=1)
    ):
        raise RateLimited(
            words(session.language).gettext("Too many chats were started from here. Please try again later.")
        )
    return sessions.start(tx, session)


def count(tx: Tx, session: Session, limits: Limits, *key: str) -> None:
    """Count a message against its conversation's rate, or against another `key`."""
    key = key or ("messages", session.conversation)
    if not rates.allow(tx, *key, limit=limits.messages_per_minute, per=timedelta(minutes=1)):
        raise too_quick(session.language)


def too_quick(language: str) -> RateLimited:
    return RateLimited(words(language).gettext("You are writing very quickly. Please wait a minute."))


def receive(
    tx: Tx,
    conversation: Conversation,
    client_id: str,
    text: str,
    *,
    language: str | None = None,
    submission: dict[str, Json] | None = None,
    for_agent: bool = True,
    extras: dict[str, Json] | None = None,
) -> Message:
    """Store a message in a locked conversation, and queue it for the agent unless a member has taken over."""
    awaits = for_agent and not conversation.taken_by
    if language and language != conversation.language:
        tx.update(Conversation, conversation.id, language=language)
    if conversation.status is Status.CLOSED:
        tx.update(Conversation, conversation.id, status=Status.AGENT)
    if awaits and not conversation.turn_due_at:
        tx.update(Conversation, conversation.id, turn_due_at=tx.now)
        tx.make_due(SignalKind.TURN, conversation.id)
    credentials.drop_if_secret(tx, conversation.id, submission)
    return log.post(
        tx,
        conversation.id,
        Role.VISITOR,
        text,
        client_id=client_id,
        awaits=awaits,
        submission=submission,
        extras=extras,
    )

"""What happens when a visitor's message comes in."""

from datetime import timedelta

from visto.config.root import Limits
from visto.conversations import log, seats
from visto.conversations.seats import Seat
from visto.errors import RateLimited
from visto.i18n import words
from visto.protocol import Json, Role, Status
from visto.store import Topic, Tx, rates
from visto.store.tables import Conversation, Message


def admit(tx: Tx, seat: Seat, client_id: str, address: str, limits: Limits) -> Message | None:
    """Count a message against the limits, and store its conversation if new. Gives a repeat's original."""
    if conversation := tx.lock(Conversation, seat.conversation):
        seats.check(seat, conversation)
    elif rates.allow(
        tx, "conversations", address, limit=limits.conversations_per_hour, per=timedelta(hours=1)
    ):
        seats.start(tx, seat)
    else:
        raise RateLimited(
            words(seat.language).gettext("Too many chats were started from here. Please try again later.")
        )
    if repeated := log.sent_as(tx, seat.conversation, client_id):
        return repeated
    if not rates.allow(
        tx, "messages", seat.conversation, limit=limits.messages_per_minute, per=timedelta(minutes=1)
    ):
        raise RateLimited(words(seat.language).gettext("You are writing very quickly. Please wait a minute."))
    return None


def receive(
    tx: Tx,
    conversation_id: str,
    client_id: str,
    text: str,
    *,
    language: str | None = None,
    submission: dict[str, Json] | None = None,
    for_agent: bool = True,
) -> Message:
    """Store a visitor's message, and queue it for the agent unless a member has taken over."""
    conversation = log.lock(tx, conversation_id)
    awaits = for_agent and not conversation.taken_by
    changes: dict[str, Json] = {}
    if language and language != conversation.language:
        changes["language"] = language
    if conversation.status is Status.CLOSED:
        changes["status"] = Status.OPEN if conversation.taken_by else Status.AGENT
    if awaits and not conversation.turn_due_at:
        changes["turn_due_at"] = tx.now
        tx.signal(Topic.TURN, conversation_id)
    if changes:
        tx.update(Conversation, conversation_id, **changes)
    return log.post(
        tx, conversation_id, Role.VISITOR, text, client_id=client_id, awaits=awaits, submission=submission
    )

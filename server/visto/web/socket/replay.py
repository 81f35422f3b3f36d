"""Where a client stands in its conversation's events, and the frames that bring it up to date."""

from dataclasses import dataclass

from visto.approvals import filing, versions, visitor_messages
from visto.chat import events, log, sessions
from visto.chat.events import Event, Request, Update
from visto.chat.sessions import Session, SessionEnded
from visto.db import SignalKind, Tx
from visto.db.tables import Approval, Conversation, Message
from visto.i18n import words
from visto.protocol import Json, Kind, Payload, Role, State

BATCH = 200

Frames = list[dict[str, Json]]


@dataclass
class Replay:
    session: Session
    seq: int
    """The last message that was handed out."""
    event: int | None = None
    """The last event that was handed out. None until the client has all earlier messages."""
    answered: int = 0
    has_more: bool = False
    mailable: int = 0
    """The last outcome or member's reply that was handed out."""
    delivered: int = 0
    """The last message that some client is known to have."""
    _card: tuple[tuple[str, Payload, str], dict[str, Json]] | None = None
    """The last one, since a request's changes follow each other and mostly differ only in their state."""

    def follow(self, update: Update) -> Frames | None:
        """The frames for what a commit handed over, or None if an event is missing before it."""
        conversation, is_event = update.conversation, update.event is not None
        if self.event is None or conversation.events > self.event + is_event:
            return None
        if conversation.events < self.event + is_event:  # A read has brought it already.
            self.answered = max(self.answered, conversation.answered)
            return []
        self._take_status(conversation)
        self.event = conversation.events
        return [self._frame(update.event)] if update.event else []

    def read(self, tx: Tx) -> Frames:
        """The next frames, from the database."""
        if not (conversation := tx.get(Conversation, self.session.conversation)):
            if self.seq:
                raise SessionEnded("This conversation was erased.")
            self.event = 0
            return []
        self._take_status(conversation)
        if self.event is None:
            return self._history(tx, conversation)
        numbers = range(self.event + 1, min(conversation.events, self.event + BATCH) + 1)
        if not numbers:
            self.has_more = False
            return []
        changes = events.changes(tx, conversation.id, numbers[0], numbers[-1])
        messages = iter(log.after(tx, conversation.id, self.seq, len(numbers) - len(changes)))
        self.event, self.has_more = numbers[-1], numbers[-1] < conversation.events
        return [
            self._frame(_request(tx, one.approval_id, one.state, one.version) if one else next(messages))
            for one in map(changes.get, numbers)
        ]

    def _history(self, tx: Tx, conversation: Conversation) -> Frames:
        """A new socket gets the messages that it lacks, and then each unfinished request as it stands."""
        lacks = conversation.seq > self.seq
        frames = [*map(self._frame, log.after(tx, conversation.id, self.seq, BATCH) if lacks else ())]
        self.has_more = self.seq < conversation.seq
        if self.has_more:
            return frames
        self.event, waiting = conversation.events, filing.unfinished(tx, conversation.id)
        return frames + [self._frame(_request(tx, one.id, one.state, one.version)) for one in waiting]

    def _take_status(self, conversation: Conversation) -> None:
        self.session.language = sessions.check(self.session, conversation).language
        self.answered = max(self.answered, conversation.answered)
        self.delivered = max(self.delivered, conversation.delivered)

    def _frame(self, event: Event) -> dict[str, Json]:
        if isinstance(event, Message):
            self.seq = event.seq
            if event.kind is Kind.OUTCOME or event.role is Role.STAFF:
                self.mailable = event.seq
            return log.frame(event)
        about = (event.approval.id, event.payload, self.session.language)
        if not self._card or self._card[0] != about:
            theirs = words(self.session.language)
            self._card = about, visitor_messages.card(event.approval, event.state, event.payload, theirs)
        return {"type": "approval", **self._card[1], "state": event.state}


def mark_delivered(tx: Tx, conversation_id: str, seq: int) -> None:
    if (conversation := tx.lock(Conversation, conversation_id)) and conversation.delivered < seq:
        tx.update(Conversation, conversation_id, delivered=seq)
        if conversation.taken_by:  # Their page shows that the reply was seen.
            tx.signal(SignalKind.CONVERSATION, conversation_id)


def _request(tx: Tx, id: str, state: State, version: int) -> Request:
    approval = tx.one(Approval, id)
    return Request(approval, state, versions.visitors_payload(tx, approval, state, version))

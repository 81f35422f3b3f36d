"""What a client has not seen of its conversation yet. Everything here is read from what is committed."""

from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import col

from visto.approvals import filing, telling, versions
from visto.conversations import log, seats
from visto.conversations.seats import Seat, Unseated
from visto.i18n import words
from visto.protocol import Json, Kind, Role, State
from visto.store import Prepared, Tx
from visto.store.tables import Approval, AuditEntry, Conversation, Message
from visto.store.transaction import table_of

BATCH = 200

_STANDING = Prepared(
    sa.select(
        *table_of(Conversation).c["visitor_id", "language", "seq", "answered", "delivered", "last_step"]
    ).where(col(Conversation.id) == sa.bindparam("conversation"))
)
# One conversation's entries are written under its lock, so their ids are in commit order on any database.
_STEPS = Prepared(
    sa.select(*table_of(AuditEntry).c["approval_id", "state", "version"])
    .where(col(AuditEntry.conversation_id) == sa.bindparam("conversation"))
    .where(col(AuditEntry.state).is_not(None), col(AuditEntry.id) > sa.bindparam("after"))
    .order_by(col(AuditEntry.id))
)


@dataclass
class Feed:
    seat: Seat
    seq: int
    """The last message that was handed out."""
    answered: int = 0
    has_more: bool = False
    outcome: int = 0
    """The last outcome among the frames that were just handed out."""
    delivered: int = 0
    """The last message that some client is known to have."""
    _step: int | None = None
    _shown: dict[str, tuple[State, int]] = field(default_factory=dict)
    _card: dict[str, Json] = field(default_factory=dict)
    """The last one, since a request's steps follow each other and differ only in their state."""
    _card_of: tuple[str, int, str] | None = None

    def read(self, tx: Tx) -> list[dict[str, Json]]:
        """The next frames; each is given once."""
        self.seat.check_expiry(tx.now)
        if not (conversation := tx.first(_STANDING, conversation=self.seat.conversation)):
            if self.seq:
                raise Unseated("This conversation was erased.")
            self._step = 0
            return []
        self.seat.language = seats.check(self.seat, conversation).language
        messages = (
            log.after(tx, self.seat.conversation, self.seq, BATCH) if conversation.seq > self.seq else []
        )
        self.seq = messages[-1].seq if messages else self.seq
        self.answered, self.has_more = conversation.answered, self.seq < conversation.seq
        self.outcome = max((message.seq for message in messages if message.kind is Kind.OUTCOME), default=0)
        self.delivered = conversation.delivered
        frames = [log.frame(message) for message in messages]
        if self.has_more:
            return frames
        seen, self._step = self._step, conversation.last_step
        if seen is None:
            return frames + self._unfinished(tx)
        changes = self._changes(tx, seen) if seen < conversation.last_step else []
        at = _first_of_the_system(messages)  # A change comes before the sentence that reports it.
        return frames[:at] + changes + frames[at:]

    def _unfinished(self, tx: Tx) -> list[dict[str, Json]]:
        waiting = filing.unfinished(tx, self.seat.conversation)
        return [self._frame(tx, approval.id, approval.state, approval.version) for approval in waiting]

    def _changes(self, tx: Tx, after: int) -> list[dict[str, Json]]:
        frames = []
        for step in tx.all(_STEPS, conversation=self.seat.conversation, after=after):
            if self._shown.get(step.approval_id) != (step.state, step.version):
                frames.append(self._frame(tx, step.approval_id, step.state, step.version))
        return frames

    def _frame(self, tx: Tx, id: str, state: State, version: int) -> dict[str, Json]:
        self._shown = self._shown | {id: (state, version)}
        # Of a later version, the state decides what the visitor is shown.
        if version > 1 or self._card_of != (id, version, self.seat.language):
            approval = tx.one(Approval, id)
            payload = versions.visitors_payload(tx, approval, state, version)
            self._card = telling.card(approval, state, payload, words(self.seat.language))
            self._card_of = (id, version, self.seat.language)
        return {"type": "approval", **self._card, "state": state}


def mark_delivered(tx: Tx, conversation_id: str, seq: int) -> None:
    if (conversation := tx.lock(Conversation, conversation_id)) and conversation.delivered < seq:
        tx.update(Conversation, conversation_id, delivered=seq)


def _first_of_the_system(messages: list[Message]) -> int:
    return next((n for n, message in enumerate(messages) if message.role is Role.SYSTEM), len(messages))

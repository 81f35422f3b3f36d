"""What a client has not seen of its conversation yet. Everything here is read from what is committed."""

from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlmodel import col

from visto.approvals import filing, versions, visitor_messages
from visto.chat import log, sessions
from visto.chat.sessions import Session, SessionEnded
from visto.db import Prepared, Tx
from visto.db.tables import Approval, AuditEntry, Conversation, Message
from visto.db.transaction import table_of
from visto.i18n import words
from visto.protocol import Json, Kind, Role, State

BATCH = 200

_STATUS = Prepared(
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
class Replay:
    session: Session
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
        self.session.check_expiry(tx.now)
        if not (conversation := tx.first(_STATUS, conversation=self.session.conversation)):
            if self.seq:
                raise SessionEnded("This conversation was erased.")
            self._step = 0
            return []
        self.session.language = sessions.check(self.session, conversation).language
        messages = (
            log.after(tx, self.session.conversation, self.seq, BATCH) if conversation.seq > self.seq else []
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
        waiting = filing.unfinished(tx, self.session.conversation)
        return [self._frame(tx, approval.id, approval.state, approval.version) for approval in waiting]

    def _changes(self, tx: Tx, after: int) -> list[dict[str, Json]]:
        frames = []
        for step in tx.all(_STEPS, conversation=self.session.conversation, after=after):
            if self._shown.get(step.approval_id) != (step.state, step.version):
                frames.append(self._frame(tx, step.approval_id, step.state, step.version))
        return frames

    def _frame(self, tx: Tx, id: str, state: State, version: int) -> dict[str, Json]:
        self._shown = self._shown | {id: (state, version)}
        # Of a later version, the state decides what the visitor is shown.
        if version > 1 or self._card_of != (id, version, self.session.language):
            approval = tx.one(Approval, id)
            payload = versions.visitors_payload(tx, approval, state, version)
            self._card = visitor_messages.card(approval, state, payload, words(self.session.language))
            self._card_of = (id, version, self.session.language)
        return {"type": "approval", **self._card, "state": state}


def mark_delivered(tx: Tx, conversation_id: str, seq: int) -> None:
    if (conversation := tx.lock(Conversation, conversation_id)) and conversation.delivered < seq:
        tx.update(Conversation, conversation_id, delivered=seq)


def _first_of_the_system(messages: list[Message]) -> int:
    return next((n for n, message in enumerate(messages) if message.role is Role.SYSTEM), len(messages))

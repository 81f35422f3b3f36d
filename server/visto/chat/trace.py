"""Collects what happens in a playground conversation, and stores it for the trace.

Code at any depth calls `note`. Outside the playground that does nothing, and touches no database.
"""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import col, select

from visto.db import SignalKind, Store, Tx
from visto.db.tables import Conversation, Message, ToolCall
from visto.masking import credentials_in, mask
from visto.protocol import Channel, Json, Role, storable


class Move(StrEnum):
    TOOL = "tool"
    ANSWER = "answer"
    FORM = "form"
    READ = "read"
    REFUSED = "refused"
    UNSURE = "unsure"

    MATCH = "match"
    KNOWLEDGE = "knowledge"
    SUBMITTED = "submitted"
    LOOK_UP = "look_up"
    RULE = "rule"
    REFUSAL = "refusal"
    PROCEDURE = "procedure"
    DECISION = "decision"
    CHECK = "check"
    WRITE = "write"


CHOICES = (Move.TOOL, Move.ANSWER, Move.FORM, Move.READ, Move.REFUSED, Move.UNSURE)
"""What the agent itself chose to do. The other kinds tell how that went."""


@dataclass
class Recorder:
    clock: Callable[[], datetime]
    conversation: str | None = None
    """None unless it is the playground's."""
    question: int | None = None
    """The number of the message that the notes belong to. None is the visitor's last."""
    language: str = "en"
    shows_records: bool = False
    """Only those who may open any customer's record are shown the values that a rule tested."""
    notes: list[tuple[datetime, str, Json, str]] = field(default_factory=list)


_recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


@asynccontextmanager
async def recording(
    store: Store, conversation: Conversation | None = None, question: int | None = None
) -> AsyncIterator[None]:
    """Where the conversation is only read later, call `follow` then."""
    token = _recorder.set(recorder := Recorder(store.clock, question=question))
    if conversation:
        follow(conversation)
    try:
        yield
    finally:
        _recorder.reset(token)
        if recorder.notes:
            await store.write(_store, recorder)


def follow(conversation: Conversation) -> None:
    if conversation.channel is Channel.PLAYGROUND:
        begin(conversation.id, conversation.language, shows_records=conversation.has_test_customer)


def begin(conversation_id: str, language: str, *, shows_records: bool) -> None:
    if recorder := _recorder.get():
        recorder.conversation, recorder.language = conversation_id, language
        recorder.shows_records = shows_records


def current() -> Recorder | None:
    """None outside the playground, so that a caller can skip the work of describing something."""
    recorder = _recorder.get()
    return recorder if recorder and recorder.conversation else None


def note(move: Move, subject: str = "", given: Json = None, result: Json = None) -> None:
    if not (recorder := current()):
        return
    said = storable(f"{move}:{subject}"), mask(given), json.dumps(mask(result, credentials_in(given)))
    # A rule is tested several times on the way to one result.
    if not (move is Move.RULE and any(earlier[1:] == said for earlier in recorder.notes)):
        recorder.notes.append((recorder.clock(), *said))


def store_so_far(tx: Tx) -> None:
    """For a turn that may go on for long."""
    if recorder := current():
        _store(tx, recorder)
        recorder.notes = []


def _store(tx: Tx, recorder: Recorder) -> None:
    if not (conversation := tx.lock(Conversation, recorder.conversation or "")):
        return
    last = select(sa.func.coalesce(sa.func.max(Message.seq), 0)).where(
        col(Message.conversation_id) == conversation.id, col(Message.role) == Role.VISITOR
    )
    question = recorder.question or tx.execute(last).scalar_one()
    for at, name, given, answer in recorder.notes:
        tx.insert(
            ToolCall,
            conversation_id=conversation.id,
            question=question,
            name=name,
            arguments=given,
            answer=answer,
            is_result=False,  # A model that takes the next turn must remember no more than in a real chat.
            at=at,
        )
    tx.signal(SignalKind.CONVERSATION, conversation.id)

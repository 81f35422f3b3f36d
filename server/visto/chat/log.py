"""The message log. Take the conversation's lock before anything else that a transaction writes."""

import sqlalchemy as sa
from sqlmodel import col, select

from visto.chat import events, markup
from visto.clock import timestamp
from visto.db import Prepared, SignalKind, Tx
from visto.db.tables import Conversation, Message
from visto.errors import NotFound
from visto.protocol import Channel, Json, Kind, Role, Status, storable

_OF_CONVERSATION = select(Message).where(col(Message.conversation_id) == sa.bindparam("conversation"))
_AFTER = Prepared(
    _OF_CONVERSATION.where(col(Message.seq) > sa.bindparam("after"))
    .order_by(col(Message.seq))
    .limit(sa.bindparam("limit"))
)
_BY_CLIENT_ID = Prepared(_OF_CONVERSATION.where(col(Message.client_id) == sa.bindparam("client_id")))


def lock(tx: Tx, conversation_id: str) -> Conversation:
    if not (conversation := tx.lock(Conversation, conversation_id)):
        raise NotFound("No such conversation.")
    return conversation


def post(
    tx: Tx,
    conversation_id: str,
    role: Role,
    text: str,
    *,
    kind: Kind = Kind.TEXT,
    markdown: str | None = None,
    html: str | None = None,
    extras: dict[str, Json] | None = None,
    language: str | None = None,
    client_id: str | None = None,
    awaits: bool = False,
    member_id: str | None = None,
    submission: dict[str, Json] | None = None,
    outside_id: str | None = None,
) -> Message:
    """Append a message. `markdown` is `text` with its values escaped, if it was made from a template."""
    conversation = lock(tx, conversation_id)
    text = storable(text)
    message = tx.insert(
        Message,
        conversation_id=conversation_id,
        seq=conversation.seq + 1,
        role=role,
        kind=kind,
        text=text,
        html=storable(html) if html else _html(role, text, markdown),
        language=language or conversation.language,
        at=tx.now,
        extras=extras or None,
        client_id=client_id,
        awaits=awaits,
        member_id=member_id,
        submission=submission,
        outside_id=outside_id,
    )
    tx.update(Conversation, conversation_id, seq=message.seq, updated_at=tx.now)
    events.add(tx, conversation_id, message)
    return message


def _html(role: Role, text: str, markdown: str | None) -> str:
    if role not in (Role.AGENT, Role.STAFF):
        return markup.from_plain(text)
    if markdown:
        return markup.from_template(storable(markdown))
    return markup.from_chat(text) if role is Role.STAFF else markup.from_markdown(text)


def after(tx: Tx, conversation_id: str, seq: int, limit: int) -> list[Message]:
    return tx.all(_AFTER, conversation=conversation_id, after=seq, limit=limit)


def before(tx: Tx, conversation_id: str, seq: int, limit: int) -> list[Message]:
    start = max(0, seq - 1 - limit)
    return after(tx, conversation_id, start, seq - 1 - start)


def sent_as(tx: Tx, conversation_id: str, client_id: str) -> Message | None:
    return tx.first(_BY_CLIENT_ID, conversation=conversation_id, client_id=client_id)


def open_for_team(tx: Tx, conversation_id: str) -> None:
    if lock(tx, conversation_id).channel is not Channel.MCP:  # Nobody is there to talk to.
        tx.update(Conversation, conversation_id, status=Status.OPEN)
    tx.signal(SignalKind.CONVERSATION, conversation_id)


def frame(message: Message) -> dict[str, Json]:
    """A message as the visitor's socket carries it."""
    return {
        "type": "message",
        "seq": message.seq,
        "role": message.role,
        "kind": message.kind,
        "text": message.text,
        "html": message.html,
        "language": message.language,
        "at": timestamp(message.at),
        **({"id": message.client_id} if message.role is Role.VISITOR else {}),
        **(message.extras or {}),
    }

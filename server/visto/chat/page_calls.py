"""Carries a browser action to one of its conversation's sockets, and the page's answer back."""

import json
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import col, select

from visto.chat import log
from visto.db import SignalKind, Tx
from visto.db.tables import Message, PageCall
from visto.errors import Problem
from visto.protocol import Channel, Json, Payload, Result, Role, storable

MAX_RESULT_BYTES = 16_000
ROUND_TRIP = timedelta(seconds=1)
"""How long past the time limit an answer may still be on its way."""
HEAD_START = timedelta(seconds=3)

_LAST_WRITTEN = select(sa.func.max(Message.seq)).where(
    col(Message.conversation_id) == sa.bindparam("conversation"), col(Message.role) == Role.VISITOR
)
_UNSENT = select(PageCall).where(
    col(PageCall.conversation_id) == sa.bindparam("conversation"),
    ~col(PageCall.is_sent),
    col(PageCall.expires_at) > sa.bindparam("now"),
)


def place(tx: Tx, id: str, conversation_id: str, action: str, payload: Payload, limit: timedelta) -> None:
    """Store a call for the page. Storing it again, as after a crash, does not run it again."""
    has_page = log.lock(tx, conversation_id).channel is not Channel.INTAKE
    tx.insert_if_new(
        PageCall,
        id=id,
        conversation_id=conversation_id,
        action=action,
        payload=payload,
        created_at=tx.now,
        expires_at=tx.now + limit if has_page else tx.now - ROUND_TRIP,
    )
    tx.signal(SignalKind.PAGE, conversation_id)


def unsent(tx: Tx, conversation_id: str) -> list[PageCall]:
    return tx.all(_UNSENT, conversation=conversation_id, now=tx.now)


def is_offered(tx: Tx, call: PageCall, last_sent: int) -> bool:
    """The tab in which the visitor last wrote has a head start, since that is the page they mean."""
    head_start = min(HEAD_START, (call.expires_at - call.created_at) / 2)
    latest = tx.execute(_LAST_WRITTEN, conversation=call.conversation_id).scalar()
    return latest == last_sent or tx.now >= call.created_at + head_start


def take(tx: Tx, call: PageCall) -> dict[str, Json] | None:
    """Give the call's frame to the first socket that asks."""
    left = (call.expires_at - tx.now) // timedelta(milliseconds=1)
    # The payload may hold credentials, and is not needed again.
    if left <= 0 or not tx.update_if(PageCall, call.id, {"is_sent": False}, is_sent=True, payload={}):
        return None
    return {"type": "run", "id": call.id, "action": call.action, "payload": call.payload, "timeout_ms": left}


def answer(tx: Tx, conversation_id: str, frame: Result) -> None:
    given = {"result": _plain(frame.result)} if frame.error is None else {"error": frame.error[:500]}
    call = tx.lock(PageCall, frame.id)
    if not call or call.conversation_id != conversation_id or not call.is_sent or outcome(tx, call.id):
        return  # Not an error: a slow connection also makes an answer late.
    tx.update(PageCall, call.id, answer=given)
    tx.signal(SignalKind.PAGE, conversation_id)


def outcome(tx: Tx, id: str) -> dict[str, Json] | None:
    """`result` or `error`; None while the page may still answer."""
    call = tx.get(PageCall, id)
    if call and (call.answer or tx.now < call.expires_at + ROUND_TRIP):
        return call.answer
    return {"error": "The page did not answer in time."}


def _plain(result: Json) -> Json:
    try:
        text = json.dumps(result, default=float, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except ValueError:
        raise Problem("result: it holds a number that is too large.", code="bad_frame") from None
    if len((text := storable(text)).encode()) > MAX_RESULT_BYTES:
        raise Problem("A result has at most 16 kB of JSON.", code="too_long")
    return json.loads(text)

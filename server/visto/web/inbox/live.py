"""Tells an open page that something its member may see has changed. The page then reads again.

A frame is {"changed": ["topic", "topic:key", …]}, and null in place of the list means anything.
Only the page that names a `conversation` in the socket's address hears that its visitor is typing.
"""

import asyncio
from contextlib import suppress

from sqlalchemy.exc import DBAPIError
from sqlmodel import col, select
from starlette.websockets import WebSocket, WebSocketDisconnect

from visto.config.agents import origin_of
from visto.db import SignalKind, Tx
from visto.db.signals import ANY, Signal
from visto.db.tables import Approval, Conversation
from visto.team import Access, Permission
from visto.web.inbox import browser
from visto.web.services import services_of

HEARTBEAT_SECONDS = 4
SIGNED_OUT = 4401

_GATHER_SECONDS = 0.2
_MOST_SIGNALS = 5000
_TYPING = (SignalKind.VISITOR_TYPING, SignalKind.MEMBER_TYPING)


async def serve(socket: WebSocket) -> None:
    if not _is_from_the_inbox(socket):
        await socket.close()
        return
    await socket.accept()
    telling = asyncio.create_task(_tell(socket))
    listening = asyncio.create_task(socket.receive())  # A page says nothing, so anything ends the socket.
    try:
        await asyncio.wait([telling, listening], return_when=asyncio.FIRST_COMPLETED)
    finally:
        listening.cancel()
        telling.cancel()
        # Without a database the socket just ends, and the page reconnects until it is back.
        with suppress(asyncio.CancelledError, WebSocketDisconnect, DBAPIError):
            await telling


def _is_from_the_inbox(socket: WebSocket) -> bool:
    origin = socket.headers.get("origin", "")
    public = services_of(socket).config.server.public_url
    return origin.partition("://")[2] == socket.headers.get("host") or bool(
        public and origin == origin_of(public)
    )


async def _tell(socket: WebSocket) -> None:
    store, woken = services_of(socket).store, asyncio.Event()
    heard: set[Signal | None] = set()
    typing = SignalKind.VISITOR_TYPING, socket.query_params.get("conversation")

    def hear(signals: frozenset[Signal] | None) -> None:
        news = {one for one in signals or () if one[0] not in _TYPING or one == typing}
        if news or signals is None:
            heard.update(news or [None])
            woken.set()

    with store.signals.overhear(hear):
        loop, told_at = asyncio.get_running_loop(), float("-inf")
        # The session is read again each time: another process may have ended it without a signal.
        while access := await browser.member_of(socket):
            signals = {signal for signal in heard if signal}
            # Any page may show something of an erased conversation, and its rows no longer say whose it was.
            is_erasure = any(topic is SignalKind.ERASURE and access.sees(agent) for topic, agent in signals)
            is_reload = (SignalKind.CONFIG, ANY) in signals
            is_all = None in heard or is_erasure or is_reload or len(signals) > _MOST_SIGNALS
            heard.clear()
            woken.clear()
            changed = await store.read(_visible, access, signals) if signals and not is_all else []
            if changed or is_all or loop.time() >= told_at + HEARTBEAT_SECONDS:
                await socket.send_json({"changed": None if is_all else changed})
                told_at = loop.time()
            await asyncio.sleep(_GATHER_SECONDS if signals else 0)
            with suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), told_at + HEARTBEAT_SECONDS - loop.time())
    await socket.close(SIGNED_OUT)


def _visible(tx: Tx, access: Access, signals: set[Signal]) -> list[str]:
    """Each change as its topic, and as "topic:key"."""
    changed: set[str] = set()
    for topic in {topic for topic, _ in signals}:
        keys = [key for other, key in signals if other is topic]
        for key in _visible_keys(tx, access, topic, keys):
            changed |= {topic, f"{topic}:{key}"}
    return sorted(changed)


def _visible_keys(tx: Tx, access: Access, topic: SignalKind, keys: list[str]) -> list[str]:
    sees_all = access.member.agents is None
    match topic:
        case SignalKind.APPROVAL if access.may(Permission.DECIDE):
            approvals = select(Approval.id).where(
                col(Approval.id).in_(keys), col(Approval.confirmed), access.request_scope
            )
            return [*tx.execute(approvals).scalars()]
        case SignalKind.HAND_OVER if access.may(Permission.REPLY):
            return _visible_keys(tx, access, SignalKind.CONVERSATION, keys)
        case SignalKind.CONVERSATION | SignalKind.VISITOR_TYPING if access.may(Permission.READ):
            found = tx.all(select(Conversation).where(col(Conversation.id).in_(keys)))
            return [row.id for row in found if access.sees_conversation(row)]
        case SignalKind.DELIVERY if access.may(Permission.DECIDE):
            return [key for key in keys if key != ANY and access.sees(key)]
        case SignalKind.MEMBER:
            manages = sees_all and access.may(Permission.MANAGE_MEMBERS)
            return [key for key in keys if manages or key == access.member.id]
        case SignalKind.KNOWLEDGE if access.may(Permission.EDIT_KNOWLEDGE):
            return [key for key in keys if access.sees(key)]
        case SignalKind.SITE if access.may(Permission.EDIT_KNOWLEDGE):
            theirs = {entry for agent in access.agents for entry in access.config.agents[agent].knowledge}
            return [key for key in keys if key in theirs]
        case SignalKind.ACTIONS if access.may(Permission.DECIDE):
            return [key for key in keys if key == ANY or access.sees(key)]
    return []

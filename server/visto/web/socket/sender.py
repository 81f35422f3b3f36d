"""Sends a client its conversation as it happens."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from copy import copy

from sqlalchemy.exc import DBAPIError

from visto.chat import page_calls, sessions
from visto.chat.events import Update
from visto.chat.sessions import Session
from visto.db import SignalKind, Store, Tx
from visto.db.tables import Conversation, PageCall
from visto.protocol import Json
from visto.web.socket.replay import BATCH, Frames, Replay, mark_delivered

_LOOK_AGAIN = 0.25

Send = Callable[[dict[str, Json]], Awaitable[None]]

log = logging.getLogger("visto")


async def run_frames(
    store: Store, session: Session, last_sent: int, look_again: Callable[[], None]
) -> list[dict[str, Json]]:
    """`last_sent` is the number of the last message that came in on this socket."""
    ours, is_more_coming = await store.read(_sort, session, last_sent)
    if is_more_coming:
        asyncio.get_running_loop().call_later(_LOOK_AGAIN, look_again)
    frames = [await store.write(_take, session, call) for call in ours]
    return [frame for frame in frames if frame]


def _sort(tx: Tx, session: Session, last_sent: int) -> tuple[list[PageCall], bool]:
    calls = page_calls.unsent(tx, session.conversation)
    ours = [call for call in calls if page_calls.is_offered(tx, call, last_sent)]
    return ours, len(ours) < len(calls)


def _take(tx: Tx, session: Session, call: PageCall) -> dict[str, Json] | None:
    conversation = tx.lock(Conversation, session.conversation)
    return page_calls.take(tx, call) if conversation and sessions.check(session, conversation) else None


class Sender:
    _is_member_typing = False
    """A default of the class, so that an idle socket does not pay for it."""

    def __init__(
        self,
        store: Store,
        replay: Replay,
        send: Send,
        check: Callable[[], object],
        *,
        has_history: bool,
        acknowledges: bool,
    ) -> None:
        """`check` raises once the client may be sent nothing more."""
        self._store, self.replay, self._send, self._check = store, replay, send, check
        self._wake = asyncio.Event()
        self._updates: list[Update] = []
        self._is_stale = True
        """Whether it has to read the database."""
        self._preview = (0, "")
        self._idle_after: int | None = None
        self._received = self._handled = 0
        self._last_sent = 0
        self._is_page_called = has_history
        self._acknowledges = acknowledges

    def hear(self, update: object) -> None:
        """Queue an update. Once the queue is full, a slow client catches up from the database instead."""
        if update is SignalKind.MEMBER_TYPING:
            self._is_member_typing = True
        elif isinstance(update, Update) and len(self._updates) < BATCH:
            self._updates.append(update)
        else:
            self._is_stale = True
        self._wake.set()

    def wake(self) -> None:
        self._wake.set()

    def page_called(self) -> None:
        self._is_page_called = True
        self._wake.set()

    def preview(self, question: int, text: str) -> None:
        self._preview = (question, self._preview[1] + text if self._preview[0] == question else text)
        self._wake.set()

    def received(self) -> None:
        self._received += 1

    def handled(self, question: int = 0) -> None:
        """Send `idle` once the agent has answered the message of this number."""
        self._handled += 1
        self._last_sent = max(self._last_sent, question)
        self._idle_after = max(self._idle_after or 0, question)
        self._wake.set()

    async def arrived(self, seq: int) -> None:
        """The client has every message up to this one, so an outcome or a reply among them needs no mail."""
        if (seq := min(seq, self.replay.seq)) > self.replay.delivered:
            self.replay.delivered = seq
            await self._store.write(mark_delivered, self.replay.session.conversation, seq)

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            await self._send_preview()
            await self._catch_up_or_retry()
            await self._send_preview()
            if self._is_member_typing:
                self._is_member_typing = False
                await self._send_all([{"type": "typing"}])

    async def catch_up(self) -> None:
        handled = self._handled
        await self._send_all(self._handed_over())
        while self._is_stale or self.replay.has_more:
            self._is_stale = False
            ahead = copy(self.replay)  # A read that fails halfway must not count as handed out.
            frames, self.replay = await self._store.read(ahead.read), ahead
            await self._send_all(frames)
        if self._is_page_called:
            self._is_page_called = False
            for frame in await run_frames(
                self._store, self.replay.session, self._last_sent, self.page_called
            ):
                await self._send(frame)
        # Send `idle` only if no frame came in meanwhile, since its events may still be unsent.
        is_answered = self._idle_after is not None and self._idle_after <= self.replay.answered
        if is_answered and handled == self._received:
            self._idle_after = None
            await self._send({"type": "idle"})

    def _handed_over(self) -> Frames:
        updates, self._updates, frames = self._updates, [], Frames()
        for update in updates:
            if (next_frames := self.replay.follow(update)) is None:
                self._is_stale = True
                break
            frames += next_frames
        return frames

    async def _send_all(self, frames: Frames) -> None:
        self._check()
        self.replay.session.check_expiry(self._store.clock())
        for frame in frames:
            await self._send(frame)
        if not self._acknowledges:
            await self.arrived(self.replay.mailable)

    async def _catch_up_or_retry(self) -> None:
        try:
            await self.catch_up()
        except DBAPIError as error:
            log.warning("A socket could not reach the database: %s", type(error.orig).__name__)
            await asyncio.sleep(1)
            self._is_stale = True
            self.page_called()  # It may have failed there.

    async def _send_preview(self) -> None:
        question, text = self._preview
        if text and question <= self.replay.seq:
            self._check()
            self.replay.session.check_expiry(self._store.clock())
            self._preview = (question, "")
            if question > self.replay.answered:
                await self._send({"type": "delta", "text": text})

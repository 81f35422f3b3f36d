"""One open socket: reads its frames in order, and answers each with what it caused or with an error."""

import asyncio
import json
from contextlib import suppress
from functools import partial

from sqlalchemy.exc import DBAPIError
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from visto import logs, protocol
from visto.conversations import arrivals, log
from visto.conversations.seats import IdentityExpired, Unseated
from visto.errors import Problem, RateLimited
from visto.i18n import words
from visto.protocol import Frame, Json
from visto.store import Topic
from visto.web.proxies import address_of
from visto.web.services import Services
from visto.web.socket.backlog import Backlog
from visto.web.socket.frames import error_frame, parse
from visto.web.socket.hello import welcome
from visto.web.socket.intents import Intents, Stored
from visto.web.socket.pump import Pump
from visto.web.socket.rates import FrameRates

TRY_AGAIN_LATER = 1013
UNSEATED = 4001
IDENTITY_EXPIRED = 4002


class _Flooded(Exception):
    """The client has sent more frames than its rate allows."""


class Session:
    def __init__(self, socket: WebSocket, services: Services, agent: str, rates: FrameRates) -> None:
        self._socket, self._services, self._agent, self._rates = socket, services, agent, rates

    async def run(self) -> None:
        try:
            await self._converse(await self._greet())
        except* Unseated:
            await self._close(UNSEATED)
        except* IdentityExpired:
            await self._refuse(IdentityExpired(), "en", None)
            await self._reply({"type": "idle"})
            await self._close(IDENTITY_EXPIRED)
        except* _Flooded:
            await self._refuse(RateLimited("Too many frames were sent. Wait a minute."), "en", None)
            await self._close(TRY_AGAIN_LATER)
        except* WebSocketDisconnect:
            pass

    async def _converse(self, pump: Pump) -> None:
        seat, services = pump.feed.seat, self._services
        logs.about(conversation=seat.conversation)
        with (
            services.store.signals.listen(pump.changed, Topic.CONVERSATION, seat.conversation),
            services.store.signals.listen(pump.page_called, Topic.PAGE, seat.conversation),
            services.previews.listen(seat.conversation, pump.preview),
        ):
            await pump.catch_up()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_until_gone(pump))
                backlog = Backlog(tasks, partial(self._answer, pump, Intents(services, seat)))
                try:
                    await self._listen(pump, backlog)
                except (WebSocketDisconnect, _Flooded):
                    await backlog.finish()
                    raise

    async def _greet(self) -> Pump:
        while True:
            try:
                frame = parse(await self._receive())
                if isinstance(frame, protocol.Ping):
                    await self._send({"type": "pong"})
                    continue
                if self._rates.is_refused_too_often:
                    raise arrivals.too_quick("en")
                if not isinstance(frame, protocol.Hello):
                    raise Problem("Send hello first.", code="bad_frame")
                greeting, feed = await welcome(self._services, self._agent, address_of(self._socket), frame)
            except (Problem, DBAPIError) as error:
                await self._refuse(error, "en", None)
                await self._send({"type": "idle"})
            else:
                await self._send(greeting)
                return Pump(
                    self._services.store,
                    feed,
                    self._send,
                    has_history=greeting["seq"] > 0,
                    acknowledges=bool(frame.acknowledges),
                )

    async def _listen(self, pump: Pump, backlog: Backlog) -> None:
        while True:
            text = await self._receive()
            pump.feed.seat.check_expiry(self._services.store.clock())
            try:
                frame: Frame | Problem = parse(text)
            except Problem as fault:
                frame = Problem(fault.detail, code=fault.code)  # Without the traceback, which holds the text.
            if isinstance(frame, protocol.Ping):
                await self._reply({"type": "pong"})
            elif isinstance(frame, protocol.Ack):
                with suppress(DBAPIError):  # At worst, the outcome is mailed as well.
                    await pump.arrived(frame.seq)
            else:
                await backlog.add(frame, len(text or ""))

    async def _answer(self, pump: Pump, intents: Intents, frame: Frame | Problem) -> None:
        question = 0
        pump.received()
        try:
            if self._rates.is_refused_too_often:
                raise arrivals.too_quick(pump.feed.seat.language)
            if stored := await self._handle(frame, intents):
                question = stored.message.seq if stored.message.awaits else 0
                if stored.is_repeat:
                    await self._reply(log.frame(stored.message))
        except Unseated:
            raise
        except (Problem, DBAPIError) as error:
            await self._refuse(error, pump.feed.seat.language, frame)
        pump.handled(question)

    async def _handle(self, frame: Frame | Problem, intents: Intents) -> Stored | None:
        match frame:
            case Problem():
                await self._refuse(frame, "en", None)
            case protocol.Identify():
                await intents.renew(frame.identity)
            case protocol.Say():
                return await intents.say(frame)
            case protocol.Submit():
                return await intents.submit(frame)
            case protocol.Confirm():
                await intents.confirm(frame.approval)
            case protocol.Withdraw():
                await intents.withdraw(frame.approval)
            case protocol.SetLanguage():
                await intents.set_language(frame.language)
            case protocol.SetContact():
                await intents.set_contact(frame.contact)
            case protocol.Result():
                await intents.answer_page_call(frame)
            case protocol.MailMe():
                await intents.mail_me(frame.email)
            case protocol.History():
                await self._reply(await intents.history(frame.before))
            case _:
                raise Problem("Send hello only once.", code="bad_frame")
        return None

    async def _receive(self) -> str | None:
        if (event := await self._socket.receive())["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if not self._rates.allow(len(event.get("text") or event.get("bytes") or "")):
            raise _Flooded
        return event.get("text")

    async def _refuse(
        self, error: Problem | DBAPIError, language: str, frame: Frame | Problem | None
    ) -> None:
        if isinstance(error, Problem) and not isinstance(error, RateLimited):
            self._rates.count_refusal()
        await self._reply(error_frame(error, words(language), frame))

    async def _close(self, code: int) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.close(code)

    async def _reply(self, frame: dict[str, Json]) -> None:
        """A client that has left still gets the rest of its frames handled."""
        with suppress(WebSocketDisconnect):
            await self._send(frame)

    async def _send(self, frame: dict[str, Json]) -> None:
        if self._socket.application_state is not WebSocketState.CONNECTED:
            raise WebSocketDisconnect
        await self._socket.send_text(
            protocol.storable(json.dumps(frame, ensure_ascii=False, separators=(",", ":")))
        )


async def _until_gone(pump: Pump) -> None:
    with suppress(WebSocketDisconnect):  # The reader ends the session, after the last frame.
        await pump.run()

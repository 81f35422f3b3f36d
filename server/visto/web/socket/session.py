"""One open socket: reads its frames in order, and answers each with what it caused or with an error."""

import asyncio
import json
import logging
from contextlib import suppress
from functools import partial

from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from visto import logs, protocol
from visto.actions import Invalid, Refusal
from visto.conversations import log
from visto.conversations.seats import Unseated
from visto.errors import Problem, Unavailable
from visto.i18n import Words, words
from visto.protocol import Frame, Json
from visto.store import Topic
from visto.store.engines import cause_of
from visto.web.proxies import address_of
from visto.web.services import Services
from visto.web.socket.backlog import Backlog
from visto.web.socket.hello import welcome
from visto.web.socket.intents import Intents, Stored
from visto.web.socket.pump import Pump

MAX_FRAME_CHARS = 1_000_000
UNSEATED = 4001

logger = logging.getLogger("visto")


class Session:
    def __init__(self, socket: WebSocket, services: Services, agent: str) -> None:
        self._socket, self._services, self._agent = socket, services, agent

    async def run(self) -> None:
        pump = await self._greet()
        seat, services = pump.feed.seat, self._services
        logs.about(conversation=seat.conversation)
        with (
            services.store.signals.listen(pump.changed, Topic.CONVERSATION, seat.conversation),
            services.store.signals.listen(pump.page_called, Topic.PAGE, seat.conversation),
            services.previews.listen(seat.conversation, pump.preview),
        ):
            try:
                await pump.catch_up()
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(_until_gone(pump))
                    backlog = Backlog(tasks, partial(self._answer, pump, Intents(services, seat)))
                    try:
                        await self._listen(pump, backlog)
                    except WebSocketDisconnect:
                        await backlog.finish()
                        raise
            except* Unseated:
                with suppress(WebSocketDisconnect, RuntimeError):
                    await self._socket.close(UNSEATED)
            except* WebSocketDisconnect:
                pass

    async def _greet(self) -> Pump:
        while True:
            try:
                frame = _parse(await self._receive())
                if isinstance(frame, protocol.Ping):
                    await self._send({"type": "pong"})
                    continue
                if not isinstance(frame, protocol.Hello):
                    raise Problem("Send hello first.", code="bad_frame")
                greeting, feed = await welcome(self._services, self._agent, address_of(self._socket), frame)
            except (Problem, DBAPIError) as error:
                await self._send(_error(error, words("en"), None))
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
            try:
                frame: Frame | Problem = _parse(text)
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
            if stored := await self._handle(frame, intents):
                question = stored.message.seq if stored.message.awaits else 0
                if stored.is_repeat:
                    await self._reply(log.frame(stored.message))
        except Unseated:
            raise
        except (Problem, DBAPIError) as error:
            await self._reply(_error(error, words(pump.feed.seat.language), frame))
        pump.handled(question)

    async def _handle(self, frame: Frame | Problem, intents: Intents) -> Stored | None:
        match frame:
            case Problem():
                await self._reply(_error(frame, words("en"), None))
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
        return event.get("text")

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


def _parse(text: str | None) -> Frame:
    if text is None:
        raise Problem("Send text frames, not binary ones.", code="bad_frame")
    if len(text) > MAX_FRAME_CHARS:
        raise Problem(f"A frame has at most {MAX_FRAME_CHARS:,} characters.", code="too_long")
    try:
        return protocol.FRAMES.validate_python(protocol.read_json(text))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ".".join(map(str, first["loc"][1:])) or "type"
        raise Problem(f"{place}: {first['msg']}"[:300], code="bad_frame") from None
    except ValueError as error:
        raise Problem(f"The frame is not JSON: {error}"[:300], code="bad_frame") from None


def _error(error: Problem | DBAPIError, theirs: Words, frame: Frame | Problem | None) -> dict[str, Json]:
    if isinstance(error, DBAPIError):
        logger.error("A frame could not be stored: %s", cause_of(error))
        error = Unavailable(theirs.gettext("That could not be saved. Please try again in a moment."))
    return {
        "type": "error",
        "code": error.code,
        "message": error.say(theirs) if isinstance(error, Refusal) else error.detail,
        **({"id": frame.id} if isinstance(frame, protocol.Say | protocol.Submit) else {}),
        **({"fields": error.fields(theirs)} if isinstance(error, Invalid) else {}),
    }

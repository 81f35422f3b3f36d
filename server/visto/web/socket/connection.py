"""One open socket: reads its frames in order, and answers each with what it caused or with an error."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from sqlalchemy.exc import DBAPIError
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from visto import logs, protocol
from visto.agent.handlers import Handlers
from visto.chat import arrivals, log, playground, sessions
from visto.chat.arrivals import Stored
from visto.chat.guests.addresses import last_proved
from visto.chat.sessions import IdentityExpired, Session, SessionEnded
from visto.db import SignalKind
from visto.db.tables import Conversation
from visto.errors import Problem, RateLimited
from visto.helpdesk import playground as opened_chats
from visto.i18n import negotiate, words
from visto.notify import mail_opt_in
from visto.protocol import Channel, Frame, Hello, Json, Submit
from visto.web.proxies import address_of
from visto.web.services import Services, services_of
from visto.web.socket.admission import Admission, NoLongerAllowed
from visto.web.socket.frames import FrameRates, error_frame, parse
from visto.web.socket.proving import Proving
from visto.web.socket.replay import Replay
from visto.web.socket.sender import Sender

MAX_FRAMES, MAX_CHARS = 20, 100_000

SERVICE_RESTART = 1012
TRY_AGAIN_LATER = 1013
SESSION_ENDED = 4001
IDENTITY_EXPIRED = 4002


class Backlog:
    def __init__(
        self, tasks: asyncio.TaskGroup, answer: Callable[[Frame | Problem], Awaitable[None]]
    ) -> None:
        self._tasks, self._answer = tasks, answer
        self._waiting: list[tuple[Frame | Problem, int]] = []
        self._worker: asyncio.Task[None] | None = None

    async def add(self, frame: Frame | Problem, chars: int) -> None:
        """Returns when there is room for another."""
        if not (self._worker or isinstance(frame, Submit | protocol.Choices)):
            await self._answer(frame)
            return
        self._waiting.append((frame, chars))
        self._worker = self._worker or self._tasks.create_task(self._work())
        if len(self._waiting) > MAX_FRAMES or sum(size for _, size in self._waiting) > MAX_CHARS:
            await self.finish()

    async def finish(self) -> None:
        if self._worker:
            await self._worker

    async def _work(self) -> None:
        while self._waiting:
            await self._answer(self._waiting[0][0])
            del self._waiting[0]
        self._worker = None


async def welcome(
    services: Services, name: str, address: str, hello: Hello
) -> tuple[dict[str, Json], Replay]:
    agent, store = services.config.agents[name], services.store
    visitor = sessions.verify(agent, hello.identity, store.clock()) if hello.identity else None
    language = negotiate(hello.languages or (), agent.languages)
    session = Session(name, _channel(hello), language, visitor, address=address)
    ticket = (
        playground.read(store.signer, name, hello.playground, store.clock()) if hello.playground else None
    )
    conversation: Conversation | None
    if ticket and ticket.conversation:
        conversation = await store.write(opened_chats.join, services.config, session, ticket.conversation)
    elif visitor:
        session.expires_at = sessions.expiry_of(visitor)
        conversation = await store.write(sessions.take, store.signer, session, hello.token)
    else:
        conversation = (
            await store.read(sessions.take, store.signer, session, hello.token) if hello.token else None
        )
    seq = conversation.seq if conversation else 0
    # A client that was given another conversation than its token named has seen nothing of it.
    is_elsewhere = bool(hello.token) and not (hello.token or "").startswith(f"{session.conversation}.")
    after = 0 if is_elsewhere or (hello.after or 0) > seq else hello.after or 0
    may_be_guest = agent.guests and seq and not visitor
    has_address = await store.read(last_proved, session.conversation) if may_be_guest else None
    frame = {
        "type": "welcome",
        "token": session.token(store.signer),
        "conversation": session.conversation,
        "language": session.language,
        "seq": seq,
        **({"mail": True} if mail_opt_in.is_offered(services.config, session) and not has_address else {}),
    }
    return frame, Replay(session, max(after, seq - (hello.last or seq)))


def _channel(hello: Hello) -> Channel:
    if hello.playground:
        if hello.identity:  # The chat would join a real visitor's history and allowance.
            raise Problem("The playground takes no identity. Use a test customer.", code="bad_identity")
        return Channel.PLAYGROUND
    return Channel.TEMPORARY if hello.temporary else Channel.CHAT


class _Flooded(Exception):
    """The client has sent more frames than its rate allows."""


class Connection:
    def __init__(self, socket: WebSocket, agent: str, rates: FrameRates) -> None:
        self._socket, self._agent, self._rates = socket, agent, rates
        self._store, self._admission = services_of(socket).store, Admission(socket, agent)
        self._opened_chat: str | None = None

    async def run(self) -> None:
        try:
            await self._converse(await self._greet())
        except* SessionEnded:
            await self._close(SESSION_ENDED)
        except* NoLongerAllowed:
            await self._close(SERVICE_RESTART)
        except* IdentityExpired:
            await self._refuse(IdentityExpired(), "en", None)
            await self._reply({"type": "idle"})
            await self._close(IDENTITY_EXPIRED)
        except* _Flooded:
            await self._refuse(RateLimited("Too many frames were sent. Wait a minute."), "en", None)
            await self._close(TRY_AGAIN_LATER)
        except* WebSocketDisconnect:
            pass

    async def _converse(self, sender: Sender) -> None:
        session, signals = sender.replay.session, self._store.signals
        logs.about(conversation=session.conversation)
        with (
            signals.follow(sender.hear, SignalKind.CONVERSATION, session.conversation),
            signals.listen(sender.page_called, SignalKind.PAGE, session.conversation),
            signals.listen(sender.wake, SignalKind.CONFIG),
            services_of(self._socket).previews.listen(session.conversation, sender.preview),
        ):
            await sender.catch_up()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_until_gone(sender))
                backlog = Backlog(tasks, partial(self._answer, sender))
                try:
                    await self._listen(sender, backlog)
                except (WebSocketDisconnect, _Flooded):
                    await backlog.finish()
                    raise

    async def _greet(self) -> Sender:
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
                services = self._admission.services()
                greeting, replay = await welcome(services, self._agent, address_of(self._socket), frame)
                self._admission.identified(frame.identity, services)
            except (Problem, DBAPIError) as error:
                await self._refuse(error, "en", None)
                await self._send({"type": "idle"})
            else:
                self._opened_chat = replay.session.conversation if replay.session.is_opened else None
                await self._send(greeting)
                return Sender(
                    self._store,
                    replay,
                    self._send,
                    self._admission.services,
                    has_history=greeting["seq"] > 0,
                    acknowledges=bool(frame.acknowledges),
                )

    async def _listen(self, sender: Sender, backlog: Backlog) -> None:
        while True:
            text = await self._receive()
            sender.replay.session.check_expiry(self._store.clock())
            try:
                frame: Frame | Problem = parse(text)
            except Problem as fault:
                frame = Problem(fault.detail, code=fault.code)  # Without the traceback, which holds the text.
            if isinstance(frame, protocol.Ping):
                await self._reply({"type": "pong"})
            elif isinstance(frame, protocol.Ack):
                with suppress(DBAPIError):  # At worst, the outcome is mailed as well.
                    await sender.arrived(frame.seq)
            elif isinstance(frame, protocol.Typing):
                await self._tell_team_of_typing(sender.replay)
            else:
                await backlog.add(frame, len(text or ""))

    async def _tell_team_of_typing(self, replay: Replay) -> None:
        if replay.seq and replay.session.channel is not Channel.TEMPORARY:
            with suppress(DBAPIError):
                await self._store.signal(SignalKind.VISITOR_TYPING, replay.session.conversation)

    async def _answer(self, sender: Sender, frame: Frame | Problem) -> None:
        question, services = 0, self._admission.services()
        sender.received()
        try:
            if self._rates.is_refused_too_often:
                raise arrivals.too_quick(sender.replay.session.language)
            await self._check_member()
            with services.in_use:
                stored = await self._handle(frame, services, sender.replay.session)
            if stored:
                question = stored.message.seq if stored.message.awaits else 0
                if stored.is_repeat:
                    await self._reply(log.frame(stored.message))
        except SessionEnded:
            raise
        except (Problem, DBAPIError) as error:
            await self._refuse(error, sender.replay.session.language, frame)
        sender.handled(question)

    async def _handle(self, frame: Frame | Problem, services: Services, session: Session) -> Stored | None:
        handlers = Handlers(services.store, services.catalog, services.reader, session)
        match frame:
            case Problem():
                await self._refuse(frame, "en", None)
            case protocol.Identify():
                await handlers.renew(frame.identity)
                self._admission.identified(frame.identity, services)
            case protocol.Say():
                return await Proving(services, session, handlers).say(frame)
            case protocol.Prove():
                return await Proving(services, session, handlers).prove(frame)
            case protocol.Submit():
                return await handlers.forms.submit(frame)
            case protocol.Choices():
                await self._reply(await handlers.forms.choices(frame))
            case protocol.Confirm():
                await handlers.confirm(frame.approval)
            case protocol.Withdraw():
                await handlers.withdraw(frame.approval)
            case protocol.Cancel(prove=True):
                await Proving(services, session, handlers).cancel()
            case protocol.Cancel():
                await handlers.cancel()
            case protocol.Rate():
                await handlers.rate(frame.seq, frame.helpful)
            case protocol.SetLanguage():
                await handlers.set_language(frame.language)
            case protocol.SetContact():
                await handlers.set_contact(frame.contact)
            case protocol.Result():
                await handlers.answer_page_call(frame)
            case protocol.MailMe():
                await self._store.write(mail_opt_in.ask, services.config, session, frame.email)
            case protocol.History():
                await self._reply(await handlers.history(frame.before))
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
        """Send a frame, ignoring a disconnection, so that the client's remaining frames are still handled."""
        with suppress(WebSocketDisconnect):
            await self._send(frame)

    async def _check_member(self) -> None:
        """For each frame in either direction, since another process may have changed the member's rights."""
        if self._opened_chat:
            await self._store.read(opened_chats.check, services_of(self._socket).config, self._opened_chat)

    async def _send(self, frame: dict[str, Json]) -> None:
        await self._check_member()
        if self._socket.application_state is not WebSocketState.CONNECTED:
            raise WebSocketDisconnect
        await self._socket.send_text(
            protocol.storable(json.dumps(frame, ensure_ascii=False, separators=(",", ":")))
        )


async def _until_gone(sender: Sender) -> None:
    with suppress(WebSocketDisconnect):  # The reader ends the session, after the last frame.
        await sender.run()

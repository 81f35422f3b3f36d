"""A mail server on loopback that delivers nothing. The shop shows what it was sent."""

import asyncio
import socket
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP, Envelope

_KEPT = 30


@dataclass(frozen=True)
class Mail:
    to: list[str]
    subject: str
    text: str


class Mailbox:
    def __init__(self) -> None:
        self.newest_first = deque[Mail](maxlen=_KEPT)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"smtp://127.0.0.1:{self._socket.getsockname()[1]}"

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        with closing(await loop.create_server(lambda: SMTP(self, hostname="localhost"), sock=self._socket)):
            yield

    async def handle_DATA(self, _server: SMTP, _session: object, envelope: Envelope) -> str:
        message = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        body = message.get_body(("plain",))
        text = body.get_content() if body else ""
        self.newest_first.appendleft(Mail(envelope.rcpt_tos, str(message["Subject"]), text))
        return "250 OK"

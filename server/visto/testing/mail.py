"""A mail server that keeps what it is sent."""

import re
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from visto.testing.http import HOST, Port
from visto.testing.waiting import TIMEOUT, listing, wait_until


@dataclass(frozen=True)
class Mail:
    to: list[str]
    subject: str
    message: EmailMessage = field(repr=False)

    @property
    def text(self) -> str:
        return self._part("plain")

    @property
    def html(self) -> str:
        return self._part("html")

    @property
    def code(self) -> str | None:
        """The six digits, if this mail brings a guest their code."""
        found = re.search(r"\b\d{6}\b", self.subject)
        return found[0] if found else None

    def _part(self, kind: str) -> str:
        part = self.message.get_body((kind,))
        return part.get_content() if part else ""


class Mailbox:
    def __init__(self) -> None:
        self.messages: list[Mail] = []
        self._port = Port()
        self.url = f"smtp://{HOST}:{self._port.number}"
        self._server: Any = None

    def to(self, address: str | None) -> list[Mail]:
        return [mail for mail in self.messages if address is None or address in mail.to]

    def wait_for(self, to: str | None = None, count: int = 1, timeout: float = TIMEOUT) -> Mail:
        """Return the `count`-th mail to that address, or to anyone."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.to(to)[count - 1 :],
            lambda: f"mail {count} to {to or 'anyone'}.{listing('Received', self.messages)}",
            timeout,
        )[0]

    def codes(self, to: str) -> list[str]:
        return [mail.code for mail in self.to(to.strip().lower()) if mail.code]

    def code(self, to: str, count: int = 1, timeout: float = TIMEOUT) -> str:
        """Wait for the `count`-th code that is mailed to a guest."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.codes(to)[count - 1 :],
            lambda: f"code {count} to {to}.{listing('Received', self.messages)}",
            timeout,
        )[0]

    def up(self) -> None:
        from aiosmtpd.controller import Controller

        if not self._server:
            self._server = Controller(self, HOST, self._port.number, server_hostname="localhost")
            self._server.start()

    def down(self) -> None:
        """Refuse connections until `up`."""
        if self._server:
            self._server.stop()
            self._server = None

    def close(self) -> None:
        self.down()
        self._port.close()

    async def handle_DATA(self, _server: object, _session: object, envelope: Any) -> str:
        message = message_from_bytes(envelope.content, policy=policy.default)
        self.messages.append(Mail(envelope.rcpt_tos, str(message["Subject"]), message))
        return "250 OK"

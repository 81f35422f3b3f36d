"""Visitors and members, as lean as can be, since they share the cores with the server."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import count
from typing import Any, Self, TypeVar

from pydantic_core import from_json, to_json
from websockets.asyncio.client import ClientConnection, connect

from tools.bench.servers import Server
from visto.testing.http import HOST

T = TypeVar("T")

QUESTIONS = (
    "How long does shipping take to {}?",
    "¿Cuánto tarda el envío a {}?",
    "Wie kann ich bezahlen, Bestellung {}?",
    "Est-ce que la poêle {} passe au lave-vaisselle ?",
    "Il mio ordine {} è arrivato rotto, vorrei un rimborso",
)
HEADINGS = (
    "How long does shipping take?",
    "¿Cuánto dura la garantía?",
    "Wie kann ich bezahlen?",
    "Quelle est votre politique de retour ?",
    "Come si pulisce una padella in ghisa?",
)
_numbers = count(10_000)  # No two messages are the same, so no cache can answer.


class Visitor:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.words_shown = socket, 0

    @classmethod
    async def at(cls, server: Server, path: str = "/ws/support") -> Self:
        url = f"ws://{HOST}:{server.port}{path}"
        visitor = cls(await connect(url, compression=None, ping_interval=None, proxy=None, open_timeout=60))
        await visitor.send(type="hello")
        await visitor.socket.recv()
        return visitor

    async def send(self, **frame: object) -> None:
        await self.socket.send(to_json(frame), text=True)

    async def until(self, key: str, value: str) -> dict[str, Any]:
        while (frame := from_json(await self.socket.recv(decode=False))).get(key) != value:
            if frame["type"] == "delta":
                self.words_shown += len(frame["text"].split())
            if frame["type"] == "error":
                raise RuntimeError(frame)
        return dict(frame)

    async def echo(self) -> None:
        await self.send(type="message", id="1", text=QUESTIONS[0])
        await self.until("type", "message")

    async def turn(self) -> None:
        """A newly worded message."""
        number = next(_numbers)
        await self.ask(QUESTIONS[number % len(QUESTIONS)].format(number))

    async def heading(self) -> None:
        await self.ask(HEADINGS[next(_numbers) % len(HEADINGS)])

    async def ask(self, text: str) -> dict[str, Any]:
        await self.send(type="message", id=str(next(_numbers)), text=text)
        reply = await self.until("role", "agent")
        await self.until("type", "idle")
        return reply

    async def request(self) -> str:
        number = str(next(_numbers))
        payload = {"order_id": number, "amount": f"{number[-4:-2]}1,{number[-2:]}".lstrip("0")}
        await self.send(type="submit", id=number, action="refund", payload=payload)
        return str((await self.until("kind", "receipt"))["approval"]["id"])

    async def outcome(self) -> None:
        if (told := await self.until("kind", "outcome"))["approval"]["state"] != "succeeded":
            raise RuntimeError(told)


async def approve(server: Server, token: str, approval: str) -> None:
    reader, writer = await asyncio.open_connection(HOST, server.port)
    head = f"Host: {HOST}\r\nAuthorization: Bearer {token}\r\nConnection: close\r\nContent-Length: 13"
    writer.write(f'POST /api/approvals/{approval}/approve HTTP/1.1\r\n{head}\r\n\r\n{{"version":1}}'.encode())
    answer = await reader.read()
    writer.close()
    if not answer.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(answer)


async def crowd(server: Server, size: int, path: str = "/ws/support") -> list[Visitor]:
    visitors: list[Visitor] = []
    while missing := min(100, size - len(visitors)):
        visitors += await asyncio.gather(*(Visitor.at(server, path) for _ in range(missing)))
    return visitors


async def leave(visitors: Sequence[Visitor]) -> None:
    await asyncio.gather(*(visitor.socket.close() for visitor in visitors))


async def repeat(
    clients: Sequence[T], step: Callable[[T], Awaitable[object]], seconds: float
) -> tuple[int, float]:
    """Each takes the step again and again. Gives how many were taken, and in how long."""

    async def keep_on(client: T) -> int:
        done = 0
        while time.perf_counter() < start + seconds:
            await step(client)
            done += 1
        return done

    start = time.perf_counter()
    return sum(await asyncio.gather(*map(keep_on, clients))), time.perf_counter() - start

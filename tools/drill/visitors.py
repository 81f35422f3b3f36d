"""Visitors who chat and file requests, and who reconnect and resend as the widget does."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from random import Random

from websockets import WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from tools.drill.cluster import Cluster
from visto.protocol import Json

REQUESTS_EACH = 3

_ACTIONS = {"plain": 6, "keyed": 4, "searchable": 4, "checked": 4, "verified": 5, "twice": 5, "hasty": 2}
_ACTIONS |= {"tool": 4, "searchable_tool": 4}


class Visitor:
    def __init__(self, cluster: Cluster, name: str, requests: int, dice: Random) -> None:
        self._cluster, self._dice = cluster, dice
        self._token: str | None = None
        self.forms: list[Json] = [
            {
                "type": "submit",
                "id": f"{name}-{number}",
                "action": action,
                "payload": {"ref": f"{name}-{number}", "order": name, "amount": some_amount(dice)},
            }
            for number, action in enumerate(dice.choices([*_ACTIONS], [*_ACTIONS.values()], k=requests))
        ]
        self.greeting = {"type": "message", "id": name, "text": "Hello"}
        self.seen: list[Json] = []
        """Every message that a server ever showed them."""
        self.transcript: list[Json] = []
        """What a new socket replays in the end."""
        self._states: dict[str, str] = {}

    async def visit(self) -> None:
        """Stay until the greeting is answered and every request is decided."""
        await self._send(self.greeting)
        for form in self.forms:
            await self._cluster.admit()
            await self._send(form)
            if self._dice.random() < 0.04 and self._states:
                await self._persist({"type": "withdraw", "approval": [*self._states][-1]}, lambda: True)
        await self._persist(None, self._is_decided)

    async def read_transcript(self) -> None:
        async with self._connected(after=0) as (socket, last):
            while (self.transcript[-1]["seq"] if self.transcript else 0) < last:
                if (frame := json.loads(await socket.recv()))["type"] == "message":
                    self.transcript.append(frame)

    def _is_decided(self) -> bool:
        is_answered = any(message["role"] == "agent" for message in self.seen)
        return is_answered and len(self._states) >= len(self.forms) and "pending" not in self._states.values()

    async def _send(self, frame: Json) -> None:
        await self._persist(frame, lambda: any(message.get("id") == frame["id"] for message in self.seen))

    async def _persist(self, frame: Json, is_done: Callable[[], bool]) -> None:
        """On a new socket each time, so that one conversation moves between the nodes."""
        while True:
            with suppress(OSError, WebSocketException):
                async with self._connected(self.seen[-1]["seq"] if self.seen else 0) as (socket, _):
                    if frame:
                        await socket.send(json.dumps(frame))
                    while not is_done():
                        self._hear(json.loads(await socket.recv()))
                    return
            await asyncio.sleep(0.3)

    def _hear(self, frame: Json) -> None:
        if frame["type"] == "message":
            self.seen.append(frame)
        if frame["type"] == "error" and frame.get("id"):
            raise _failure(frame)
        if approval := frame if frame["type"] == "approval" else frame.get("approval"):
            self._states[approval["id"]] = approval["state"]

    @asynccontextmanager
    async def _connected(self, after: int) -> AsyncIterator[tuple[ClientConnection, int]]:
        url = (await self._cluster.url()).replace("http", "ws")
        async with connect(f"{url}/ws/drill", proxy=None, max_queue=None, compression=None) as socket:
            await socket.send(json.dumps({"type": "hello", "token": self._token, "after": after}))
            welcome = json.loads(await socket.recv())
            if welcome["type"] == "error":
                raise _failure(welcome)
            self._token = welcome["token"]
            yield socket, welcome["seq"]


def _failure(error: Json) -> Exception:
    """A visitor tries again after a ConnectionError. Any other error ends the drill."""
    return ConnectionError(error["message"]) if error["code"] == "unavailable" else RuntimeError(error)


def some_amount(dice: Random) -> str:
    return f"{dice.randrange(1, 500)}.{dice.randrange(100):02}"

"""Socket Mode: presses arrive over a WebSocket that Visto opens, so it needs no public address."""

import asyncio
import json
import logging
import random
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from visto.config.connections import THIS_MACHINE, trusted_certificates
from visto.db import Store
from visto.db.workers import Worker
from visto.notify.queue import Undelivered
from visto.notify.slack_app.presses import Presses
from visto.protocol import Json

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
PING_SECONDS = 10
OVERLAP_SECONDS = 15
"""Slack warns some ten seconds before it closes a connection, and may use it until then."""

log = logging.getLogger("visto")


class SocketMode(Worker):
    """Its work is one connection. When that ends, or Slack says that it will, the next is due."""

    grace = timedelta(seconds=3)

    def __init__(self, store: Store, presses: Presses) -> None:
        super().__init__(store)
        self._api, self._presses = presses.api, presses
        self._number, self._pause = 0, 0.0
        self._waits: set[asyncio.Timeout] = set()
        self._is_retired = False

    async def due(self) -> list[str]:
        return [str(self._number)]

    def take_no_more(self) -> None:
        """After a reload, no press may be judged by the old rights."""
        super().take_no_more()
        self._is_retired = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)

    async def work(self, key: str) -> None:
        answers: set[asyncio.Task[None]] = set()
        socket: ClientConnection | None = None
        try:
            async with asyncio.timeout(0 if self._is_retired else None) as wait:
                self._waits.add(wait)
                pause, self._pause = self._pause, min(max(self._pause * 2, FIRST_PAUSE), LONGEST_PAUSE)
                await asyncio.sleep(pause * random.uniform(1, 1.2))
                socket = await self._connect()
                await self._listen(socket, key, wait, answers)
        except Undelivered as failure:
            self._pause = max(self._pause, failure.retry_after.total_seconds())
            log.warning("Slack gave no Socket Mode address: %s (%s)", failure.cause, failure.detail)
        except (OSError, WebSocketException) as error:  # TimeoutError is an OSError.
            if not wait.expired():
                log.warning("The connection to Slack failed, and is opened again: %s", type(error).__name__)
        finally:
            self._waits.discard(wait)
            await asyncio.gather(*answers)
            if socket:
                await socket.close()

    async def _connect(self) -> ClientConnection:
        address = urlsplit(url := await self._api.socket_address())
        return await connect(
            url,
            ssl=trusted_certificates() if address.scheme == "wss" else None,
            proxy=None if address.hostname in THIS_MACHINE else True,
            ping_interval=PING_SECONDS,
            ping_timeout=PING_SECONDS,
            close_timeout=1,
        )

    async def _listen(
        self, socket: ClientConnection, key: str, wait: asyncio.Timeout, answers: set[asyncio.Task[None]]
    ) -> None:
        async for text in socket:
            frame = _frame(text)
            if frame.get("type") == "hello":
                self._pause = FIRST_PAUSE
                log.info("Connected to Slack in Socket Mode")
            elif frame.get("type") == "disconnect" and key == str(self._number) and not self._is_retired:
                if frame.get("reason") == "link_disabled":
                    log.warning("Socket Mode is turned off in the Slack app's settings")
                self._pause = LONGEST_PAUSE if frame.get("reason") == "link_disabled" else 0
                self._number += 1
                wait.reschedule(asyncio.get_running_loop().time() + OVERLAP_SECONDS)
            elif "envelope_id" in frame:
                answers.add(answer := asyncio.create_task(self._answer(socket, frame)))
                answer.add_done_callback(answers.discard)

    async def _answer(self, socket: ClientConnection, frame: dict[str, Json]) -> None:
        body = await self._presses.take(frame.get("payload")) if frame.get("type") == "interactive" else None
        with suppress(ConnectionClosed):
            await socket.send(
                json.dumps({"envelope_id": frame["envelope_id"]} | ({"payload": body} if body else {}))
            )


def _frame(text: str | bytes) -> dict[str, Json]:
    try:
        frame = json.loads(text)
    except ValueError:
        return {}
    return frame if isinstance(frame, dict) else {}

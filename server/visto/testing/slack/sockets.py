"""Slack's end of Socket Mode."""

import json
from concurrent.futures import Future
from contextlib import suppress
from secrets import token_hex
from threading import Thread
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import Server, ServerConnection, serve

from visto.testing.http import HOST
from visto.testing.waiting import wait_until

ACK_SECONDS = 3


class Sockets:
    def __init__(self) -> None:
        self.open: list[ServerConnection] = []
        self.opened = 0
        """How many connections there have been."""
        self._tickets: set[str] = set()
        self._acks: dict[str, Future[Any]] = {}
        self._server: Server | None = None

    def address(self) -> str:
        """It works once."""
        if not self._server:
            self._server = serve(self._serve, HOST, 0, close_timeout=1)
            Thread(target=self._server.serve_forever, daemon=True).start()
        self._tickets.add(ticket := f"/link/?ticket={token_hex(8)}")
        return f"ws://{HOST}:{self._server.socket.getsockname()[1]}{ticket}"

    def send(self, payload: dict[str, Any]) -> Any:
        """To the newest connection. Returns the payload of the acknowledgement."""
        __tracebackhide__ = True
        socket, id = wait_until(lambda: self.open[-1:], "Visto to connect in Socket Mode")[0], token_hex(8)
        self._acks[id] = ack = Future[Any]()
        takes_answer = payload.get("type") == "view_submission"
        envelope = {"envelope_id": id, "type": "interactive", "accepts_response_payload": takes_answer}
        socket.send(json.dumps(envelope | {"payload": payload}))
        try:
            return ack.result(ACK_SECONDS)
        except TimeoutError:
            raise AssertionError(f"Visto did not acknowledge within {ACK_SECONDS} s.") from None

    def warn(self, reason: str = "refresh_requested") -> None:
        """Say that each connection is about to be closed, as Slack does every few hours."""
        for socket in [*self.open]:
            socket.send(json.dumps({"type": "disconnect", "reason": reason}))

    def drop(self) -> None:
        """Close each connection without a warning."""
        dropped, self.open = self.open, []
        for socket in dropped:
            socket.close(1011)

    def close(self) -> None:
        self.drop()
        if self._server:
            self._server.shutdown()

    def _serve(self, socket: ServerConnection) -> None:
        if not (socket.request and socket.request.path in self._tickets):
            return
        self._tickets.remove(socket.request.path)
        with suppress(ConnectionClosed):
            socket.send(json.dumps({"type": "hello", "num_connections": len(self.open) + 1}))
            self.open.append(socket)
            self.opened += 1
            for ack in map(json.loads, socket):
                self._acks.pop(ack["envelope_id"]).set_result(ack.get("payload"))
        with suppress(ValueError):
            self.open.remove(socket)

"""The HTTP server under every stand-in, on a loopback port. It is plain sockets, so that it can misbehave."""

import json
import socket
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl

HOST = "127.0.0.1"


class Port:
    def __init__(self, number: int = 0) -> None:
        self._held = socket.socket()
        self._held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self._held.bind((HOST, number))
        except OSError as error:
            self._held.close()
            raise OSError(f"Port {number} cannot be used: {error.strerror}. Choose another.") from None
        self.number: int = self._held.getsockname()[1]
        self.url = f"http://{HOST}:{self.number}"
        if sys.platform != "linux":  # Only Linux lets a listener share it, so a parallel test cannot take it.
            self._held.close()

    def listen(self) -> socket.socket:
        return socket.create_server((HOST, self.number), backlog=1024)

    def close(self) -> None:
        self._held.close()


@dataclass(frozen=True)
class Call:
    """A request that a stand-in received. `path` is as it was sent, and `params` are its route's."""

    method: str
    path: str
    query: dict[str, str]
    headers: Message = field(repr=False)
    content: bytes
    params: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def body(self) -> Any:
        """Parsed JSON, a form's fields, or text; None if empty."""
        text = self.content.decode()
        if self.headers.get_content_type() == "application/x-www-form-urlencoded":
            return dict(parse_qsl(text, keep_blank_values=True))
        return json.loads(text) if text and "json" in self.headers.get_content_type() else text or None


@dataclass(frozen=True)
class Response:
    """Bytes are sent as they are, an iterator of bytes piece by piece, and any other body as JSON."""

    status: int = 200
    body: Any = None
    headers: Mapping[str, str] = field(default_factory=dict)


class HangUp(Exception):
    """Closes the connection without a word more."""


class Listener:
    def __init__(self, answer: Callable[[Call], Response], port: int = 0) -> None:
        self.answer = answer
        self.errors: list[Exception] = []
        self._port = Port(port)
        self.url = self._port.url
        self._accepting: Thread | None = None
        self.open()

    def open(self) -> None:
        if not self._accepting:
            self._accepting = Thread(target=self._accept, args=[self._port.listen()], daemon=True)
            self._accepting.start()

    def refuse(self) -> None:
        accepting, self._accepting = self._accepting, None
        if accepting:
            with suppress(OSError):  # A connection is what wakes it.
                socket.create_connection((HOST, self._port.number)).close()
            accepting.join()

    def close(self) -> None:
        """Raises what the test's own functions raised in a stand-in's thread."""
        self.refuse()
        self._port.close()
        if self.errors:
            raise self.errors.pop(0)

    def _accept(self, listening: socket.socket) -> None:
        with listening:
            while self._accepting:
                Thread(target=self._serve, args=listening.accept(), daemon=True).start()

    def _serve(self, connection: socket.socket, address: tuple[str, int]) -> None:
        with connection:
            try:
                _Exchange(connection, address, self)  # type: ignore[arg-type]
            except (HangUp, ConnectionError):
                pass
            except Exception as error:
                self.errors.append(error)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Any

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, path, dict(parse_qsl(query, keep_blank_values=True)), self.headers, content)
        self._send(self.server.answer(call))

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _send(self, response: Response) -> None:
        headers, body = {"Connection": "close"}, response.body
        if isinstance(body, Iterator):
            headers["Transfer-Encoding"] = "chunked"
        else:
            if not isinstance(body, bytes | None):
                headers["Content-Type"], body = "application/json", json.dumps(body, default=str).encode()
            headers["Content-Length"] = str(len(body or b""))
        self.send_response(response.status)
        for name, value in {**headers, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in _chunked(body) if isinstance(body, Iterator) else [body or b""]:
            self.wfile.write(piece)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _chunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    yield from (b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces if piece)
    yield b"0\r\n\r\n"

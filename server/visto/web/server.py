"""How Visto runs under uvicorn."""

import asyncio
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

MAX_FRAME_BYTES = 4 * 2**20
GRACE_SECONDS = 5


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        # The event loop would not close before a client that has stopped reading takes its last bytes.
        for connection in [*self.server_state.connections]:
            connection.transport.abort()


class _Socket(WebSocketsSansIOProtocol):
    def shutdown(self) -> None:
        if self.transport.is_closing():  # uvicorn would raise, and never wait for the calls in flight.
            self.transport.abort()
        else:
            super().shutdown()

    def start_keepalive(self) -> None:
        """The handshake is over, and its headers would be a tenth of an idle socket's memory."""
        self.request.headers.clear()
        self.response.headers.clear()
        super().start_keepalive()

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:  # Pongs for a client that does not read would pile up without a limit.
            self.conn.data_to_send()


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """For a host's own uvicorn, which would wait for ever for a client that has stopped reading."""
    # ASGI tells an app of a shutdown only after every connection has closed, so this finds the server itself.
    host = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    if not isinstance(host, uvicorn.Server) or isinstance(host, Server):
        yield
        return
    if host.config.ws_protocol_class is WebSocketsSansIOProtocol:
        host.config.ws_protocol_class = _Socket
    watching = asyncio.create_task(_cut_off_stalled(host))
    try:
        yield
    finally:
        watching.cancel()


async def _cut_off_stalled(host: uvicorn.Server) -> None:
    """In a shutdown, end each connection that takes no byte for a while. The host's slow replies go on."""
    before: dict[asyncio.Transport, int] = {}
    while True:
        await asyncio.sleep(GRACE_SECONDS if before else 0.25)
        transports = [one.transport for one in host.server_state.connections] if host.should_exit else []
        unsent = {one: size for one in transports if (size := one.get_write_buffer_size())}
        for transport, _ in unsent.items() & before.items():
            transport.abort()
        before = dict(unsent.items() - before.items())


def uvicorn_config(app: ASGIApp, host: str, port: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        host=host,
        port=port,
        lifespan="on",
        ws=_Socket,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # It more than doubles the memory of an idle socket.
        access_log=False,  # Addresses hold one-time links and what members search for.
        log_config=None,
        log_level="warning",
        proxy_headers=False,  # `server.trusted_proxies` says whose are believed.
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )

"""How Visto runs under uvicorn."""

import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

MAX_FRAME_BYTES = 4 * 2**20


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

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:  # Pongs for a client that does not read would pile up without a limit.
            self.conn.data_to_send()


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
        timeout_graceful_shutdown=5,
    )

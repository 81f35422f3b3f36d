"""How Visto runs under uvicorn."""

import uvicorn
from starlette.types import ASGIApp

MAX_FRAME_BYTES = 4 * 2**20


def uvicorn_config(app: ASGIApp, host: str, port: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        host=host,
        port=port,
        lifespan="on",
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # It more than doubles the memory of an idle socket.
        access_log=False,  # Addresses hold one-time links and what members search for.
        log_config=None,
        log_level="warning",
        proxy_headers=False,  # `server.trusted_proxies` says whose are believed.
        server_header=False,
        timeout_graceful_shutdown=5,
    )

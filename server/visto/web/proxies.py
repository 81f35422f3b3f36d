"""Whose word counts for a client's address."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Address, IPv6Network
from typing import Any, cast

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

log = logging.getLogger("visto")


def behind(proxies: Sequence[IPv4Network | IPv6Network], app: ASGIApp) -> ASGIApp:
    if not proxies:
        return _WarnOfProxy(app)
    return cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, app), [*map(str, proxies)]))


def address_of(connection: HTTPConnection) -> str:
    """What limits are counted by. One IPv6 customer has a whole /64 to choose from."""
    host = connection.client.host if connection.client else ""
    with suppress(ValueError):
        return str(IPv6Address(host).ipv4_mapped or IPv6Network((host, 64), strict=False))
    return host


class _WarnOfProxy:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._has_warned = app, False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not self._has_warned:
            connection = HTTPConnection(scope)
            forwarded = connection.headers.get("x-forwarded-for")
            if forwarded and connection.client and connection.client.host not in forwarded:
                self._has_warned = True
                log.warning(
                    "If a proxy is in front, set server.trusted_proxies, or visitors share its limits"
                )
        await self._app(scope, receive, send)

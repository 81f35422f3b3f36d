"""What a proxy in front changes: the client's address, and the path."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Address, IPv6Network
from typing import Any, cast
from urllib.parse import unquote

from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Match, Mount
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

log = logging.getLogger("visto")


def behind(proxies: Sequence[IPv4Network | IPv6Network], app: ASGIApp) -> ASGIApp:
    """The client is the last address in X-Forwarded-For that is no proxy's. It can forge earlier ones."""
    return cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, _WarnOfProxy(app)), [*map(str, proxies)]))


def with_sub_path(prefix: str, routes: list[BaseRoute]) -> list[BaseRoute]:
    """The routes as they are, for a proxy that strips `prefix`, and under it, for one that does not."""
    return [_Under(unquote(prefix), routes=routes), *routes] if prefix else routes


class _Under(Mount):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        # The prefix may be the start of one of Visto's own paths, such as "/api".
        match, inner = super().matches(scope)
        if match is Match.FULL and any(
            one.matches({**scope, **inner})[0] is not Match.NONE for one in self.routes
        ):
            return match, inner
        return Match.NONE, {}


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
                    "If a proxy is in front, add it to server.trusted_proxies, or visitors share its limits"
                )
        await self._app(scope, receive, send)

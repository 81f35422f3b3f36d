"""Sends one call, once, and reports whether it may have arrived."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from visto.actions.connections.calls import Call, Reply
from visto.actions.connections.credentials import Credentials, NoToken
from visto.actions.connections.mcp.session import Session
from visto.actions.connections.mcp.tools import call_tool
from visto.actions.connections.replies import NEVER_LEFT, read_reply
from visto.clock import Clock
from visto.config import Connection
from visto.config.connections import WITHOUT_PROXY, trusted_certificates
from visto.masking import HIDDEN
from visto.protocol import Json


def new_http_client() -> httpx2.AsyncClient:
    """A client that follows no redirect, retries nothing and keeps no cookie from one call for the next."""
    logging.getLogger("httpx2").setLevel(logging.WARNING)  # At INFO it logs addresses, which hold data.
    return httpx2.AsyncClient(
        # A kept-alive connection that the target has closed looks like a lost reply, and would pause a write.
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        mounts=WITHOUT_PROXY,
        verify=trusted_certificates(),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        headers={"User-Agent": "Visto", "Accept": "application/json"},
    )


class Client:
    def __init__(self, connections: Mapping[str, Connection], http: httpx2.AsyncClient, clock: Clock) -> None:
        self._connections, self._http, self.clock = connections, http, clock
        self._credentials = {name: Credentials(connection, clock) for name, connection in connections.items()}

    async def send(self, call: Call, timeout: float, key: str | None = None) -> Reply:
        credentials = self._credentials[call.connection or ""]
        deadline = asyncio.get_running_loop().time() + timeout
        reply = await self._send(call, credentials, deadline, key)
        # A tool's call is not repeated, since a server can pass on the 401 of an API that the tool called.
        if reply.status == 401 and credentials.discard_token() and not (call.tool and reply.left):
            # A 401 is a definite no, so trying once with a new token cannot repeat an effect.
            reply = await self._send(call, credentials, deadline, key)
        return reply

    async def _send(self, call: Call, credentials: Credentials, deadline: float, key: str | None) -> Reply:
        request = None
        try:
            async with asyncio.timeout_at(deadline):
                secret = await credentials.headers(self._http)
                if not call.tool:
                    request = self._request(call, secret, deadline, key)
                    reply = await read_reply(await self._http.send(request, stream=True))
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError, NoToken) as error:
            cause = str(error) if isinstance(error, NoToken) else type(error).__name__
            return Reply(error=cause, left=request is not None and not isinstance(error, NEVER_LEFT))
        if call.tool:
            reply = await self._call_tool(call, secret, deadline, key)
        body = _without(reply.body, credentials.secrets_in(secret))
        return replace(reply, body=body, is_masked=body != reply.body)

    async def _call_tool(self, call: Call, secret: dict[str, str], deadline: float, key: str | None) -> Reply:
        headers = httpx2.Headers(call.headers)
        headers.update(secret)
        session = Session(self._http, self._connections[call.connection or ""].address, headers)
        return await call_tool(session, call, deadline, {"Idempotency-Key": key} if key else {})

    def _request(
        self, call: Call, secret: dict[str, str], deadline: float, key: str | None
    ) -> httpx2.Request:
        headers = httpx2.Headers({"Content-Type": call.content_type} if call.body is not None else {})
        for more in (call.headers, secret, {"Idempotency-Key": key} if key else {}):
            headers.update(more)
        # Connecting gives up first, because only that failure proves that nothing was sent.
        timeout = httpx2.Timeout(None, connect=min(10, (deadline - asyncio.get_running_loop().time()) / 2))
        url = self._connections[call.connection or ""].address + call.target
        return self._http.build_request(
            call.method or "", url, content=call.content, headers=headers, timeout=timeout
        )


def _without(body: Json, secrets: list[str]) -> Json:
    """Remove our credentials from a reply. Targets echo them ("invalid key …"), and replies are stored."""
    if isinstance(body, dict):
        return {name: _without(value, secrets) for name, value in body.items()}
    if isinstance(body, list):
        return [_without(item, secrets) for item in body]
    for secret in secrets if isinstance(body, str) else ():
        body = body.replace(secret, HIDDEN)
    return body

"""An outside agent, acting over MCP through the protocol's official client."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from visto.testing.visitor import id_of
from visto.testing.waiting import TIMEOUT

T = TypeVar("T")
Json = dict[str, Any]


class McpError(AssertionError):
    """The server refused the call, or the tool answered with an error. Its text is what the agent reads."""


class McpAgent:
    """Each call connects anew, so it outlasts a restart. A request is given by its id, or as its answer."""

    def __init__(self, url: str, token: str, *, legacy: bool = False) -> None:
        self.url, self.token, self._mode = url, token, "legacy" if legacy else "auto"

    def tools(self) -> dict[str, Json]:
        """By name, as the protocol carries them."""
        listed = self._run(lambda client: client.list_tools()).tools
        return {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in listed}

    def call(self, tool: str, /, **arguments: Any) -> Json:
        """The structured content, which for a write is `request` and `state`."""
        __tracebackhide__ = True
        result = self.result(tool, **arguments)
        if result.is_error:
            raise McpError(" ".join(one.text for one in result.content if isinstance(one, types.TextContent)))
        answer: Json = result.structured_content
        return answer

    def result(self, tool: str, /, **arguments: Any) -> types.CallToolResult:
        return self._run(lambda client: client.call_tool(tool, arguments))

    def status(self, request: Json | str, wait_seconds: float = 0) -> Json:
        return self.call("request_status", request=id_of(request), wait_seconds=wait_seconds)

    def outcome(self, request: Json | str) -> Json:
        """Wait until the request has ended or paused, and return its status."""
        __tracebackhide__ = True
        now = self.status(request, TIMEOUT)
        if now["state"] in ("pending", "approved", "executing", "uncertain"):
            raise AssertionError(f"Waited {TIMEOUT} s for the request to end. It is {now}")
        return now

    def withdraw(self, request: Json | str) -> Json:
        return self.call("withdraw_request", request=id_of(request))

    def _run(self, use: Callable[[Client], Awaitable[T]]) -> T:
        __tracebackhide__ = True

        async def connected() -> T:
            headers = {"Authorization": f"Bearer {self.token}"}
            # It only speaks plain HTTP, and loading certificates is slow.
            async with httpx2.AsyncClient(headers=headers, timeout=90, trust_env=False, verify=False) as http:
                transport = streamable_http_client(self.url, http_client=http)
                async with Client(transport, mode=self._mode) as client:
                    return await use(client)

        try:
            with ThreadPoolExecutor(1) as thread:  # Playwright runs a loop of its own on the test's thread.
                return thread.submit(lambda: asyncio.run(connected())).result()
        except Exception as error:
            cause = error
            while isinstance(cause, ExceptionGroup):
                cause = cause.exceptions[0]
            if isinstance(cause, MCPError):
                raise McpError(cause.message) from None
            raise

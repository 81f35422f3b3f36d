"""The messages to one MCP server, for one call. Nothing here sends a request twice."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from itertools import count

import httpx2

from visto.actions.connections.calls import Reply
from visto.actions.connections.replies import MAX_REPLY_BYTES, parse_body, read_reply
from visto.protocol import Json

WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
WITHOUT_HANDSHAKE = "2026-07-28"

_META = "io.modelcontextprotocol/"
_METHOD_NOT_FOUND = {"code": -32601, "message": "Nobody is here to answer."}
_SECONDS_TO_END = 1
_MAX_PAGES = 100

Table = dict[str, Json]


class NotReady(Exception):
    """The server cannot be used. The message holds no data and no credentials."""

    def __init__(self, cause: str, reply: Reply | None = None) -> None:
        super().__init__(cause)
        self.reply = replace(reply or Reply(), error=cause, left=False)


class LostStream(httpx2.HTTPError):
    """An answer had begun, so the request has arrived."""


class Session:
    def __init__(self, http: httpx2.AsyncClient, url: str, headers: Mapping[str, str]) -> None:
        self._http, self._url, self._ids = http, url, count(1)
        self._headers = httpx2.Headers(headers)
        self._headers["Accept"] = "application/json, text/event-stream"
        self._meta: Table = {}
        self._tools: list[Table] | None = None

    @property
    def has_handshake(self) -> bool:
        return not self._meta

    async def open(self) -> None:
        """The handshake is tried first: without it, a dropped line cancels a tool halfway."""
        hello = {"protocolVersion": WITH_HANDSHAKE[-1], "capabilities": {}, "clientInfo": _client()}
        reply = await self.request("initialize", hello)
        if reply.status in (400, 404) or (reply.status == 200 and table_at(reply.body, "error")):
            await self._open_without_handshake()
            return
        agreed = _result("initialize", reply).get("protocolVersion")
        if agreed not in WITH_HANDSHAKE:
            raise NotReady("the server speaks no version of MCP that Visto knows", reply)
        self._headers["Mcp-Protocol-Version"] = agreed
        await self._tell({"method": "notifications/initialized"})

    async def _open_without_handshake(self) -> None:
        self._headers.pop("Mcp-Session-Id", None)
        self._headers["Mcp-Protocol-Version"] = WITHOUT_HANDSHAKE
        about = {"protocolVersion": WITHOUT_HANDSHAKE, "clientCapabilities": {}, "clientInfo": _client()}
        self._meta = {_META + name: value for name, value in about.items()}
        await self.tools()  # It shows that the server speaks this version.

    async def tools(self) -> list[Table]:
        if self._tools is None:
            self._tools = await self._list()
        return self._tools

    async def _list(self) -> list[Table]:
        tools: list[Table] = []
        cursor = None
        for _ in range(_MAX_PAGES):
            page = _result(
                "tools/list", await self.request("tools/list", {"cursor": cursor} if cursor else {})
            )
            listed = page["tools"] if isinstance(page.get("tools"), list) else []
            tools += [one for one in listed if isinstance(one, dict) and isinstance(one.get("name"), str)]
            if not (cursor := page.get("nextCursor")):
                return tools
        raise NotReady(f"the list of tools has over {_MAX_PAGES} pages")

    async def end(self) -> None:
        """This cancels whatever still runs in the session."""
        if "Mcp-Session-Id" in self._headers:
            with suppress(httpx2.HTTPError, TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_END):
                    await (await self._send("DELETE")).aclose()

    async def request(
        self, method: str, params: Table, headers: Mapping[str, str] | None = None, connect: float = 10
    ) -> Reply:
        """The reply's body is the JSON-RPC response, or else whatever came in its place."""
        id = next(self._ids)
        if self._meta:
            params, headers = params | {"_meta": self._meta}, {**(headers or {}), "Mcp-Method": method}
        response = await self._send("POST", {"id": id, "method": method, "params": params}, headers, connect)
        if (
            method == "initialize"
            and (given := response.headers.get("Mcp-Session-Id", "")).isascii()
            and given
        ):
            self._headers["Mcp-Session-Id"] = given
        if _is_a_stream(response):
            try:
                return Reply(response.status_code, await self._follow(response, id))
            except httpx2.HTTPError as error:  # Even a failure to connect, which here proves nothing.
                raise LostStream(str(error)) from None
        reply = await read_reply(response)
        batch = reply.body if isinstance(reply.body, list) else [reply.body]
        if found := next((message for message in batch if _answers(message, id)), None):
            return replace(reply, body=found)
        return (
            replace(reply, error=reply.error or "the reply is no answer in MCP")
            if response.is_success
            else reply
        )

    async def _follow(self, response: httpx2.Response, id: int) -> Json:
        """A server may end a stream early. A GET then asks for the rest, which starts nothing anew."""
        last, pause = "", 1.0
        while _is_a_stream(response):
            with suppress(httpx2.ReadError, httpx2.RemoteProtocolError):
                async with aclosing(response):
                    async for event in httpx2.EventSource(response, MAX_REPLY_BYTES):
                        last, pause = event.id or last, event.retry / 1000 if event.retry else pause
                        message = parse_body(event.data.encode())
                        if _answers(message, id):
                            return message
                        await self._answer(message)
            if not (last and last.isascii() and self.has_handshake):
                break
            await asyncio.sleep(pause)
            response = await self._send("GET", headers={"Last-Event-ID": last})
        await response.aclose()
        raise LostStream("the stream ended without an answer")

    async def _answer(self, message: Json) -> None:
        """A server may wait for an answer to its own request, such as a question for the user."""
        if isinstance(message, dict) and "id" in message and "method" in message:
            answer = {"result": {}} if message["method"] == "ping" else {"error": _METHOD_NOT_FOUND}
            await self._tell({"id": message["id"], **answer})

    async def _tell(self, message: Table) -> None:
        await (await self._send("POST", message)).aclose()

    async def _send(
        self,
        method: str,
        message: Table | None = None,
        headers: Mapping[str, str] | None = None,
        connect: float = 10,
    ) -> httpx2.Response:
        all_headers, content = self._headers.copy(), None
        all_headers.update(headers)
        if message:
            all_headers["Content-Type"] = "application/json"
            content = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, separators=(",", ":"))
        timeout = httpx2.Timeout(None, connect=connect)
        request = self._http.build_request(
            method, self._url, content=content, headers=all_headers, timeout=timeout
        )
        return await self._http.send(request, stream=True)


def table_at(message: Json, key: str) -> Table | None:
    found = message.get(key) if isinstance(message, dict) else None
    return found if isinstance(found, dict) else None


@cache
def _client() -> Table:
    return {"name": "visto", "version": version("visto")}


def _is_a_stream(response: httpx2.Response) -> bool:
    kind = response.headers.get("Content-Type", "").lower()
    return response.is_success and kind.startswith("text/event-stream")


def _answers(message: Json, id: int) -> bool:
    return isinstance(message, dict) and message.get("id") in (id, str(id)) and "method" not in message


def _result(method: str, reply: Reply) -> Table:
    status, result = reply.status or 0, table_at(reply.body, "result")
    if 200 <= status < 300 and result is not None and not reply.error:
        return result
    if 300 <= status < 400:
        raise NotReady(f"the server redirects ({status}). Check the address, and its last slash", reply)
    if 200 <= status < 300:
        raise NotReady(reply.error or f"the server answered {method} with an error", reply)
    cause = "Check the credentials" if status in (401, 403) else "Is this the address of an MCP server?"
    hint = f". {cause}" if status in (400, 401, 403, 404, 405) else ""
    raise NotReady(f"the server answered {method} with status {status}{hint}", reply)

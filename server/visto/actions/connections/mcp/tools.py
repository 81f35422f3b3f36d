"""Calls a tool once, or lists a server's tools."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib import import_module

import httpx2

from visto.actions.connections.calls import Call, Failure, Reply
from visto.actions.connections.mcp.session import LostStream, NotReady, Session, Table, table_at
from visto.actions.connections.replies import NEVER_LEFT, parse_body
from visto.protocol import Json

_ERROR_PREFIX = re.compile(r"\A(Error executing tool \S+?(: |\Z))+")
"""The official Python server puts this before a tool's own words."""


async def call_tool(session: Session, call: Call, deadline: float, headers: Mapping[str, str]) -> Reply:
    now = asyncio.get_running_loop().time
    try:
        # Opening gives up first, so that no call is sent without the time to answer it.
        async with _before_any_call(session, (deadline - now()) / 2):
            await session.open()
            headers = {**headers, **await _mirrored(session, call)}
    except NotReady as cause:
        return cause.reply
    if (left := deadline - now()) <= 0:  # This process was frozen.
        return Reply(error="TimeoutError", left=False)
    try:
        async with asyncio.timeout_at(deadline):
            params = {"name": call.tool, "arguments": call.body}
            reply = await session.request("tools/call", params, headers, connect=min(10, left / 2))
    except (httpx2.HTTPError, TimeoutError) as error:
        # The session stays open, since ending it would cancel a tool that is halfway through.
        cause_in_words = str(error) if isinstance(error, LostStream) else ""
        return Reply(error=cause_in_words or type(error).__name__, left=not isinstance(error, NEVER_LEFT))
    reply = _unwrapped(reply)
    if reply.failure is not Failure.NO_RESULT:
        await session.end()
    return reply


async def list_tools(session: Session, seconds: float) -> list[Table]:
    """Raises `NotReady`."""
    async with _before_any_call(session, seconds):
        await session.open()
        tools = await session.tools()
    await session.end()
    return tools


@asynccontextmanager
async def _before_any_call(session: Session, seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
        await session.end()
        raise NotReady(f"no answer from the server ({type(error).__name__})") from None


async def _mirrored(session: Session, call: Call) -> dict[str, str]:
    """Without a handshake, headers repeat the tool's name, and the arguments that its schema marks."""
    if session.has_handshake:
        return {}
    headers = {"Mcp-Name": call.tool or ""}
    schema = next((one.get("inputSchema") for one in await session.tools() if one["name"] == call.tool), None)
    if "x-mcp-header" not in json.dumps(schema):
        return headers
    await asyncio.to_thread(import_module, "mcp.shared.inbound")  # The first time takes a second.
    from mcp.shared import inbound

    if inbound.find_invalid_x_mcp_header(schema):
        raise NotReady("the tool's schema has an invalid x-mcp-header")
    return headers | inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), call.body)


def _unwrapped(reply: Reply) -> Reply:
    result = table_at(reply.body, "result") if 200 <= (reply.status or 0) < 300 else None
    if result is None or reply.error:
        error = table_at(reply.body, "error")
        return replace(reply, body={"error": error} if error else reply.body, failure=Failure.NO_RESULT)
    has_content = isinstance(result.get("content"), list) or result.get("structuredContent") is not None
    if result.get("resultType", "complete") != "complete" or not has_content:
        # Such as a question. Answering it would mean a second call, with data that nobody has approved.
        return replace(
            reply,
            body=result,
            error="the tool asked for more, or has not finished",
            failure=Failure.NO_RESULT,
        )
    return replace(reply, body=_content(result), failure=Failure.OF_TOOL if result.get("isError") else None)


def _texts(blocks: list[Json]) -> list[str]:
    return [one["text"] for one in blocks if isinstance(one, dict) and isinstance(one.get("text"), str)]


def _content(result: Table) -> Json:
    if (structured := result.get("structuredContent")) is not None:
        return structured
    texts = _texts(result["content"]) or _texts([table_at(block, "resource") for block in result["content"]])
    if result.get("isError"):
        texts = [_ERROR_PREFIX.sub("", text) for text in texts]
    values = [parse_body(text.encode()) for text in texts]
    if len(values) > 1 and any(isinstance(value, dict | list) for value in values):
        return values
    return parse_body("\n".join(texts).encode())

"""Speaks the protocol. Each HTTP request gets a server of its own, so nothing is kept between two."""

import json
import logging
from importlib.metadata import version

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Send

from visto.errors import Problem
from visto.protocol import Json, read_json, storable
from visto.team.outside_agents import OutsideAgent
from visto.web.mcp import descriptions
from visto.web.mcp.tools import Answer, Tools
from visto.web.services import services_of

_VERSION = version("visto")
_BROKEN = (
    "The server failed, and the call may have been taken. Send it again unchanged: it is not filed twice."
)

log = logging.getLogger("visto")


async def serve(request: Request, caller: OutsideAgent, body: bytes, send: Send) -> None:
    services = services_of(request)

    async def list_tools(_: ServerRequestContext, __: object) -> types.ListToolsResult:
        tools = await services.store.read(descriptions.tools, services.catalog, caller.agent)
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: ServerRequestContext, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return _result(await Tools(services, caller).call(call.name, _arguments_in(body)))
        except Problem as problem:
            return _error(f"{problem.detail} This call did nothing.")
        except Exception:
            log.exception("An MCP call failed")
            return _error(_BROKEN)

    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    server = Server(
        "visto",
        version=_VERSION,
        instructions=descriptions.INSTRUCTIONS,
        get_tool_input_schema=lambda _: None,  # No argument is mirrored in a header.
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(request.scope, receive, send)


def _arguments_in(body: bytes) -> dict[str, Json]:
    """The library reads 1.200 as 1.2, and takes the last of two amounts. Visto refuses both."""
    try:
        arguments: dict[str, Json] = read_json(body)["params"].get("arguments") or {}
    except ValueError as error:
        raise Problem(f"The arguments cannot be read: {error}.") from None
    return arguments


def _result(answer: Answer) -> types.CallToolResult:
    texts = filter(None, [json.dumps(answer.data, ensure_ascii=False), answer.remark])
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in texts], structured_content=answer.data
    )


def _error(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=storable(text))], is_error=True)

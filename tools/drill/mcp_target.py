"""The shop as a real MCP server, with sessions and streams. It keeps the same books."""

from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tools.drill.shop import Shop
from visto.protocol import Json
from visto.testing.http import HangUp

_HANG_UP = "The answer is lost."
_ERRORS = {422: "Refused.", 429: "Busy.", 500: "Something broke."}


def mcp_app(shop: Shop) -> ASGIApp:
    server = MCPServer("shop", log_level="CRITICAL")

    def add_write(name: str) -> None:
        @server.tool(name)
        def write(ref: str, order: str, amount: float, context: Context) -> dict[str, Any]:
            key = (context.headers or {})["idempotency-key"]
            try:
                status = shop.write(f"/{name}", key, {"ref": ref, "order": order, "amount": amount}).status
            except HangUp:
                raise ToolError(_HANG_UP) from None
            if status in _ERRORS:
                raise ToolError(_ERRORS[status])
            return {"id": ref}

    add_write("tool")
    add_write("searchable_tool")

    @server.tool()
    def effects(key: str) -> list[dict[str, Json]]:
        return shop.effects_of(key)

    return _losing_answers(server.streamable_http_app())


def _losing_answers(app: ASGIApp) -> ASGIApp:
    async def losing(scope: Scope, receive: Receive, send: Send) -> None:
        async def pass_on(message: Message) -> None:
            is_lost = _HANG_UP.encode() in message.get("body", b"")
            await send({**message, "body": b""} if is_lost else message)

        await app(scope, receive, pass_on)

    return losing

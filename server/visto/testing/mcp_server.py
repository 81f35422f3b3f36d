"""A stand-in for an MCP server. It is an `Api` whose routes are the names of tools."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from visto.testing.api import Api
from visto.testing.http import Call, Response
from visto.testing.routes import ANY

_HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "stand-in", "version": "1"},
}


class ToolError(Response):
    """An answer with `isError`: a text, or a table."""

    def __init__(self, said: Any) -> None:
        super().__init__(200, said)


class McpServer(Api):
    """Only the calls of tools are recorded. Each has its arguments as `body`, and "/NAME" as `path`."""

    def _route(self, route: str) -> str:
        __tracebackhide__ = True
        if not route or " " in route or route.startswith("/"):
            raise ValueError(f'This is an MCP server, so name a tool, such as "refund", not "{route}".')
        return route if route == ANY else f"/{quote(route, safe='')}"

    def _receive(self, call: Call) -> Response:
        if call.method != "POST":
            return Response(405)
        message = call.body
        match message["method"]:
            case "initialize":
                return _answering(message, result=_HELLO)
            case "tools/list":
                names = sorted({unquote(route[1:]) for route, _ in self._routes if route != ANY})
                tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
                return _answering(message, result={"tools": tools})
            case "tools/call":
                return self._call(call, message)
        if "id" not in message:
            return Response(202)
        return _answering(message, error={"code": -32601, "message": "Method not found"})

    def _call(self, call: Call, message: dict[str, Any]) -> Response:
        name, arguments = message["params"]["name"], message["params"].get("arguments", {})
        path = f"/{quote(name, safe='')}"
        answer = super()._receive(replace(call, path=path, content=json.dumps(arguments).encode()))
        if answer.status != 200:
            return answer
        text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body, default=str)
        result = {"content": [{"type": "text", "text": text}], "isError": isinstance(answer, ToolError)}
        structured = {"structuredContent": answer.body} if isinstance(answer.body, dict) else {}
        return _answering(message, result=result | structured)

    def _answer(self, call: Call) -> Response:
        if not any(route in (ANY, call.path) for route, _ in self._routes):
            self.unanswered.append(tool := unquote(call.path[1:]))
            return ToolError(f"The stand-in has no answer for the tool {tool}.")
        return super()._answer(call)


def _answering(message: dict[str, Any], **answer: Any) -> Response:
    return Response(200, {"jsonrpc": "2.0", "id": message["id"], **answer})

"""What makes an action with an MCP `tool` valid, and keeps it apart from an HTTP action."""

import re
from collections.abc import Iterator, Mapping

from visto.config.actions import Action
from visto.config.connections import Connection
from visto.config.values import Fault

_HTTP_ONLY = {
    "method": "a tool has no method. Remove this key",
    "path": "a tool has no path. Remove this key",
    "query": "a tool has no query. Shape its arguments in body",
    "graphql": "an action has a tool or graphql, not both. Remove one",
    "variables": "these are for an action with graphql. Shape a tool's arguments in body",
}


def tool_faults(action: Action) -> Iterator[Fault]:
    if not re.fullmatch(r"(?!=\?)[!-z|~]{1,128}", action.tool or ""):
        yield Fault("tool", 'write the name as the server lists it, such as "create_refund": no placeholders')
    for key, message in _HTTP_ONLY.items():
        if getattr(action, key) and not (key == "method" and action.graphql):
            yield Fault(key, message)
    if action.encoding != "json":
        yield Fault("encoding", "a tool's arguments are sent as JSON. Remove this key")
    if action.reconcile and action.reconcile.path:
        yield Fault("reconcile.path", "an MCP server has no paths. Name a read as reconcile.action")
    for name in action.headers:
        if re.fullmatch("mcp-.*|accept|content-type|last-event-id", name, re.IGNORECASE):
            yield Fault(f"headers.{name}", "MCP sets this header itself. Remove it")


def connection_faults(action: Action, connections: Mapping[str, Connection]) -> Iterator[Fault]:
    if not (connection := connections.get(action.connection or "")):
        return
    if connection.mcp and action.tool is None:
        yield Fault(
            "tool",
            f'missing. "{action.connection}" is an MCP server: name a tool in place of method and path',
        )
    if action.tool is not None and not connection.mcp:
        yield Fault(
            "tool", f'"{action.connection}" is no MCP server. Give that connection mcp in place of url'
        )

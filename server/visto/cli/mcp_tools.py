"""For `visto import`: turns an MCP server's tools into actions."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import ValidationError

from visto.actions.connections import new_http_client
from visto.actions.connections.mcp.session import NotReady, Session
from visto.actions.connections.mcp.tools import list_tools
from visto.cli.mcp_servers import SECONDS
from visto.cli.openapi.document import Document, Table, as_table
from visto.cli.openapi.inputs import Inputs
from visto.cli.openapi.operations import check, free_name, notes_on
from visto.cli.openapi.printing import Variable
from visto.cli.openapi.schemas import sentence
from visto.config import Connection
from visto.errors import Problem

_SAID_TO_READ = (
    'The server says that this only reads. If so, write effect = "read" in place of approval, and add:',
    'require = "response.email == visitor.email"',
    'result = "{status: response.status}"',
)


@dataclass(frozen=True)
class Tool:
    name: str
    """Its action's."""
    id: str
    listed: Table = field(compare=False)


def tools_at(address: str, headers: Mapping[str, str], no_document: Problem) -> list[Tool]:
    async def listed() -> list[Table]:
        async with new_http_client() as http:
            return await list_tools(Session(http, address, headers), SECONDS)

    found: dict[str, Tool] = {}
    try:
        for tool in asyncio.run(listed()):
            name = free_name(tool["name"], found, "tool")
            found[name] = Tool(name, tool["name"], tool)
    except NotReady as cause:
        fix = ' Give them as --header "Authorization: Bearer TOKEN".' * (cause.reply.status in (401, 403))
        said = str(cause) if str(cause).endswith("?") else f"{cause}."
        raise Problem(f"{no_document} Nor does it list tools over MCP: {said}{fix}") from None
    return [*found.values()]


def name_for(address: str) -> str:
    labels = (urlsplit(address).hostname or "").split(".")[:-1]
    words = (label for label in labels if re.fullmatch("[a-z][a-z0-9]*", label))
    return next((word[:30] for word in words if word not in ("mcp", "api", "www")), "tools")


def connection_for(address: str, name: str, headers: Mapping[str, str]) -> tuple[Table, list[str]]:
    """No credential is printed."""
    prefix, notes = f"IMPORTED_{re.sub('[^A-Z0-9]', '_', name.upper())}", []
    try:
        settings: Table = {"mcp": Connection(mcp=address).address}
    except ValidationError:
        settings = {"mcp": Variable(f"{prefix}_URL")}
        notes.append(
            f"Set {prefix}_URL to the address without its credential, and put that in headers or auth."
        )
    for header, value in headers.items():
        scheme = re.match("(bearer|basic) ", value, re.IGNORECASE)
        variable = "TOKEN" if header.lower() == "authorization" else re.sub("[^A-Z0-9]", "_", header.upper())
        settings.setdefault("headers", {})[header] = Variable(
            f"{prefix}_{variable}", scheme[0] if scheme else ""
        )
    return settings, [*notes, *(["Set the environment variables above."] if headers else [])]


def action_for(tool: Tool, connection: str) -> tuple[Table, list[str]]:
    """Always a write: what a server hints about its tools is not checked by anyone."""
    schema, hints = as_table(tool.listed.get("inputSchema")), as_table(tool.listed.get("annotations"))
    inputs = Inputs(Document(schema, None), "POST", "")
    inputs.add_body({"content": {"application/json": {"schema": schema}}})
    title = sentence(tool.listed.get("title") or hints.get("title"), 80).rstrip(".")
    settings: Table = {
        "title": title,
        "description": sentence(tool.listed.get("description")) or title,
        "examples": [title] if title else None,
        "connection": connection,
        **inputs.settings(),
    }
    settings = {key: value for key, value in settings.items() if value}
    shape: Table = {key: settings.pop(key) for key in ("params", "body") if key in settings}
    settings |= {"tool": tool.id, **shape, "approval": True}
    check(settings, connection)
    return settings, [
        *notes_on(inputs, is_read=False),
        *(_SAID_TO_READ if hints.get("readOnlyHint") is True else ()),
    ]

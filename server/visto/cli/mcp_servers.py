"""For `visto check --live`: whether each MCP server answers, and has the tools that actions name."""

import asyncio
from collections.abc import Iterator

import httpx2

from visto.actions.connections.credentials import Credentials, NoToken
from visto.actions.connections.mcp.session import NotReady, Session, Table, table_at
from visto.actions.connections.mcp.tools import list_tools
from visto.cli.openapi.document import as_list
from visto.cli.openapi.printing import one_line
from visto.clock import system_clock
from visto.config import Action, Config
from visto.config.values import suggest

SECONDS = 30


async def faults(config: Config, http: httpx2.AsyncClient) -> dict[str, str | None]:
    """By the key in visto.toml. None says that it works."""
    names = [name for name, connection in config.connections.items() if connection.mcp]
    found = await asyncio.gather(*(_of_server(config, http, name) for name in names))
    return {key: fault for each in found for key, fault in each.items()}


async def _of_server(config: Config, http: httpx2.AsyncClient, name: str) -> dict[str, str | None]:
    connection, key = config.connections[name], f"connections.{name}.mcp"
    try:
        headers = await asyncio.wait_for(Credentials(connection, system_clock).headers(http), SECONDS)
        listed = await list_tools(Session(http, connection.address, headers), SECONDS)
    except NotReady as cause:
        return {key: str(cause)}
    except (NoToken, httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        return {key: "not tried, since no OAuth2 token was granted"}
    tools = {tool["name"]: tool for tool in listed}
    return {key: None} | {
        f"agents.{id}.actions.{called}.tool": one_line(". ".join(found))
        for id, agent in config.agents.items()
        for called, action in agent.actions.items()
        if action.connection == name and action.tool and (found := [*_of_action(action, tools)])
    }


def _of_action(action: Action, tools: dict[str, Table]) -> Iterator[str]:
    if not (tool := tools.get(action.tool or "")):
        yield f'the server has no tool "{action.tool}". {suggest(action.tool or "", tools)}'
        return
    schema, sent = table_at(tool, "inputSchema") or {}, action.params if action.body is None else action.body
    for name in map(str, as_list(schema.get("required"))):
        if name not in sent:
            yield f'the tool needs "{name}". Add a param so named, or set it in body'
    # A server drops an unknown argument without a word, and a refund without its amount may be a full one.
    if (known := table_at(schema, "properties")) and not schema.get("additionalProperties"):
        for name in sorted(sent.keys() - known.keys()):
            yield f'the tool takes no "{name}". {suggest(name, known)}'

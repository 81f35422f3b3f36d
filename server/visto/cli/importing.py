"""`visto import`: prints the operations of an OpenAPI document, or an MCP server's tools, as actions."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import click

from visto.cli import mcp_tools
from visto.cli.mcp_tools import Tool
from visto.cli.openapi import connections, printing
from visto.cli.openapi.document import Table, Unsupported, open_document
from visto.cli.openapi.operations import Operation, action_for, operations_in
from visto.config.connections import HEADER_NAME
from visto.config.values import suggest
from visto.errors import Problem

_HEADING = """\
# Actions from {source}. Each write waits for a member's approval, and no read is offered yet.
# Remove the params that a visitor should not choose, and then run `visto check`."""
_MANY = 20

T = TypeVar("T", Operation, Tool)
Printed = tuple[Table, list[str]]


@click.command("import")
@click.argument("source", metavar="FILE_OR_URL")
@click.option(
    "--only", multiple=True, metavar="NAME", help="An operation's id or a tool's name. Repeat it for more."
)
@click.option("--agent", default="support", show_default=True, help="The agent that gets the actions.")
@click.option("--connection", metavar="NAME", help="A connection that you have, in place of a new one.")
@click.option(
    "--header", "headers", multiple=True, metavar='"NAME: VALUE"', help="A credential for an MCP server."
)
def import_actions(
    source: str, only: tuple[str, ...], agent: str, connection: str | None, headers: tuple[str, ...]
) -> None:
    """Print actions as TOML, from an OpenAPI 3 document in JSON or YAML, or from an MCP server."""
    credentials = dict(map(_header, headers))
    try:
        document = open_document(source)
    except Problem as no_document:
        if not re.match("https?://", source, re.IGNORECASE):
            raise
        name = connection or mcp_tools.name_for(source)
        tools = _chosen(mcp_tools.tools_at(source, credentials, no_document), only, "tool")
        tables = [*_tables(tools, partial(mcp_tools.action_for, connection=name), agent, only).values()]
        if not tables:
            raise Problem("The server has no tool that can be imported.") from None
        origin, own = "an MCP server", mcp_tools.connection_for(source, name, credentials)
    else:
        name = connection or connections.name_for(document)
        operations = _chosen(operations_in(document), only, "operation")
        if not (found := _tables(operations, partial(action_for, document, connection=name), agent, only)):
            raise Problem("The document has no operation that can be imported.")
        tables = [*found.values()]
        origin, own = "an OpenAPI document", connections.connection_for(document, name, [*found])
    new = [] if connection else [printing.table(("connections", name), *own)]
    click.echo("\n\n".join([_HEADING.format(source=origin), *new, *tables]).encode())
    if len(tables) > _MANY and not only:
        click.echo(f"That is {len(tables)} actions. Choose those that you need with --only NAME.", err=True)


def _header(line: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in line.partition(":"))
    if not (HEADER_NAME.fullmatch(name) and value and value.isascii() and value.isprintable()):
        raise Problem('Write a header as --header "Authorization: Bearer TOKEN".')
    return name, value


def _tables(
    operations: Sequence[T], action_of: Callable[[T], Printed], agent: str, only: Sequence[str]
) -> dict[T, str]:
    tables = {}
    for one in operations:
        try:
            tables[one] = printing.table(("agents", agent, "actions", one.name), *action_of(one))
        except Unsupported as cause:
            sentence = printing.one_line(f"{one.name} cannot be imported: {cause}.")
            if only:
                raise Problem(sentence) from None
            click.echo(sentence, err=True)
    return tables


def _chosen(operations: Sequence[T], only: Sequence[str], kind: str) -> Sequence[T]:
    known = {name for operation in operations for name in (operation.name, operation.id)}
    for name in only:
        if name not in known:
            hint = suggest(name, known)
            hint = hint if len(hint) < 500 else "Without --only, all of them are printed."
            raise Problem(printing.one_line(f'No {kind} "{name}". {hint}'))
    return [one for one in operations if not only or one.name in only or one.id in only]

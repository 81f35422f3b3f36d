"""`visto import`: prints the operations of an OpenAPI document as actions."""

from collections.abc import Sequence

import click

from visto.cli.openapi import connections, printing
from visto.cli.openapi.document import Unsupported, open_document
from visto.cli.openapi.operations import Operation, action_for, operations_in
from visto.config.values import suggest
from visto.errors import Problem

_HEADING = """\
# Actions from an OpenAPI document. Each write waits for a member's approval, and no read is offered yet.
# Remove the params that a visitor should not choose, and then run `visto check`."""
_MANY = 20


@click.command("import")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--only", multiple=True, metavar="NAME", help="An operation's id. Repeat it for several.")
@click.option("--agent", default="support", show_default=True, help="The agent that gets the actions.")
@click.option("--connection", metavar="NAME", help="A connection that you have, in place of a new one.")
def import_actions(source: str, only: tuple[str, ...], agent: str, connection: str | None) -> None:
    """Print actions as TOML, from an OpenAPI 3 document in JSON or YAML."""
    document = open_document(source)
    operations = _chosen(operations_in(document), only)
    name, tables = connection or connections.name_for(document), {}
    for operation in operations:
        try:
            tables[operation] = printing.table(
                ("agents", agent, "actions", operation.name), *action_for(document, operation, name)
            )
        except Unsupported as cause:
            sentence = printing.one_line(f"{operation.name} cannot be imported: {cause}.")
            if only:
                raise Problem(sentence) from None
            click.echo(sentence, err=True)
    if not tables:
        raise Problem("The document has no operation that can be imported.")
    own = printing.table(("connections", name), *connections.connection_for(document, name, [*tables]))
    click.echo("\n\n".join([_HEADING, *([] if connection else [own]), *tables.values()]).encode())
    if len(tables) > _MANY and not only:
        click.echo(f"That is {len(tables)} actions. Choose those that you need with --only NAME.", err=True)


def _chosen(operations: Sequence[Operation], only: Sequence[str]) -> Sequence[Operation]:
    known = {name for operation in operations for name in (operation.name, operation.id)}
    for name in only:
        if name not in known:
            hint = suggest(name, known)
            hint = hint if len(hint) < 500 else "Without --only, all of them are printed."
            raise Problem(printing.one_line(f'No operation "{name}". {hint}'))
    return [one for one in operations if not only or one.name in only or one.id in only]

"""`visto token`."""

from pathlib import Path

import click

from visto.cli.options import config_option
from visto.clock import timestamp
from visto.config import load
from visto.errors import NotFound
from visto.protocol import storable
from visto.store import Store, Tx
from visto.store.tables import Member
from visto.team import members, passes
from visto.team.passes import PassKind


@click.group()
def token() -> None:
    """Manage tokens for the staff API."""


@token.command()
@click.argument("email")
@click.option("--name", help="What it is for.")
@config_option
def create(email: str, name: str | None, file: Path) -> None:
    """Print a new token with that member's rights. It cannot be shown again."""
    name = name and storable(name)
    with Store(load(file).database_url) as store:
        click.echo(
            store.write_now(lambda tx: passes.issue(tx, members.named(tx, email), PassKind.TOKEN, name=name))
        )


@token.command("list")
@click.argument("email", required=False)
@config_option
def list_tokens(email: str | None, file: Path) -> None:
    """List the tokens' ids, members, dates and names."""

    def rows(tx: Tx) -> list[list[str]]:
        held = passes.tokens(tx, members.named(tx, email) if email else None)
        return [
            [one.id, tx.one(Member, one.member_id).email, timestamp(one.created_at), one.name or ""]
            for one in held
        ]

    with Store(load(file).database_url) as store:
        for row in store.read_now(rows):
            click.echo("\t".join(row).rstrip())


@token.command()
@click.argument("which", metavar="ID_OR_TOKEN")
@config_option
def revoke(which: str, file: Path) -> None:
    """Revoke a token, named by its id or by itself."""

    def revoke(tx: Tx) -> None:
        by_id = next((one for one in passes.tokens(tx) if one.id == which), None)
        if not (held := by_id or passes.find(tx, which, PassKind.TOKEN)):
            raise NotFound("No such token. `visto token list` shows their ids.")
        passes.revoke(tx, held)

    with Store(load(file).database_url) as store:
        store.write_now(revoke)
    click.echo("Revoked.")

"""`visto member` and `visto token`."""

import sys
from pathlib import Path

import click

from visto.cli.options import config_option, known_url
from visto.clock import timestamp
from visto.config import Config, load
from visto.db import Store, Tx, audit
from visto.db.tables import Member
from visto.errors import NotFound, Problem
from visto.protocol import storable
from visto.team import Access, api_tokens, auth_tokens, members, passwords
from visto.team.auth_tokens import TokenKind


@click.group()
def member() -> None:
    """Manage who is on the team."""


@member.command()
@click.argument("email")
@click.option("--role", required=True, help="owner, admin, editor, viewer, or one declared in the file.")
@click.option("--agent", "agents", multiple=True, help="Limit them to this agent. Can be repeated.")
@click.option("--password-stdin", is_flag=True, help="Read their password from standard input.")
@config_option
def add(email: str, role: str, agents: tuple[str, ...], password_stdin: bool, file: Path) -> None:
    """Add a member. Without a password, print a one-time link to set one."""
    config = load(file)
    if password_stdin and not config.sign_in.passwords:
        raise Problem("sign_in.passwords is false. Leave --password-stdin out, and you get a link instead.")
    typed = sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n") if password_stdin else None
    password_hash = None if typed is None else passwords.hash_password(typed)

    def add(tx: Tx) -> str:
        added = members.add(tx, config, email, role, agents, password_hash=password_hash)
        return f"Added {added.email} as {role}." + (
            "" if password_hash else f" {_invitation(tx, config, email)}"
        )

    with Store(config.database_url) as store:
        click.echo(store.write_now(add))


@member.command("list")
@config_option
def list_members(file: Path) -> None:
    """List the members, with their roles and agents."""
    with Store(load(file).database_url) as store:
        for one in store.read_now(members.everyone):
            click.echo(f"{one.email}\t{one.role}\t{', '.join(one.agents or ['all agents'])}")


@member.command()
@click.argument("email")
@config_option
def remove(email: str, file: Path) -> None:
    """Remove a member, and end their sessions and tokens."""
    with Store(load(file).database_url) as store:
        store.write_now(lambda tx: members.remove(tx, members.named(tx, email)))
    click.echo(f"Removed {email}.")


@member.command()
@click.argument("email")
@config_option
def link(email: str, file: Path) -> None:
    """Print a new one-time link with which a member sets a password or a passkey."""
    config = load(file)
    with Store(config.database_url) as store:
        click.echo(store.write_now(_invitation, config, email))


def _invitation(tx: Tx, config: Config, email: str) -> str:
    secret = auth_tokens.issue(tx, members.named(tx, email), TokenKind.PASSWORD_LINK)
    url = known_url(tx, config)
    link = auth_tokens.link_to(url or config.public_url, secret)
    advice = "" if url else " (change its port if you will serve on another)"
    effect = "sets their password" if config.sign_in.passwords else "signs them in or adds a passkey"
    return f"This link {effect}, once, within three days{advice}:\n{link}"


@click.group()
def token() -> None:
    """Manage tokens for the staff API and for MCP."""


@token.command()
@click.argument("email")
@click.option("--name", help="What it is for.")
@click.option("--mcp", metavar="NAME", help="Make it for the outside agent of this name. It only opens MCP.")
@config_option
def create(email: str, name: str | None, mcp: str | None, file: Path) -> None:
    """Print a new token with that member's rights. It cannot be shown again."""
    if name is not None and mcp is not None:
        raise click.UsageError("--mcp names the token already. Leave --name out.")
    config = load(file)

    def create(tx: Tx) -> str:
        holder = members.named(tx, email)
        if mcp is None:
            return auth_tokens.issue(tx, holder, TokenKind.TOKEN, name=name and storable(name))
        return api_tokens.create(tx, Access(holder, config), storable(mcp), for_mcp=True, by=audit.SYSTEM)[1]

    with Store(config.database_url) as store:
        click.echo(store.write_now(create))


@token.command("list")
@click.argument("email", required=False)
@config_option
def list_tokens(email: str | None, file: Path) -> None:
    """List the tokens' ids, members, dates and names, and which of them agents hold."""

    def rows(tx: Tx) -> list[list[str]]:
        held = auth_tokens.tokens(tx, members.named(tx, email) if email else None)
        return [
            [
                *(one.id, tx.one(Member, one.member_id).email, timestamp(one.created_at), one.name or ""),
                "only MCP" if one.for_mcp else "only files" if one.only_files else "",
            ]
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
        by_id = next((one for one in auth_tokens.tokens(tx) if one.id == which), None)
        if not (held := by_id or auth_tokens.find(tx, which, TokenKind.TOKEN)):
            raise NotFound("No such token. `visto token list` shows their ids.")
        auth_tokens.revoke(tx, held)

    with Store(load(file).database_url) as store:
        store.write_now(revoke)
    click.echo("Revoked.")

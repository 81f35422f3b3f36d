"""`visto member`."""

import sys
from pathlib import Path

import click

from visto.cli.addresses import known_url
from visto.cli.options import config_option
from visto.config import Config, load
from visto.store import Store, Tx
from visto.team import members, passes, passwords
from visto.team.passes import PassKind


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
    """Print a new one-time link with which a member sets their password."""
    config = load(file)
    with Store(config.database_url) as store:
        click.echo(store.write_now(_invitation, config, email))


def _invitation(tx: Tx, config: Config, email: str) -> str:
    secret = passes.issue(tx, members.named(tx, email), PassKind.PASSWORD_LINK)
    url = known_url(tx, config)
    link = passes.link_to(url or config.public_url, secret)
    advice = "" if url else " (change its port if you will serve on another)"
    return f"This link sets their password, once, within three days{advice}:\n{link}"

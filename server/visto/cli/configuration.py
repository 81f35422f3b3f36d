"""`visto init` and `visto check`."""

import asyncio
import os
import secrets
import shlex
from collections.abc import Awaitable, Iterator
from importlib.resources import files
from pathlib import Path

import click
import httpx2

from visto.actions.connections import new_http_client
from visto.actions.connections.credentials import token_fault
from visto.cli import mcp_servers, options, sources
from visto.cli.options import config_option
from visto.config import Config, ConfigError
from visto.config.connections import OAuth2
from visto.config.loading import examine, read
from visto.config.sign_in import REDIRECT_PATH
from visto.config.values import Fault, suggest
from visto.errors import Problem
from visto.notify import smtp
from visto.notify.slack_app import setup
from visto.notify.slack_app.api import Api
from visto.team.passkeys.sites import Site

_TOKEN_SECONDS = 30

_NEXT = """\
Wrote {folder}/visto.toml and {folder}/faq/faq.en.md. Next:

  1. Put your site, your API and its actions in visto.toml, and your answers in faq/.
  2. visto check{flag}
  3. visto member add you@example.com --role owner{flag}
  4. visto serve{flag}
  5. Open the link from step 3, and add this to your pages:
     <script src="http://127.0.0.1:8000/widget.js" data-agent="support" async
       onerror="setTimeout(() => this.replaceWith(\
new Range().createContextualFragment(this.outerHTML)), 5000)"></script>
  6. Write "Please call me back" in the chat, and decide the request in the inbox.

docs/getting-started.md goes on to a refund through your own API."""


async def try_services(config: Config) -> dict[str, str | None]:
    """Try each outside service. Gives its fault, or None, by its key in visto.toml."""
    tries: dict[str, Awaitable[str | None]] = {}
    async with new_http_client() as http:
        for name, agent in config.agents.items():
            if agent.model:
                from visto.agent.model.provider import model_fault  # Its libraries are slow to import.

                tries[f"agents.{name}.model"] = model_fault(agent.model)
        if config.mail:
            tries["mail"] = _mail_fault(config)
        if oidc := config.sign_in.oidc:
            from visto.team.oidc.steps import fault_of  # Its libraries are slow to import.

            tries["sign_in.oidc"] = fault_of(http, oidc, config.public_url + REDIRECT_PATH)
        for name, connection in config.connections.items():
            if isinstance(connection.auth, OAuth2):
                tries[f"connections.{name}.auth"] = _token_fault(http, connection.auth)
        tried = dict(zip(tries, await asyncio.gather(*tries.values()), strict=True))
        tried |= await mcp_servers.faults(config, http)
        return tried | (await setup.faults(config, Api(config.slack, http)) if config.slack else {})


async def _mail_fault(config: Config) -> str | None:
    try:
        await smtp.sign_in(config)
    except Problem as problem:
        return str(problem)
    return None


async def _token_fault(http: httpx2.AsyncClient, auth: OAuth2) -> str | None:
    try:
        return await asyncio.wait_for(token_fault(http, auth), _TOKEN_SECONDS)
    except TimeoutError:
        return f"the token address did not answer within {_TOKEN_SECONDS} s"


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write a starter configuration."""
    targets = {"visto.toml": folder / "visto.toml", "faq.en.md": folder / "faq" / "faq.en.md"}
    for target in targets.values():
        if target.exists():
            raise click.ClickException(
                f"{target} already exists, and was left as it is. Name another folder."
            )
    (folder / "faq").mkdir(parents=True, exist_ok=True)
    targets["visto.toml"].touch(mode=0o600)  # It holds a secret.
    for name, target in targets.items():
        starter = (files("visto.cli") / "starter" / name).read_bytes()
        target.write_bytes(starter.replace(b"NEW_SECRET", secrets.token_urlsafe(32).encode()))
    click.echo(
        _NEXT.format(
            folder=folder, flag="" if folder == Path() else f" -c {shlex.quote(str(targets['visto.toml']))}"
        )
    )


@click.command()
@click.option(
    "--live",
    is_flag=True,
    help="Also try each model, site, OAuth2 client, MCP server, mail server, Slack app and sign-in provider.",
)
@config_option
def check(live: bool, file: Path) -> None:
    """Validate the configuration, its knowledge and what was saved in the inbox."""
    config, faults = examine(read(file), file, os.environ)
    if not config:
        raise ConfigError(file, faults)
    read_files, unread = sources.read_files(config)
    faults += [*unread, *_model_faults(config)]
    is_whole = not faults
    if not any(fault.key in ("server", "server.database") for fault in faults):
        config, broken = options.with_saved(config)
        faults += broken if is_whole else []  # A fault in the file can make saved actions look broken.
    if live:
        sites, unread = sources.crawled_sites(config)
        faults += unread
        tried = asyncio.run(try_services(config))
        faults += [Fault(key, fault) for key, fault in tried.items() if fault]
        for key in (key for key, fault in tried.items() if not fault):
            click.echo(f"{key} works.")
    if faults:
        raise ConfigError(file, faults)
    if not live:
        sites = sources.stored_sites(config)
    saved = sources.saved(config)
    click.echo(f"{file} is valid.")
    for name, agent in config.agents.items():
        kind = "guided"
        if agent.model:
            kind = "over AG-UI" if agent.model.provider == "ag-ui" else f"model {agent.model.name}"
        waiting = sum(action.needs_approval for action in agent.actions.values())
        counts = (
            f"needing approval {waiting}, answers {sources.count(read_files[name], sites[name], saved[name])}"
        )
        click.echo(f"  {name} ({kind}): actions {len(agent.actions)}, {counts}")
        for line in sources.report(read_files[name], sites[name], saved[name]):
            click.echo(f"    {line}")
    for line in _sign_in_notes(config):
        click.echo(f"  sign_in: {line}")


def _sign_in_notes(config: Config) -> Iterator[str]:
    if config.sign_in.oidc:
        advice = "" if config.server.public_url else " (set server.public_url if that is not Visto's address)"
        yield f"register the redirect address {config.public_url}{REDIRECT_PATH} at the provider{advice}"
    elif not config.sign_in.passwords and (obstacle := Site.at(config.public_url, "localhost").obstacle):
        yield f"only a link from `visto member link` can sign anyone in at {config.public_url}. {obstacle}"


def check_knowledge(config: Config, file: Path) -> None:
    if faults := sources.read_files(config)[1]:
        raise ConfigError(file, faults)


def _model_faults(config: Config) -> Iterator[Fault]:
    for name, agent in config.agents.items():
        if agent.model and agent.model.settings:
            from visto.agent.model.clients import known_settings  # Its libraries are slow to import.

            known = known_settings(agent.model)
            for key in sorted(agent.model.settings.keys() - known):
                hint = f"{suggest(key, known)} A field of the server's own goes in extra_body"
                yield Fault(f"agents.{name}.model.settings.{key}", f"the model would ignore this. {hint}")

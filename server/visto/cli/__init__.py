"""The `visto` command."""

from pkgutil import resolve_name

import click

from visto.cli.options import Commands

_COMMANDS = {
    "demo": "demo:demo",
    "init": "configuration:init",
    "check": "configuration:check",
    "download": "download:download",
    "serve": "serving:serve",
    "member": "members:member",
    "token": "members:token",
    "try": "trial:try_action",
    "import": "importing:import_actions",
    "slack-manifest": "slack:slack_manifest",
    "simulate": "simulate:simulate",
    "backup": "database:backup",
    "restored": "database:restored",
    "copy": "database:copy",
    "test-server": "test_server:test_server",
}


class _LazyCommands(Commands):
    """Imports only the command that is run, so that a server starts without the demo and the test kit."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"visto.cli.{_COMMANDS[cmd_name]}") if cmd_name in _COMMANDS else None


@click.group(cls=_LazyCommands)
@click.version_option(package_name="visto")
def main() -> None:
    """A chat agent whose risky actions wait for your team's approval."""

"""The `visto` command."""

import click

from visto.cli import configuration, demo, members, sealed, serving, simulate, tokens, trial, upkeep
from visto.cli.options import Commands


@click.group(cls=Commands)
@click.version_option(package_name="visto")
def main() -> None:
    """A chat agent whose risky actions wait for your team's approval."""


main.add_command(demo.demo)
main.add_command(configuration.init)
main.add_command(configuration.check)
main.add_command(serving.serve)
main.add_command(members.member)
main.add_command(tokens.token)
main.add_command(trial.try_action)
main.add_command(simulate.simulate)
main.add_command(upkeep.backup)
main.add_command(upkeep.restored)
main.add_command(upkeep.copy)
main.add_command(sealed.test_server)

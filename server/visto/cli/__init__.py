"""The `visto` command."""

import click

from visto.cli import configuration, database, demo, members, serving, simulate, test_server, trial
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
main.add_command(members.token)
main.add_command(trial.try_action)
main.add_command(simulate.simulate)
main.add_command(database.backup)
main.add_command(database.restored)
main.add_command(database.copy)
main.add_command(test_server.test_server)

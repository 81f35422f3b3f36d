"""`visto simulate`: plays customers against an agent, and reports what was not as expected."""

import asyncio
import textwrap
from pathlib import Path

import click

from visto.cli.configuration import check_knowledge
from visto.cli.options import config_option, read_database, with_saved
from visto.config import load
from visto.db.tables import SavedAnswer
from visto.knowledge import copying
from visto.masking import mask_text
from visto.testing.simulation import Played, load_script, play
from visto.testing.simulation.expectations import lines


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-v", "--verbose", is_flag=True, help="Print the conversations that pass as well.")
@config_option
def simulate(path: Path, verbose: bool, file: Path) -> None:
    """Play the customers in FILE against an agent, and check what is expected.

    It uses a throwaway database. Reads are sent; no write is sent or announced.
    """
    config, _ = with_saved(load(file))
    check_knowledge(config, file)
    script = load_script(path, config)
    waiting, total = iter(range(1, len(script.conversations) + 1)), len(script.conversations)

    def progress(played: Played, is_over: bool) -> None:
        if is_over:
            click.echo(
                click.style(" FAILED", fg="red") if played.failures else click.style(" ok", fg="green")
            )
        else:
            click.echo(
                "." if played.exchanges else f"[{next(waiting)}/{total}] {played.conversation.name} ",
                nl=False,
            )

    knowledge = read_database(config, SavedAnswer, copying.read, "The knowledge in the database")
    results = asyncio.run(play(config, script, progress, knowledge))
    for played in results:
        if played.failures or verbose:
            _report(played)
    failed = sum(bool(played.failures) for played in results)
    click.echo(f"\n{total - failed} passed, {failed} failed.")
    if failed:
        raise SystemExit(1)


def _report(played: Played) -> None:
    click.secho(f"\n{played.conversation.name}", bold=True)
    for number, exchange in enumerate(played.exchanges, 1):
        for who, what in lines(exchange):
            margin = f"{number if who == 'customer' else '':>3} {who:<9}"
            click.echo(margin + textwrap.indent(_printable(what), " " * len(margin)).lstrip())
    for failure in played.failures:
        click.secho(f"  FAILED {_printable(failure)}", fg="red")


def _printable(text: str) -> str:
    """A model's or an API's words must not steer the terminal."""
    return "".join(one if one.isprintable() or one == "\n" else " " for one in mask_text(text))

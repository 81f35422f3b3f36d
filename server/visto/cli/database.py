"""`visto backup`, `visto restored` and `visto copy`."""

from pathlib import Path

import click

from visto import backup as backups
from visto.cli.options import config_option
from visto.config import load
from visto.config.root import POSTGRESQL, with_driver
from visto.db import Store


@click.command()
@click.argument("target", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@config_option
def backup(target: Path, file: Path) -> None:
    """Write a copy of the database, also while Visto is serving."""
    paused = backups.back_up(load(file).database_url, target)
    click.echo(f"Wrote {target}. Unfinished requests, paused in the copy: {paused}.")


@click.command()
@config_option
def restored(file: Path) -> None:
    """Pause what was unfinished in a restored database. Run it before Visto serves again."""
    with Store(load(file).database_url) as store:
        paused = store.write_now(backups.pause_unfinished)
    click.echo(f"Unfinished requests, now paused: {paused}. The inbox lists them under “Needs attention”.")


@click.command()
@click.argument("url")
@config_option
def copy(url: str, file: Path) -> None:
    """Copy a stopped SQLite installation into the empty PostgreSQL database at URL."""
    if not url.startswith(POSTGRESQL):
        raise click.BadParameter('write "postgresql://USER:PASSWORD@HOST/NAME"', param_hint="URL")
    rows = backups.move_to_postgresql(load(file).database_url, with_driver(url))
    click.echo(
        f"Copied {rows:,} rows. Now set server.database to that address.\n"
        "The SQLite file is as it was. Before you ever serve from it again, run `visto restored` on it."
    )

"""`visto test-server`."""

import json
import logging
import signal
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event

import click

from visto.cli.options import config_option

_PORT = click.IntRange(0, 65535)


@click.command("test-server")
@config_option
@click.option("--port", type=_PORT, default=8100, show_default=True, help="Visto's port; 0 takes a free one.")
@click.option("--control-port", type=_PORT, default=8101, show_default=True, help="The control API's port.")
@click.option("--origin", "origins", multiple=True, help="A site that may embed the widget. Can be repeated.")
@click.option(
    "--real", multiple=True, help="A part to leave unsealed, such as connections.shop. Can be repeated."
)
def test_server(
    file: Path, port: int, control_port: int, origins: tuple[str, ...], real: tuple[str, ...]
) -> None:
    """Serve a sealed, throwaway Visto for browser tests, and an API that controls it."""
    # Imported here, so that a production server never loads the kit.
    from visto.testing.control import Control, addresses
    from visto.testing.http import Listener
    from visto.testing.server import Visto

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that SIGTERM also removes the database.
    try:
        control = Control(partial(Visto, file, port=port, origins=origins, real=real))
    except (ValueError, ModuleNotFoundError) as error:
        raise click.ClickException(str(error)) from None
    with (
        suppress(KeyboardInterrupt),
        closing(control),
        closing(Listener(control.answer, control_port)) as api,
    ):
        click.echo(json.dumps({**addresses(control.bench), "control": api.url}))
        while not Event().wait(1):  # On Windows, a wait without a limit cannot be interrupted.
            pass

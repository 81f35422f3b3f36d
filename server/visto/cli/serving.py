"""`visto serve`."""

import logging
from pathlib import Path

import click
import uvicorn

from visto.app import App
from visto.cli.configuration import count_answers
from visto.cli.options import config_option
from visto.config import load
from visto.store import Store
from visto.web.server import uvicorn_config


@click.command()
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(file: Path, host: str, port: int) -> None:
    """Serve the chat, the inbox and the API."""
    config = load(file)
    count_answers(config, file)
    with Store(config.database_url):  # A fault is one line here, and a traceback once the server is starting.
        pass
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    uvicorn.Server(uvicorn_config(App(config), host, port, log_level="info")).run()

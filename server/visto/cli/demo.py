"""`visto demo`."""

import errno
import logging
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import uvicorn

from visto.demo.site import COLLEAGUE, OWNER, Demo
from visto.web.server import Server, uvicorn_config

_HOST = "127.0.0.1"
_WELCOME = """
  Shop:           {url}
  Inbox:          {link}
  Second member:  {second_link}
  Mail:           {url}/mail

  Ask the shop's chat for a refund, then approve it in the inbox. Each inbox link signs you in, once.
  A refund above 100 also needs the second member: open that link in a private window.
  Ctrl+C stops the demo, and nothing is kept.
"""


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--model", help="Let this language model answer. Its key is read from MODEL_KEY.")
@click.option(
    "--provider", type=click.Choice(["openai", "anthropic"]), help="Its protocol; by default openai."
)
@click.option("--base-url", help="Its address, if it is not the provider's own.")
def demo(port: int, model: str | None, provider: str | None, base_url: str | None) -> None:
    """Serve a sample shop with the chat and the inbox."""
    table = _model_table(model, provider, base_url)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that SIGTERM also removes the database.
    with (
        suppress(KeyboardInterrupt),
        _listen(port) as listening,
        TemporaryDirectory(prefix="visto-") as folder,
    ):
        url = f"http://{_HOST}:{listening.getsockname()[1]}"
        site = Demo(url, Path(folder), table)
        welcome = _WELCOME.format(
            url=url, link=site.invite(OWNER, "owner"), second_link=site.invite(COLLEAGUE, "admin")
        )
        _DemoServer(uvicorn_config(site.app, _HOST, port), welcome).run([listening])


class _DemoServer(Server):
    """A server that prints its addresses once it is ready."""

    def __init__(self, config: uvicorn.Config, welcome: str) -> None:
        super().__init__(config)
        self._welcome = welcome

    async def main_loop(self) -> None:
        click.echo(self._welcome)
        await super().main_loop()


def _model_table(name: str | None, provider: str | None, base_url: str | None) -> dict[str, str] | None:
    if not name:
        if provider or base_url:
            raise click.UsageError("Name the model too, with --model.")
        return None
    key = os.environ.get("MODEL_KEY", "").strip()
    if not (key or base_url):
        raise click.UsageError(
            "Set MODEL_KEY to the model's key, or give the --base-url of one that needs none."
        )
    table = {"name": name, "provider": provider or "openai", "base_url": base_url, "api_key": key}
    return {setting: value for setting, value in table.items() if value}


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        fix = "Choose another with `visto demo --port NUMBER` or `make demo PORT=NUMBER`."
        raise click.ClickException(f"Port {port} {cause}. {fix}") from None

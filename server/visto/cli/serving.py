"""`visto serve`."""

import gc
import socket
import sys
from contextlib import suppress
from pathlib import Path

import click

from visto import logs
from visto.app import App
from visto.cli.configuration import count_answers
from visto.cli.options import config_option
from visto.config import load
from visto.store import Store
from visto.web.server import Server, uvicorn_config


@click.command()
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--log-level", type=click.Choice(["info", "warning"]), default="info", show_default=True)
def serve(file: Path, host: str, port: int, log_level: str) -> None:
    """Serve the chat, the inbox and the API."""
    config = load(file)
    count_answers(config, file)
    with Store(config.database_url):  # A fault is one line here, and a traceback once the server is starting.
        pass
    logs.start(log_level)
    _allow_many_sockets()
    with suppress(KeyboardInterrupt):
        _Tuned(uvicorn_config(App(config), host, port)).run()


class _Tuned(Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # The modules live for ever, and a collection that walks them stalls every socket.
        gc.set_threshold(10_000)  # A turn's objects are freed without it, before they are ever walked.
        sys.setswitchinterval(0.001)  # After each statement, a rule waits this long for a busy event loop.
        host, port = self.servers[0].sockets[0].getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        click.echo(f"Visto is serving on {url}. The inbox is at {url}/inbox")


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # macOS names a limit that it does not grant.
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

"""`visto serve`."""

import gc
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import click
import uvicorn

from visto import logs
from visto.app import App
from visto.cli import options
from visto.cli.options import config_option
from visto.db import Store
from visto.db.engines import only_server
from visto.reloading.reloader import Reloader
from visto.web.server import Server, uvicorn_config


@click.command()
@config_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--log-level", type=click.Choice(["info", "warning"]), default="info", show_default=True)
def serve(file: Path, host: str, port: int, log_level: str) -> None:
    """Serve the chat, the inbox and the API."""
    reloader = Reloader(file)
    config = reloader.contents.config
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: reloader.ask())
    # Open the database first: a fault is one line here, but a traceback once uvicorn is starting.
    with only_server(config.database_url), Store(config.database_url):
        pass
    logs.start(log_level)
    _allow_many_sockets()
    # Links need the port, so with --port 0 the socket is bound before the app is made.
    chosen = None if port else socket.create_server((host, 0), family=_family_of(host))
    url = options.url_of(host, chosen.getsockname()[1] if chosen else port)
    reloader.served_at(url)
    app = App(reloader, download=True)
    with suppress(KeyboardInterrupt):
        _TunedServer(uvicorn_config(app, host, port), app.store, url).run([chosen] if chosen else None)


def _family_of(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


class _TunedServer(Server):
    def __init__(self, config: uvicorn.Config, store: Store, url: str) -> None:
        super().__init__(config)
        self._store, self._url = store, url

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # Modules are never freed, and a collection that walks them stalls every socket.
        gc.set_threshold(10_000)  # Reference counting frees a turn's objects, so collections can be rare.
        sys.setswitchinterval(0.001)  # After each statement, a database thread waits this long for the GIL.
        await self._store.write(options.remember, self._url)
        click.echo(f"Visto is serving on {self._url}. The inbox is at {self._url}/inbox")


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # macOS names a limit that it does not grant.
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

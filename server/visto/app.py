"""The only wiring."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.types import ASGIApp, Receive, Scope, Send

from visto.actions import Catalog, Reader
from visto.actions.connections import Client, new_http_client
from visto.actions.targets import Targets
from visto.agent import Previews, Procedures, Turns
from visto.approvals import StaffFiling
from visto.approvals.execution import Executor
from visto.clock import Clock, system_clock
from visto.config import Config
from visto.db import Store
from visto.db.engines import only_server
from visto.db.workers import Worker
from visto.generations import Generation, Generations
from visto.housekeeping import Housekeeping
from visto.i18n import detection
from visto.knowledge.answers import Files
from visto.knowledge.indexes import KnowledgeIndexes
from visto.knowledge.meaning.background import Encoding
from visto.knowledge.site.worker import Crawler
from visto.notify import Dispatcher, Sender
from visto.notify.slack_app.api import Api
from visto.notify.slack_app.presses import Presses
from visto.reloading.reloader import Reloader
from visto.web.proxies import behind, with_sub_path
from visto.web.routes import routes
from visto.web.server import stopping_cleanly
from visto.web.services import Services
from visto.web.socket import Endpoint

MAX_BODY_BYTES = 1_000_000


class App:
    """Visto as an ASGI app. Its database and workers run while `lifespan` is entered."""

    def __init__(
        self, config: Config | Reloader, clock: Clock = system_clock, *, download: bool = False
    ) -> None:
        """With a reloader, it follows the changes of its files.

        With `download`, the encoder's model is fetched in the background if it is missing.
        """
        self._reloader = config if isinstance(config, Reloader) else None
        self.config = config.contents.config if isinstance(config, Reloader) else config
        self.store, self._download = Store(self.config.database_url, clock), download
        self._previews, self._sockets = Previews(), Endpoint(clock)
        self._generations: Generations | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Starlette(lifespan=self.lifespan)(scope, receive, send)
        elif self._generations:
            await self._generations(scope, receive, send)
        else:
            raise RuntimeError("Visto is not running. The app that mounts it must enter its `lifespan`.")

    @asynccontextmanager
    async def lifespan(self, _host: object = None) -> AsyncIterator[None]:
        """What is made here outlasts a reload, so it must not keep the configuration."""
        async with AsyncExitStack() as running:
            running.enter_context(only_server(self.config.database_url))
            running.enter_context(stopping_cleanly())
            running.enter_context(self.store)
            self._http = await running.enter_async_context(new_http_client())
            self._encoding = Encoding(self.config)
            await running.enter_async_context(self._encoding.running(download=self._download))
            generations = Generations()
            await running.enter_async_context(generations.running())
            files = self._reloader.contents.knowledge if self._reloader else None
            await generations.start(self._build(self.config, files))
            self._generations = generations
            if self._reloader:
                await running.enter_async_context(self._reloader.running(self.store, self.use))
            warming_up = asyncio.create_task(asyncio.to_thread(detection.warm_up))
            running.callback(warming_up.cancel)
            yield

    async def use(self, config: Config, files: Files | None = None) -> None:
        """Serve with another configuration from now on. If it cannot start, the present one stays."""
        assert self._generations
        new = await asyncio.to_thread(self._build, config, files)
        self._encoding.follow(config)
        for agent in config.agents:  # Meanwhile the old indexes answer, so no visitor waits for the new ones.
            await new.services.indexes.work(agent)
        await self._generations.start(new)
        self.config = config

    def _build(self, config: Config, files: Files | None) -> Generation:
        """What is made here is made again at each reload, on a thread."""
        store, http, previews, catalog = self.store, self._http, self._previews, Catalog(config)
        targets = Targets(Client(config.connections, http, store.clock))
        reader, indexes = Reader(targets), KnowledgeIndexes(store, catalog, self._encoding, files)
        workers: list[Worker] = [
            Executor(store, catalog, targets),
            Turns(store, catalog, reader, indexes, previews),
            Housekeeping(store, config),
            Procedures(store, catalog, reader),
            Dispatcher(store, catalog),
            Sender(store, catalog, http),
            Crawler(store, config, http),
            indexes,
        ]
        staff_filing = StaffFiling(store, catalog, reader)
        presses = Presses(store, catalog, Api(config.slack, http)) if config.slack else None
        if presses and presses.api.settings.app_token:
            from visto.notify.slack_app.socket_mode import (
                SocketMode,
            )  # Nothing else needs a WebSocket client.

            workers.append(SocketMode(store, presses))
        services = Services(
            config, store, catalog, reader, staff_filing, previews, indexes, slack_presses=presses
        )
        return Generation(
            services, _web(config, self._sockets), workers, [presses.running] if presses else []
        )


def _web(config: Config, sockets: Endpoint) -> ASGIApp:
    sub_path = urlsplit(config.public_url).path
    served = Starlette(routes=with_sub_path(sub_path, routes(config, sockets)), max_body_size=MAX_BODY_BYTES)

    async def with_prefix(scope: Scope, receive: Receive, send: Send) -> None:
        # A proxy that strips a sub-path leaves no trace of it, so the public address has the last word.
        await served({**scope, "visto.prefix": sub_path or scope.get("root_path", "")}, receive, send)

    return behind(config.server.trusted_proxies, with_prefix)

"""The only wiring."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send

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
from visto.housekeeping import Housekeeping
from visto.i18n import detection
from visto.knowledge.index import KnowledgeIndexes
from visto.knowledge.site.worker import Crawler
from visto.notify import Dispatcher, Sender
from visto.web.proxies import behind, with_sub_path
from visto.web.routes import routes
from visto.web.server import stopping_cleanly
from visto.web.services import Services

MAX_BODY_BYTES = 1_000_000


class App:
    """Visto as an ASGI app. Its database and workers run while `lifespan` is entered."""

    def __init__(self, config: Config, clock: Clock = system_clock) -> None:
        self.config = config
        self.store = Store(config.database_url, clock)
        self._services: Services | None = None
        self._sub_path = urlsplit(config.public_url).path
        served = with_sub_path(self._sub_path, routes(config, clock))
        web = Starlette(routes=served, lifespan=self.lifespan, max_body_size=MAX_BODY_BYTES)
        self._web = behind(config.server.trusted_proxies, web)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            if not self._services:
                raise RuntimeError("Visto is not running. The app that mounts it must enter its `lifespan`.")
            # A proxy that strips a sub-path leaves no trace of it, so the public address has the last word.
            prefix = self._sub_path or scope.get("root_path", "")
            scope = {**scope, "visto.services": self._services, "visto.prefix": prefix}
        await self._web(scope, receive, send)

    @asynccontextmanager
    async def lifespan(self, _host: object = None) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            running.enter_context(only_server(self.config.database_url))
            running.enter_context(stopping_cleanly())
            store, catalog = running.enter_context(self.store), Catalog(self.config)
            http = await running.enter_async_context(new_http_client())
            targets = Targets(Client(self.config.connections, http, store.clock))
            reader, previews, indexes = Reader(targets), Previews(), KnowledgeIndexes(self.config)
            turns = Turns(store, catalog, reader, indexes, previews)
            workers: list[Worker] = [
                Executor(store, catalog, targets),
                turns,
                Housekeeping(store, self.config),
                Procedures(store, catalog, reader),
                Dispatcher(store, catalog),
                Sender(store, catalog, http),
                Crawler(store, self.config, http),
            ]
            for worker in workers:
                await running.enter_async_context(worker.running())
            self._services = Services(
                self.config, store, catalog, reader, StaffFiling(store, catalog, reader), previews, indexes
            )
            warming_up = asyncio.create_task(asyncio.to_thread(detection.warm_up))
            running.callback(warming_up.cancel)
            yield

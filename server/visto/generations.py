"""A reload changes no object. It builds all of them again, and lets the old ones finish their work.

For a moment two generations share the database, as two nodes do.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from time import monotonic

from starlette.types import ASGIApp, Receive, Scope, Send

from visto.db import SignalKind
from visto.db.workers import Worker
from visto.web.services import Services

LONGEST_OVERLAP_SECONDS = 600

log = logging.getLogger("visto")


@dataclass(frozen=True)
class Generation:
    """All that is made from one configuration."""

    services: Services
    web: ASGIApp
    workers: Sequence[Worker]
    resources: Sequence[Callable[[], AbstractAsyncContextManager[object]]] = ()
    """Entered before the workers start, and left after they have stopped."""

    @property
    def is_busy(self) -> bool:
        return self.services.in_use.count > 0 or any(worker.is_busy for worker in self.workers)


class Generations:
    current: Generation

    def __init__(self) -> None:
        self._lives: set[asyncio.Task[None]] = set()
        self._stopping = asyncio.Event()
        self._retire_current = asyncio.Event()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":  # It may stay for days, and must not keep its generation in memory.
            await self.current.web({**scope, "visto.services": lambda: self.current.services}, receive, send)
            return
        services = self.current.services
        with services.in_use:
            await self.current.web({**scope, "visto.services": lambda: services}, receive, send)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._stopping.set()
            self._retire_current.set()
            await asyncio.gather(*self._lives)

    async def start(self, new: Generation) -> None:
        """Serve with `new`. If it cannot start, the current one stays."""
        started: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._lives.add(life := asyncio.create_task(self._live(new, started)))
        life.add_done_callback(self._lives.discard)
        await asyncio.shield(started)

    async def _live(self, own: Generation, started: asyncio.Future[None]) -> None:
        """One task enters and leaves its parts, which a task group among them requires."""
        try:
            async with AsyncExitStack() as running:
                for part in (*own.resources, *(worker.running for worker in own.workers)):
                    await running.enter_async_context(part())
                retired = self._switch_to(own)
                started.set_result(None)
                if not self._stopping.is_set():
                    await retired.wait()
                    await self._finish(own)
        except Exception as error:
            if started.done():
                log.exception("The workers did not stop cleanly")
            else:
                started.set_exception(error)

    def _switch_to(self, new: Generation) -> asyncio.Event:
        """Without a pause, so that no old worker takes what a new route has stored."""
        for worker in self.current.workers if hasattr(self, "current") else ():
            worker.take_no_more()
        self._retire_current.set()
        self.current, self._retire_current = new, asyncio.Event()
        new.services.store.signals.on_this_node(SignalKind.CONFIG)
        return self._retire_current

    async def _finish(self, old: Generation) -> None:
        """Unlike a shutdown, a reload has time, and cuts no turn short."""
        if self._stopping.is_set():
            return
        await old.services.store.settled()  # Work that is claimed starts at its commit.
        deadline = monotonic() + LONGEST_OVERLAP_SECONDS
        while old.is_busy and not self._stopping.is_set() and monotonic() < deadline:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), 0.1)

"""The loop that every background worker shares: a signal makes it quick, and a poll makes it sure."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager, suppress
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from visto.store.database import Store
from visto.store.engines import cause_of
from visto.store.signals import Topic

log = logging.getLogger("visto")


class Worker:
    """Does what is due. Subclasses say what that is, by key, and how to take one step with it."""

    topics: tuple[Topic, ...] = ()
    poll = 0.25
    capacity = 100
    grace = timedelta(seconds=30)
    """How long a shutdown waits for steps under way."""

    def __init__(self, store: Store) -> None:
        self.store = store

    async def due(self) -> Iterable[str]:
        raise NotImplementedError

    async def work(self, key: str) -> None:
        """Must claim its row first: another process may have found it due as well."""
        raise NotImplementedError

    async def close(self) -> None:
        """Let go of what it holds, once its last step has ended."""

    async def step(self) -> bool:
        """Work once through all that is due, without the loop; false if nothing was."""
        keys = [*await self.due()]
        for key in keys:
            await self.work(key)
        return bool(keys)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        busy: dict[str, asyncio.Task[None]] = {}
        wake = asyncio.Event()
        with ExitStack() as listening:
            for topic in self.topics:
                listening.enter_context(self.store.signals.listen(wake.set, topic))
            loop = asyncio.create_task(self._loop(busy, wake))
            try:
                yield
            finally:
                await _stop([loop], 0)
                await _stop([*busy.values()], self.grace.total_seconds())
                await self.close()

    async def _loop(self, busy: dict[str, asyncio.Task[None]], wake: asyncio.Event) -> None:
        async def run(key: str) -> None:
            await self._surviving(lambda: self.work(key))
            del busy[key]
            wake.set()

        async def start_due() -> None:
            for key in await self.due():
                if key not in busy and len(busy) < self.capacity:
                    busy[key] = asyncio.create_task(run(key))

        while True:
            wake.clear()
            await self._surviving(start_due)
            with suppress(TimeoutError):
                async with asyncio.timeout(self.poll):
                    await wake.wait()

    async def _surviving(self, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await job()
            return
        except OperationalError as error:
            log.warning(
                "%s cannot use the database, and will try again: %s", type(self).__name__, cause_of(error)
            )
        except Exception:
            log.exception("%s failed and will try again", type(self).__name__)
        await asyncio.sleep(1)


async def _stop(tasks: list[asyncio.Task[None]], grace: float) -> None:
    if tasks and grace:
        await asyncio.wait(tasks, timeout=grace)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)

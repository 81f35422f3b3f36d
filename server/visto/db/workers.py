"""The loop that every background worker shares. Signals wake it, and it polls in case one was lost."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import Context
from datetime import timedelta
from functools import partial

from sqlalchemy.exc import OperationalError

from visto.db.engines import cause_of
from visto.db.signals import SignalKind
from visto.db.store import Store
from visto.db.transaction import Tx

Job = Callable[[], Awaitable[None]]

log = logging.getLogger("visto")


class Worker:
    """Does what is due. Subclasses say what that is, by key, and how to do it."""

    woken_by: tuple[SignalKind, ...] = ()
    claims_at_commit: SignalKind | None = None
    poll = 0.25
    capacity = 100
    grace = timedelta(seconds=30)
    """How long a shutdown waits for work under way."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._busy: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()
        self._running_on: asyncio.AbstractEventLoop | None = None
        self._taking = ExitStack()

    async def due(self) -> Iterable[str]:
        raise NotImplementedError

    async def work(self, key: str) -> None:
        """Must claim its row first: another process may have found it due as well."""
        raise NotImplementedError

    async def close(self) -> None:
        """Release the worker's resources, after its last job has ended."""

    def claim(self, tx: Tx, key: str) -> Job | None:
        """For `claims_at_commit`: claim work in the transaction that made it due, and return its job."""
        raise NotImplementedError

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        for kind in self.woken_by:
            self._taking.enter_context(self.store.signals.listen(self._wake.set, kind))
        if self.claims_at_commit:
            self._taking.enter_context(self._claiming(self.claims_at_commit))
        self._running_on, loop = asyncio.get_running_loop(), asyncio.create_task(self._loop())
        self._taking.callback(loop.cancel)
        try:
            yield
        finally:
            self.take_no_more()
            await _stop([loop], 0)
            if self.claims_at_commit:  # A job that is claimed but never started would look like a crash.
                await self.store.settled()
            self._running_on = None
            await _stop([*self._busy.values()], self.grace.total_seconds())
            await self.close()

    def take_no_more(self) -> None:
        """Work under way goes on."""
        self._taking.close()

    @contextmanager
    def _claiming(self, kind: SignalKind) -> Iterator[None]:
        claimers, own = self.store.claimers, self._claim_if_room
        claimers[kind] = (*claimers.get(kind, ()), own)
        yield
        claimers[kind] = tuple(other for other in claimers[kind] if other is not own)

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    @property
    def has_room(self) -> bool:
        return self._running_on is not None and len(self._busy) < self.capacity

    def _claim_if_room(self, tx: Tx, key: str) -> bool:
        """The job starts at the commit, even if the caller has stopped waiting."""
        if not ((loop := self._running_on) and self.has_room):
            return False
        if job := self.claim(tx, key):
            tx.starts.append((loop, partial(self._start, key, job, was_polled=False)))
        return True

    def _start(self, key: str, job: Job, *, was_polled: bool) -> None:
        async def run() -> None:
            await self._surviving(job)
            was_full = not self.has_room
            if self._busy.get(key) is asyncio.current_task():  # The key's next job may have begun already.
                del self._busy[key]
            if was_polled or was_full:  # More may be waiting.
                self._wake.set()

        if self._running_on:
            self._busy[key] = asyncio.create_task(run(), context=Context())

    async def _loop(self) -> None:
        async def start_due() -> None:
            for key in await self.due():
                if key not in self._busy and self.has_room:
                    self._start(key, partial(self.work, key), was_polled=True)

        while True:
            self._wake.clear()
            await self._surviving(start_due)
            with suppress(TimeoutError):
                async with asyncio.timeout(self.poll):
                    await self._wake.wait()

    async def _surviving(self, job: Job) -> None:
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

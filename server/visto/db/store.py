"""Runs functions of a transaction off the event loop. On SQLite, all that is queued shares one commit."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Thread
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from visto.clock import Clock, system_clock
from visto.db.engines import POOL, migrate, reading_engine, writing_engine
from visto.db.ids import Signer
from visto.db.signals import Signals, on_loop
from visto.db.tables import Setting
from visto.db.transaction import Tx

T = TypeVar("T")
Result = tuple[Any, Exception | None]

_MOST = 128

P = ParamSpec("P")


class _Job(NamedTuple):
    work: Callable[[Tx], Any]
    future: Future[Any] | asyncio.Future[Any]


class Batches:
    """For reads, which then share a snapshot."""

    def __init__(self, engine: sa.Engine, clock: Clock, signals: Signals) -> None:
        self._engine, self._clock, self._signals = engine, clock, signals
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name=f"visto-{type(self).__name__}", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[Tx], T], future: Future[T] | asyncio.Future[T]) -> None:
        if not self._thread.is_alive():
            raise RuntimeError("the store is closed")
        self._queue.put(_Job(work, future))

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            batch = [self._queue.get()]
            while len(batch) < _MOST and not self._queue.empty():
                batch.append(self._queue.get())
            if jobs := [job for job in batch if job and not job.future.cancelled()]:
                self._commit(jobs)
            if None in batch:
                return

    def _commit(self, jobs: list[_Job]) -> None:
        kept: list[Tx] = []
        try:
            with self._engine.begin() as connection:
                results = [self._attempt(Tx(connection, self._clock()), job.work, kept) for job in jobs]
        except Exception as error:
            results, kept = [(None, error)] * len(jobs), []
        # Nobody hears of a write before this point, so what was acknowledged is on disk.
        for report in (report for tx in kept for report in tx.reports):
            report()
        _hand_over(jobs, results)
        self._signals.emit(signal for tx in kept for signal in tx.signals)

    def _attempt(self, tx: Tx, work: Callable[[Tx], Any], kept: list[Tx]) -> Result:
        try:
            return tx.run(work), None
        except DBAPIError:  # PostgreSQL has ended the transaction.
            raise
        except Exception as error:
            return None, error


class Writer(Batches):
    """SQLite's one writer. Each write has a savepoint, and they all share one fsync."""

    def _attempt(self, tx: Tx, work: Callable[[Tx], Any], kept: list[Tx]) -> Result:
        driver: Any = tx.connection.connection.driver_connection
        driver.execute("SAVEPOINT job")
        try:
            value = tx.run(work)
        except Exception as error:
            if not driver.in_transaction:  # A full disk makes SQLite undo the whole batch.
                raise
            driver.execute("ROLLBACK TO job")
            driver.execute("RELEASE job")
            return None, error
        driver.execute("RELEASE job")
        kept.append(tx)
        return value, None


def _hand_over(jobs: list[_Job], results: list[Result]) -> None:
    """An event loop is woken once for all of its results."""
    by_loop: dict[asyncio.AbstractEventLoop, list[tuple[_Job, Result]]] = defaultdict(list)
    for job, result in zip(jobs, results, strict=True):
        if isinstance(job.future, asyncio.Future):
            by_loop[job.future.get_loop()].append((job, result))
        else:
            _settle([(job, result)])
    for loop, done in by_loop.items():
        on_loop(loop, _settle)(done)


def _settle(done: list[tuple[_Job, Result]]) -> None:
    for (_, future), (value, failure) in done:
        if future.cancelled():
            continue
        if failure:
            future.set_exception(failure)
        else:
            future.set_result(value)


class Store:
    """Use it as a context manager: entering creates or migrates the database."""

    signer: Signer

    def __init__(self, url: str, clock: Clock = system_clock) -> None:
        self.url = url
        self.clock = clock
        self.signals = Signals()

    def __enter__(self) -> Self:
        self._writing, self._reading = writing_engine(self.url), reading_engine(self.url)
        try:
            migrate(self._writing)
        except BaseException:
            self._writing.dispose()
            raise
        self._threads = ThreadPoolExecutor(POOL, thread_name_prefix="visto-store")
        is_sqlite = self._writing.dialect.name == "sqlite"
        self._writer = Writer(self._writing, self.clock, self.signals) if is_sqlite else None
        self._relay = None
        if not is_sqlite:
            from visto.db.relay import Relay  # It needs the optional driver.

            self._relay = Relay(self._writing, self.signals)
        self.signer = Signer(self.write_now(_secret))
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()
        self._threads.shutdown()
        if self._relay:
            self._relay.close()
        self._reading.dispose()
        self._writing.dispose()

    async def write(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run the rule and commit. If it raises, nothing of it is kept."""
        if self._writer:
            return await _in_batch(self._writer, lambda tx: work(tx, *args, **kwargs))
        return await asyncio.wrap_future(self._threads.submit(self.write_now, work, *args, **kwargs))

    async def read(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._threads.submit(self.read_now, work, *args, **kwargs))

    def write_now(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`write` for callers without an event loop."""
        if not self._writer:
            return self._transact(self._writing, lambda tx: work(tx, *args, **kwargs))
        future: Future[T] = Future()
        self._writer.submit(lambda tx: work(tx, *args, **kwargs), future)
        return future.result()

    def read_now(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._transact(self._reading, lambda tx: work(tx, *args, **kwargs))

    def _transact(self, engine: sa.Engine, work: Callable[[Tx], T]) -> T:
        with engine.begin() as connection:
            tx = Tx(connection, self.clock())
            value = tx.run(work)
            if self._relay:
                self._relay.send(connection, tx.signals)
        self.signals.emit(tx.signals)
        for report in tx.reports:
            report()
        return value


def _in_batch(batches: Batches, work: Callable[[Tx], T]) -> asyncio.Future[T]:
    batches.submit(work, future := asyncio.get_running_loop().create_future())
    return future


def _secret(tx: Tx) -> str:
    tx.insert_if_new(Setting, name="secret", value=secrets.token_hex(32))
    return tx.one(Setting, "secret").value

"""A thread that runs all that is queued in one transaction, so that many rules share its cost."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from visto.clock import Clock
from visto.store.signals import Signals, on_loop
from visto.store.transaction import Tx

T = TypeVar("T")
Result = tuple[Any, Exception | None]

_MOST = 128


class _Job(NamedTuple):
    rule: Callable[[Tx], Any]
    future: Future[Any] | asyncio.Future[Any]


class Batches:
    """For reads, which then share a snapshot."""

    def __init__(self, engine: sa.Engine, clock: Clock, signals: Signals) -> None:
        self._engine, self._clock, self._signals = engine, clock, signals
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name=f"visto-{type(self).__name__}", daemon=True)
        self._thread.start()

    def submit(self, rule: Callable[[Tx], T], future: Future[T] | asyncio.Future[T]) -> None:
        if not self._thread.is_alive():
            raise RuntimeError("the store is closed")
        self._queue.put(_Job(rule, future))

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
                results = [self._attempt(Tx(connection, self._clock()), job.rule, kept) for job in jobs]
        except Exception as error:
            results, kept = [(None, error)] * len(jobs), []
        # Nobody hears of a write before this point, so what was acknowledged is on disk.
        for report in (report for tx in kept for report in tx.reports):
            report()
        _hand_over(jobs, results)
        self._signals.emit(signal for tx in kept for signal in tx.signals)

    def _attempt(self, tx: Tx, rule: Callable[[Tx], Any], kept: list[Tx]) -> Result:
        try:
            return tx.run(rule), None
        except DBAPIError:  # PostgreSQL has ended the transaction.
            raise
        except Exception as error:
            return None, error


class Writer(Batches):
    """SQLite's one writer. Each write has a savepoint, and they all share one fsync."""

    def _attempt(self, tx: Tx, rule: Callable[[Tx], Any], kept: list[Tx]) -> Result:
        driver: Any = tx.connection.connection.driver_connection
        driver.execute("SAVEPOINT job")
        try:
            value = tx.run(rule)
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

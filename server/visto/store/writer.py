"""SQLite's one writer. It commits all that is queued together, so that many writes share one fsync."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import sqlalchemy as sa

from visto.clock import Clock
from visto.store.signals import Signals
from visto.store.transaction import Tx

T = TypeVar("T")
Job = tuple[Callable[[Tx], Any], Future[Any]]

_BATCH = 128


class GroupWriter:
    def __init__(self, engine: sa.Engine, clock: Clock, signals: Signals) -> None:
        self._engine, self._clock, self._signals = engine, clock, signals
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._thread = Thread(target=self._run, name="visto-writer", daemon=True)
        self._thread.start()

    def submit(self, rule: Callable[[Tx], T]) -> Future[T]:
        if not self._thread.is_alive():
            raise RuntimeError("the store is closed")
        future: Future[T] = Future()
        self._queue.put((rule, future))
        return future

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            batch = [self._queue.get()]
            while len(batch) < _BATCH and not self._queue.empty():
                batch.append(self._queue.get())
            if jobs := [job for job in batch if job and job[1].set_running_or_notify_cancel()]:
                self._commit(jobs)
            if None in batch:
                return

    def _commit(self, jobs: list[Job]) -> None:
        kept: list[Tx] = []
        try:
            with self._engine.begin() as connection:
                results = [self._attempt(connection, rule, kept) for rule, _ in jobs]
        except Exception as error:
            results, kept = [(None, error)] * len(jobs), []
        # Nobody hears of a write before this point, so what was acknowledged is on disk.
        for (_, future), (value, failure) in zip(jobs, results, strict=True):
            if failure:
                future.set_exception(failure)
            else:
                future.set_result(value)
        self._signals.emit(signal for tx in kept for signal in tx.signals)
        for report in (report for tx in kept for report in tx.reports):
            report()

    def _attempt(
        self, connection: sa.Connection, rule: Callable[[Tx], Any], kept: list[Tx]
    ) -> tuple[Any, Exception | None]:
        driver: Any = connection.connection.driver_connection
        tx = Tx(connection, self._clock())
        driver.execute("SAVEPOINT job")
        try:
            value = rule(tx)
        except Exception as error:
            if not driver.in_transaction:  # A full disk makes SQLite undo the whole batch.
                raise
            driver.execute("ROLLBACK TO job")
            driver.execute("RELEASE job")
            return None, error
        driver.execute("RELEASE job")
        kept.append(tx)
        return value, None

"""Runs functions of a transaction off the event loop. On SQLite, all that is queued shares one commit."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from visto.clock import Clock, system_clock
from visto.db.engines import POOL, migrate, reading_engine, writing_engine
from visto.db.ids import Signer
from visto.db.signals import Call, SignalKind, Signals, call_on_loops
from visto.db.tables import Setting
from visto.db.throttle import Throttle
from visto.db.transaction import Tx

P = ParamSpec("P")
T = TypeVar("T")

_LARGEST_BATCH = 128

log = logging.getLogger("visto")


class _Write(NamedTuple):
    work: Callable[[Tx], Any]
    future: Future[Any] | asyncio.Future[Any]
    may_claim: bool = True


class _ClaimFailed(Exception):
    """The write is run again without claims, since a fault in later work must not undo it."""


class Store:
    """Use it as a context manager: entering creates or migrates the database."""

    signer: Signer

    def __init__(self, url: str, clock: Clock = system_clock) -> None:
        self.url = url
        self.clock = clock
        self.signals = Signals()
        self._throttle = Throttle()
        self.claimers: dict[SignalKind, tuple[Callable[[Tx, str], bool], ...]] = {}
        """Each claims due work for a worker of this node, or says that it has no room. The last is asked."""

    def __enter__(self) -> Self:
        self._writing, self._reading = writing_engine(self.url), reading_engine(self.url)
        try:
            migrate(self._writing)
        except BaseException:
            self._writing.dispose()
            raise
        self._threads = ThreadPoolExecutor(POOL, thread_name_prefix="visto-store")
        self._queue: SimpleQueue[_Write | None] = SimpleQueue()
        self._under_way: set[Future[None]] = set()
        self._writer, self._relay = None, None
        if self._writing.dialect.name == "sqlite":
            self._writer = Thread(target=self._write_batches, name="visto-writer", daemon=True)
            self._writer.start()
        else:
            from visto.db.relay import Relay  # It needs the optional driver.

            self._relay = Relay(self._writing, self.signals)
        self.signer = Signer(self.write_now(_secret))
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._queue.put(None)
            self._writer.join()
        self._threads.shutdown()
        if self._relay:
            self._relay.close()
        self._reading.dispose()
        self._writing.dispose()

    async def write(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run the function and commit. If it raises, nothing of it is kept."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        context = copy_context()  # For the caller's log fields and trace.
        self._submit(_Write(lambda tx: context.run(work, tx, *args, **kwargs), future))
        return await future

    async def read(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._threads.submit(self.read_now, work, *args, **kwargs))

    async def signal(self, kind: SignalKind, key: str) -> None:
        """Tell every node of something that is not stored, such as typing. Quick repeats are dropped."""
        if not self._throttle.allows((kind, key), self.clock()):
            return
        if self._relay:
            await self.write(Tx.signal, kind, key)
        else:
            self.signals.on_this_node(kind, key)

    def write_now(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`write` for callers without an event loop."""
        future: Future[T] = Future()
        self._submit(_Write(lambda tx: work(tx, *args, **kwargs), future))
        return future.result()

    def read_now(self, work: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._reading.begin() as connection:
            return work(Tx(connection, self.clock()), *args, **kwargs)

    async def settled(self) -> None:
        """Wait until the writes that have begun are announced, even those whose callers have left."""
        if self._writer:
            with suppress(DBAPIError):
                await self.write(lambda _: None)
        elif under_way := self._under_way.copy():
            await asyncio.wait([asyncio.wrap_future(commit) for commit in under_way])

    def _submit(self, write: _Write) -> None:
        if not self._writer:
            self._under_way.add(commit := self._threads.submit(self._commit, [write]))
            commit.add_done_callback(self._under_way.discard)
        elif self._writer.is_alive():
            self._queue.put(write)
        else:
            raise RuntimeError("the store is closed")

    def _write_batches(self) -> None:
        """SQLite has one writer. All that is queued shares its transaction, and so one fsync."""
        while True:
            batch = [self._queue.get()]
            while len(batch) < _LARGEST_BATCH and not self._queue.empty():
                batch.append(self._queue.get())
            self._commit([write for write in batch if write])
            if None in batch:
                return

    def _commit(self, writes: list[_Write]) -> None:
        if not (writes := [write for write in writes if not write.future.cancelled()]):
            return
        attempt = self._in_savepoint if self._writer else self._run
        try:
            with self._writing.begin() as connection:
                results = [attempt(connection, write) for write in writes]
        except Exception as error:
            results = [(None, error)] * len(writes)
        # Announce only after the commit, so that whatever was acknowledged is on disk.
        ended, again = [], []
        for write, result in zip(writes, results, strict=True):
            if isinstance(result[1], _ClaimFailed):
                again.append(write._replace(may_claim=False))
            else:
                ended.append(_settlement(write, result))
        self._announce([tx for tx, _ in results if tx], ended)
        self._commit(again)

    def _run(self, connection: sa.Connection, write: _Write) -> tuple[Tx | None, Any]:
        tx = Tx(connection, self.clock())
        value = write.work(tx)
        while tx.due:
            kind, key = tx.due.pop(0)
            if not (write.may_claim and self._claim(tx, kind, key)):
                tx.signal(kind, key)
        tx.flush()
        if self._relay:
            self._relay.send(tx)
        return tx, value

    def _claim(self, tx: Tx, kind: SignalKind, key: str) -> bool:
        try:
            return bool((claimers := self.claimers.get(kind)) and claimers[-1](tx, key))
        except DBAPIError:
            raise
        except Exception as error:
            log.exception("A claim failed, and is left to its worker")
            raise _ClaimFailed from error

    def _in_savepoint(self, connection: sa.Connection, write: _Write) -> tuple[Tx | None, Any]:
        driver: Any = connection.connection.driver_connection
        driver.execute("SAVEPOINT write")
        try:
            result = self._run(connection, write)
        except Exception as error:
            if not driver.in_transaction:  # A full disk makes SQLite undo the whole batch.
                raise
            driver.execute("ROLLBACK TO write")
            result = None, error
        driver.execute("RELEASE write")
        return result

    def _announce(self, committed: list[Tx], settlements: list[tuple[_Write, Callable[[], None]]]) -> None:
        """Events and signals go first, so that a caller resumes with its events already at the sockets."""
        for report in (report for tx in committed for report in tx.reports):
            report()
        signals = {signal for tx in committed for signal in tx.signals}
        calls: list[Call] = [
            *self.signals.calls_for(signals, (item for tx in committed for item in tx.published)),
            *(start for tx in committed for start in tx.starts),
            *(
                (one.future.get_loop(), settle)
                for one, settle in settlements
                if isinstance(one.future, asyncio.Future)
            ),
        ]
        call_on_loops(calls)
        for write, settle in settlements:
            if isinstance(write.future, Future):
                settle()


def _settlement(write: _Write, result: tuple[Tx | None, Any]) -> tuple[_Write, Callable[[], None]]:
    """If the write failed, its transaction is None and its value is the error."""
    return write, partial(_settle, write.future, *result)


def _settle(future: Future[Any] | asyncio.Future[Any], tx: Tx | None, value: Any) -> None:
    if not future.cancelled():
        (future.set_result if tx else future.set_exception)(value)


def _secret(tx: Tx) -> str:
    tx.insert_if_new(Setting, name="secret", value=secrets.token_hex(32))
    return tx.one(Setting, "secret").value

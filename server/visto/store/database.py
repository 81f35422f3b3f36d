"""Runs rules, which are plain functions of a transaction, off the event loop."""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Concatenate, ParamSpec, Self, TypeVar

import sqlalchemy as sa

from visto.clock import Clock, system_clock
from visto.store.batches import Batches, Writer
from visto.store.engines import POOL, reading_engine, writing_engine
from visto.store.ids import Signer
from visto.store.migrate import migrate
from visto.store.signals import Signals
from visto.store.tables import Setting
from visto.store.transaction import Tx

P = ParamSpec("P")
T = TypeVar("T")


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
        self._glances = Batches(self._reading, self.clock, self.signals)
        self._relay = None
        if not is_sqlite:
            from visto.store.relay import Relay  # It needs the optional driver.

            self._relay = Relay(self._writing, self.signals)
        self.signer = Signer(self.write_now(_secret))
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()
        self._glances.close()
        self._threads.shutdown()
        if self._relay:
            self._relay.close()
        self._reading.dispose()
        self._writing.dispose()

    async def write(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run the rule and commit. If it raises, nothing of it is kept."""
        if self._writer:
            return await _in_batch(self._writer, lambda tx: rule(tx, *args, **kwargs))
        return await asyncio.wrap_future(self._threads.submit(self.write_now, rule, *args, **kwargs))

    async def read(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._threads.submit(self.read_now, rule, *args, **kwargs))

    async def glance(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """A cheaper `read` for a few rows by an index. They queue, so a slow one holds up the chats."""
        return await _in_batch(self._glances, lambda tx: rule(tx, *args, **kwargs))

    def write_now(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`write` for callers without an event loop."""
        if not self._writer:
            return self._transact(self._writing, lambda tx: rule(tx, *args, **kwargs))
        future: Future[T] = Future()
        self._writer.submit(lambda tx: rule(tx, *args, **kwargs), future)
        return future.result()

    def read_now(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._transact(self._reading, lambda tx: rule(tx, *args, **kwargs))

    def _transact(self, engine: sa.Engine, rule: Callable[[Tx], T]) -> T:
        with engine.begin() as connection:
            tx = Tx(connection, self.clock())
            value = tx.run(rule)
            if self._relay:
                self._relay.send(connection, tx.signals)
        self.signals.emit(tx.signals)
        for report in tx.reports:
            report()
        return value


def _in_batch(batches: Batches, rule: Callable[[Tx], T]) -> asyncio.Future[T]:
    batches.submit(rule, future := asyncio.get_running_loop().create_future())
    return future


def _secret(tx: Tx) -> str:
    tx.insert_if_new(Setting, name="secret", value=secrets.token_hex(32))
    return tx.one(Setting, "secret").value

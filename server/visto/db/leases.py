"""A lease lets one worker at a time act on a row, and lets another take over when the first dies.

Two columns make it: a deadline, after which the row is due, and a number that each claim raises. A worker
that wakes late finds another number, and may no longer write.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from typing import Generic

import sqlalchemy as sa

from visto.db.prepared import Prepared
from visto.db.rows import R, table_of
from visto.db.transaction import Tx

MOST_DUE = 200


class Lease(Generic[R]):
    def __init__(self, model: type[R], *, number: str, deadline: str) -> None:
        self._model, self._number, self._deadline = model, number, deadline
        columns = table_of(model).c
        is_due = columns[deadline] <= sa.bindparam("now")
        self._due: Prepared[str] = Prepared(
            sa.select(columns.id).where(is_due).order_by(columns[deadline]).limit(MOST_DUE)
        )

    def due(self, tx: Tx) -> list[str]:
        return tx.all(self._due, now=tx.now)

    def is_due(self, tx: Tx, row: R) -> bool:
        deadline: datetime | None = getattr(row, self._deadline)
        return deadline is not None and deadline <= tx.now

    def claim(self, tx: Tx, row: R, span: timedelta | None) -> R:
        """For a locked row. It ends every earlier claim; the row is due again after `span`, or never."""
        number, deadline = getattr(row, self._number) + 1, None if span is None else tx.now + span
        return tx.update(self._model, _id(row), **{self._number: number, self._deadline: deadline})

    def is_current(self, claimed: R, stored: R) -> bool:
        return bool(getattr(claimed, self._number) == getattr(stored, self._number))

    def renew(self, tx: Tx, row: R, span: timedelta) -> None:
        tx.update(self._model, _id(row), **{self._deadline: tx.now + span})


@asynccontextmanager
async def renewing(span: timedelta, renew: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Keep a lease of this length while the block runs. If `renew` raises, so does the block."""
    loop, gap = asyncio.get_running_loop(), span.total_seconds() / 3
    tasks: list[asyncio.Task[None]] = []
    failures: list[Exception] = []

    async def keep() -> None:
        try:
            while True:
                await renew()
                await asyncio.sleep(gap)
        except Exception as error:
            failures.append(error)
            stop.reschedule(loop.time())

    try:
        async with asyncio.timeout(None) as stop:
            # Most work ends long before the first renewal, and so never needs a task for it.
            timer = loop.call_later(gap, lambda: tasks.append(asyncio.create_task(keep())))
            try:
                yield
            finally:
                timer.cancel()
                for task in tasks:
                    task.cancel()
    except TimeoutError:
        if failures:
            raise failures[0] from None
        raise


def _id(row: R) -> str:
    id: str = row.__dict__["id"]
    return id

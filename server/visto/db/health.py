"""Whether the database would take a write now."""

import asyncio
import shutil

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError
from sqlmodel import col

from visto.db.engines import file_of
from visto.db.ids import new_id
from visto.db.store import Store
from visto.db.tables import Setting, Table
from visto.db.transaction import Tx

PATIENCE_SECONDS = 2
_TURN_BYTES = 128_000
_LEAST_FREE_BYTES = 1_000_000


class Health:
    def __init__(self) -> None:
        self._trial: asyncio.Task[str | None] | None = None

    async def fault(self, store: Store) -> str | None:
        """Callers share the trial write that is under way, so that they do not pile up behind a lock."""
        if not self._trial or self._trial.done():
            self._trial = asyncio.create_task(_try(store))
        done, _ = await asyncio.wait([trial := self._trial], timeout=PATIENCE_SECONDS)
        return trial.result() if done else "the database does not answer"


async def _try(store: Store) -> str | None:
    try:
        await store.write(_write_and_delete)
    except DBAPIError:
        return "the database cannot be written to"
    # SQLite reuses its -wal file, so it goes on writing for a while on a disk that is full.
    if file := file_of(store.url):
        disk = await asyncio.to_thread(shutil.disk_usage, file)
        if disk.free < _LEAST_FREE_BYTES:
            return "the disk is full"
    return None


def _write_and_delete(tx: Tx) -> None:
    if tx.dialect == "postgresql":  # Every write takes this same lock, so it blocks none.
        tables = ", ".join(f'"{name}"' for name in Table.metadata.tables)
        tx.execute(sa.text("SET LOCAL lock_timeout = 500"))
        tx.execute(sa.text(f"LOCK TABLE {tables} IN ROW EXCLUSIVE MODE"))
    # Write as much as a turn does, since a nearly full disk may still take less.
    row = tx.insert(Setting, name=f"health {new_id()}", value="x" * _TURN_BYTES)
    tx.delete(Setting, col(Setting.name) == row.name)

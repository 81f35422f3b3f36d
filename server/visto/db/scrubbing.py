"""Empties SQLite's write-ahead log after an erasure, since it still holds the old pages.

`secure_delete` overwrites the rows and free pages. The need to scrub is stored, so that it survives a crash
or a long read.
"""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlmodel import col

from visto.db.engines import file_of
from visto.db.ids import new_id
from visto.db.store import Store
from visto.db.tables import Setting
from visto.db.transaction import Tx

_NAME = "erased text in the log"
_PATIENCE_SECONDS = 0.25
"""How long readers are waited for. No write commits meanwhile."""


def ask(tx: Tx) -> None:
    if tx.dialect == "sqlite":
        tx.insert_if_new(Setting, name=_NAME, value="")
        tx.update(Setting, _NAME, value=new_id())


def wish(tx: Tx) -> Setting | None:
    return tx.get(Setting, _NAME)


async def scrub(store: Store) -> None:
    """If the database is busy, the next call tries again."""
    file, asked = file_of(store.url), await store.read(wish)
    if not (file and asked):
        return
    if await asyncio.to_thread(_truncate_log, file):
        is_the_same = col(Setting.name) == _NAME, col(Setting.value) == asked.value
        await store.write(lambda tx: tx.delete(Setting, *is_the_same))


def _truncate_log(file: Path) -> bool:
    with closing(sqlite3.connect(file, timeout=_PATIENCE_SECONDS)) as connection:
        is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy

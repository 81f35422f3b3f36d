"""Keeps a second server off a SQLite file. Neither would hear of the other's writes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from visto.errors import Conflict
from visto.store.engines import file_of


@contextmanager
def only_server(url: str) -> Iterator[None]:
    """Locks an empty file beside the database. The system lets go of it when the process dies."""
    if not (file := file_of(url)):
        yield
        return
    lock_file = Path(f"{file.resolve()}-lock")
    lock_file.touch(mode=0o600)
    with closing(sqlite3.connect(lock_file, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise Conflict(
                f"Another Visto is serving from {file}. Stop it first. Several servers or workers need "
                "PostgreSQL: `visto copy` moves the data there."
            ) from None
        yield

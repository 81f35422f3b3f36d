"""Counts events against a limit, in the database so that it holds across restarts and processes."""

from datetime import timedelta

from sqlmodel import col, select

from visto.db.ids import digest
from visto.db.tables import Tally
from visto.db.transaction import Tx


def allow(tx: Tx, *key: str, limit: int, per: timedelta) -> bool:
    """Count one more, unless the limit is reached. The window opens at its first event; 0 is no limit."""
    if not limit:
        return True
    name = digest(key)
    while not (tally := tx.lock(Tally, name)):
        tx.insert_if_new(Tally, key=name, used=0, ends_at=tx.now + per)
    if tally.ends_at <= tx.now:
        tx.update(Tally, name, used=1, ends_at=tx.now + per)
    elif tally.used < limit:
        tx.update(Tally, name, used=tally.used + 1)
    else:
        return False
    return True


def count(tx: Tx, *key: str, per: timedelta) -> Tally:
    """Count one more without a limit, for a caller that needs to know which one it was."""
    allow(tx, *key, limit=2**31 - 1, per=per)
    return tx.one(Tally, digest(key))


def give_back(tx: Tx, *key: str) -> None:
    """Take back one event that turned out not to count."""
    if tally := tx.lock(Tally, digest(key)):
        tx.update(Tally, tally.key, used=max(0, tally.used - 1))


def forget(tx: Tx, *key: str) -> None:
    tx.delete(Tally, col(Tally.key) == digest(key))


def drop_ended(tx: Tx, limit: int) -> None:
    ended = select(Tally.key).where(col(Tally.ends_at) < tx.now).limit(limit)
    tx.delete(Tally, col(Tally.key).in_(ended.with_for_update(skip_locked=True)))

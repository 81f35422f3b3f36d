"""Backups, restores, and the move to PostgreSQL. Nothing in a copy may go on by itself."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from sqlmodel import col, select

from visto.approvals import Why, transitions, verifying, versions
from visto.chat import log, turns
from visto.db import Store, Tx
from visto.db.engines import file_of
from visto.db.rows import table_of
from visto.db.tables import Approval, Attempt, Conversation, FileContent, Run, Setting, Table
from visto.errors import Conflict, NotFound, Problem
from visto.helpdesk import search_index
from visto.protocol import UNFINISHED, State, Verdict

_BATCH = 1000


def pause_unfinished(tx: Tx) -> int:
    """Returns how many requests now wait for a member to say what happened."""
    # A turn or a procedure that went on after the copy may have made a write that a rule approved.
    for id in (
        tx.execute(select(Conversation.id).where(col(Conversation.turn_due_at).is_not(None))).scalars().all()
    ):
        turns.silence(tx, log.lock(tx, id))
    # No procedure has this plan, so the run is stopped like one whose steps were changed.
    tx.execute(sa.update(Run).where(col(Run.ended_at).is_(None)).values(plan="", claim=col(Run.claim) + 1))
    verifying.distrust_records(tx)
    unfinished = (
        tx.execute(select(Approval.id).where(col(Approval.state).in_(sorted(UNFINISHED)))).scalars().all()
    )
    locked = (transitions.lock(tx, id) for id in unfinished)
    return sum(_halt(tx, one).state is State.PAUSED for one in locked if one and one.state in UNFINISHED)


def _halt(tx: Tx, approval: Approval) -> Approval:
    if approval.state is State.UNCONFIRMED:
        return transitions.move(tx, approval, State.WITHDRAWN, why=Why.RESTORED)
    if approval.is_rehearsal:  # It cannot have been sent since.
        return approval
    if approval.state is State.PAUSED:
        return tx.update(Approval, approval.id, why=Why.RESTORED, **versions.copy(tx, approval))
    if approval.state is State.EXECUTING:
        tx.update(Attempt, (approval.id, approval.attempts), verdict=Verdict.UNKNOWN)
        approval = transitions.move(tx, approval, State.UNCERTAIN, why=Why.RESTORED, maybe_sent=True)
    return transitions.move(
        tx, approval, State.PAUSED, why=Why.RESTORED, maybe_sent=True, **versions.copy(tx, approval)
    )


def back_up(url: str, file: Path) -> int:
    """Write a SQLite file, from either database and while it is in use. Returns how many are paused in it."""
    if file.exists():
        raise Conflict(f"{file} already exists, and was left as it is. Name another file.")
    if not file.parent.is_dir():
        raise NotFound(f"There is no folder {file.parent}.")
    # It gets its name last, so that no file of that name is ever partial, or able to send a call.
    with TemporaryDirectory(dir=file.parent, prefix=".visto-backup-") as folder:
        draft = Path(folder, "visto.db")
        with Store(url) as source:
            if original := file_of(url):
                _snapshot(original, draft)
            with Store(f"sqlite:///{draft}") as copy:
                if original:  # So that it holds no erased words, and opens with an older SQLite too.
                    copy.write_now(search_index.rebuild, secure_delete=False)
                else:
                    _copy(source, copy)
                paused = copy.write_now(pause_unfinished)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")  # So that it is one file.
        draft.replace(file)
    return paused


def move_to_postgresql(url: str, target_url: str) -> int:
    """Returns the number of rows. The source stays as it is."""
    if not (file := file_of(url)):
        raise Problem("The configured database is not SQLite. Give the configuration that names the file.")
    if not file.is_file():
        raise NotFound(f"There is no database at {file}.")
    if _is_in_use(file):
        raise Conflict(f"{file} is in use. Stop Visto first, or both databases would run the same requests.")
    with Store(url) as source, Store(target_url) as target:
        return _copy(source, target)


def _snapshot(original: Path, draft: Path) -> None:
    draft.touch(mode=0o600)
    with closing(sqlite3.connect(original, timeout=30)) as source, closing(sqlite3.connect(draft)) as target:
        source.backup(target)


def _is_in_use(file: Path) -> bool:
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return True
    return False


def _copy(source: Store, target: Store) -> int:
    return source.read_now(lambda reading: target.write_now(_fill, reading))


def _fill(tx: Tx, source: Tx) -> int:
    tables = Table.metadata.sorted_tables
    for table in tables:
        if table is not table_of(Setting) and tx.execute(select(1).select_from(table).limit(1)).first():
            raise Conflict(f"The target already holds data ({table.name}). Give an empty database.")
    tx.delete(Setting)  # The source's signing secret takes its place, so that visitors' tokens still hold.
    return sum(_fill_table(tx, source, table) for table in tables)


def _fill_table(tx: Tx, source: Tx, table: sa.Table) -> int:
    count, batch = 0, 1 if table is table_of(FileContent) else _BATCH
    for rows in source.execute(sa.select(table).execution_options(yield_per=batch)).mappings().partitions():
        tx.connection.execute(sa.insert(table), [dict(row) for row in rows])
        count += len(rows)
    if (serial := table.autoincrement_column) is not None and tx.dialect == "postgresql":
        sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
        tx.execute(sa.select(sa.func.setval(sequence, sa.func.coalesce(sa.func.max(serial), 0) + 1, False)))
    return count

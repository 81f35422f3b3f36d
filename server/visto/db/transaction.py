"""What a function may do inside a transaction.

The transaction remembers each row that it has locked or written. Nobody else can change such a row, so it is
read once, and its updates go out as one statement: before the next that could notice, or at the end.
tools/mypy_plugin.py checks the columns that are given to `insert` and `update`.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import NoResultFound
from sqlmodel.sql.expression import SelectOfScalar

from visto.db import rows
from visto.db.prepared import Prepared
from visto.db.rows import R, table_of
from visto.db.signals import ANY, Call, Signal, SignalKind
from visto.db.tables import Table

T = TypeVar("T")
Key = str | int | tuple[str | int, ...]
_Place = tuple[type[Table], Key]


class Tx:
    def __init__(self, connection: sa.Connection, now: datetime) -> None:
        self._connection, self._dialect = connection, connection.dialect
        self._driver: Any = connection.connection.driver_connection
        self.dialect = connection.dialect.name
        self.now = now
        self.via: Mapping[str, str] = {}
        """Where a member's step came from, for the audit log. Empty for the inbox and the API."""
        self.signals: set[Signal] = set()
        self.published: list[tuple[Signal, object]] = []
        self.due: list[Signal] = []
        """Work that this transaction has made due, and may claim before it commits."""
        self.starts: list[Call] = []
        """Begins the work that it has claimed."""
        self.reports: list[Callable[[], object]] = []
        """Log lines and counters, which are called once this has committed."""
        self._locked: dict[_Place, Any] = {}
        self._unsent: dict[_Place, dict[str, Any]] = {}

    @property
    def connection(self) -> sa.Connection:
        self.flush()
        self._locked.clear()
        return self._connection

    def signal(self, kind: SignalKind, key: str = ANY) -> None:
        """Wake the listeners once this has committed."""
        self.signals.add((kind, key))

    def publish(self, kind: SignalKind, key: str, item: object) -> None:
        """Like `signal`, and also hand the item to this node's followers."""
        self.signal(kind, key)
        self.published.append(((kind, key), item))

    def make_due(self, kind: SignalKind, key: str) -> None:
        self.due.append((kind, key))

    def execute(self, statement: sa.Executable, **parameters: object) -> sa.CursorResult[*tuple[Any, ...]]:
        self.flush()
        return (self._connection if statement.is_select else self.connection).execute(statement, parameters)

    def all(self, statement: SelectOfScalar[T] | Prepared[T], **parameters: object) -> list[T]:
        if not isinstance(statement, Prepared):
            result = self.execute(statement, **parameters)
            return [*map(rows.reader_for(tuple(result.keys())), result.all())]
        if not statement.is_select or any(
            table.__tablename__ in statement.tables for table, _ in self._unsent
        ):
            self.flush()
        if not statement.is_select:
            self._locked = {
                at: row for at, row in self._locked.items() if at[0].__tablename__ not in statement.tables
            }
        return self._run(statement, parameters)

    def first(self, statement: SelectOfScalar[T] | Prepared[T], **parameters: object) -> T | None:
        if isinstance(statement, Prepared):
            return next(iter(self.all(statement, **parameters)), None)
        result = self.execute(statement, **parameters)
        read, values = rows.reader_for(tuple(result.keys())), result.first()
        return None if values is None else read(values)

    def get(self, model: type[R], key: Key) -> R | None:
        if self.dialect == "sqlite":  # Its transactions never see another's changes.
            return self.lock(model, key)
        row: R | None = self._locked.get((model, key)) or self._row(model, _select(model), _bind(key))
        return self._keep(key, row) if model.never_changes else row

    def one(self, model: type[R], key: Key) -> R:
        """A row that must exist, such as one that a foreign key names."""
        return _found(self.get(model, key))

    def lock(self, model: type[R], key: Key) -> R | None:
        """Read a row and keep other writers off it until the commit."""
        row: R | None = self._locked.get((model, key))
        return row or self._keep(key, self._row(model, _select(model, lock=True), _bind(key)))

    def insert(self, model: type[R], /, **columns: object) -> R:
        return _found(self._insert(model, None, columns))

    def insert_if_new(self, model: type[R], /, **columns: object) -> R | None:
        """Insert, unless a row with the same key exists."""
        return self._insert(model, self.dialect, columns)

    def update(self, model: type[R], key: Key, /, **columns: object) -> R:
        if not (row := self._locked.get((model, key))):
            return _found(self._update(model, key, {}, columns))
        self._unsent.setdefault((model, key), {}).update(columns)
        changed: R = rows.changed(row, columns)
        self._keep(key, changed)
        return changed

    def update_if(
        self, model: type[R], key: Key, guard: Mapping[str, object], /, **columns: object
    ) -> R | None:
        """Update only if the database finds that the row's columns still equal `guard`."""
        return self._update(model, key, guard, columns)

    def delete(self, model: type[Table], *where: sa.ColumnElement[bool]) -> int:
        return self.execute(sa.delete(table_of(model)).where(*where)).rowcount

    def flush(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for (model, key), columns in unsent.items():
            if not self._run(_update(model, (), returns=False), _bind(key) | columns):
                raise NoResultFound

    def _insert(self, model: type[R], skipping_for: str | None, columns: dict[str, object]) -> R | None:
        if any(other is model for other, _ in self._unsent):  # One of them may free a unique value.
            self.flush()
        names = _key_names(model)
        is_numbered = names[0] not in columns
        if not (found := self._run(_insert(model, skipping_for, is_numbered), columns)):
            return None
        columns = rows.defaults_of(model) | columns | ({names[0]: found[0]} if is_numbered else {})
        key: Any = columns[names[0]] if len(names) == 1 else tuple(columns[name] for name in names)
        return self._keep(key, rows.make(model, columns))

    def _update(
        self, model: type[R], key: Key, guard: Mapping[str, object], columns: dict[str, object]
    ) -> R | None:
        row, unsent = self._locked.get((model, key)), self._unsent.get((model, key), {})
        if unsent.keys() & guard.keys():
            self.flush()
            unsent = {}
        given = _bind(key) | {f"_was_{name}": value for name, value in guard.items()} | unsent | columns
        if not (found := self._run(_update(model, (*guard,), returns=not row), given)):
            return None
        self._unsent.pop((model, key), None)
        return self._keep(key, rows.changed(row, columns) if row else found[0])

    def _row(self, model: type[R], statement: Prepared[Any], parameters: Mapping[str, object]) -> R | None:
        if not (found := self._run(statement, parameters)):
            return None
        return found[0] if isinstance(found[0], model) else rows.make(model, {_key_names(model)[0]: found[0]})

    def _run(self, statement: Prepared[T], parameters: Mapping[str, object]) -> list[T]:
        return statement.rows(self._dialect, self._driver, parameters)

    def _keep(self, key: Key, row: R | None) -> R | None:
        if row:
            self._locked[type(row), key] = row
        return row


def _found(row: R | None) -> R:
    if row is None:
        raise NoResultFound
    return row


def _bind(key: Key) -> dict[str, object]:
    return {f"_key{n}": part for n, part in enumerate(key)} if isinstance(key, tuple) else {"_key0": key}


def _by_key(table: sa.Table) -> list[sa.ColumnElement[bool]]:
    return [column == sa.bindparam(f"_key{n}") for n, column in enumerate(table.primary_key)]


@cache
def _key_names(model: type[Table]) -> list[str]:
    return [column.key for column in table_of(model).primary_key]


@cache
def _select(model: type[Table], *, lock: bool = False) -> Prepared[Any]:
    table = table_of(model)
    statement = sa.select(table).where(*_by_key(table))
    return Prepared(statement.with_for_update(key_share=True) if lock else statement)


@cache
def _insert(model: type[Table], skipping_for: str | None, returns_key: bool) -> Prepared[Any]:
    table = table_of(model)
    statement: Any = sa.insert(table)
    if skipping_for:
        statement = (sqlite.insert if skipping_for == "sqlite" else postgresql.insert)(
            table
        ).on_conflict_do_nothing()
    return Prepared(statement.returning(*table.primary_key) if returns_key else statement)


@cache
def _update(model: type[Table], guarded: tuple[str, ...], *, returns: bool) -> Prepared[Any]:
    table = table_of(model)
    guards = [table.c[name] == sa.bindparam(f"_was_{name}") for name in guarded]
    statement = sa.update(table).where(*_by_key(table), *guards)
    return Prepared(statement.returning(*table.columns) if returns else statement)

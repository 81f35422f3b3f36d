"""What a rule may do inside a transaction.

Rows come back as named tuples, typed as their table: the ORM's objects cost three times as much.
A row that the transaction has locked or written is *held*. Nobody else can change it, so it is read once, and
its updates are sent together: before the next statement that could notice, or when the rule ends.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import NoResultFound
from sqlmodel import SQLModel
from sqlmodel.sql.expression import SelectOfScalar

from visto.db.prepared import Prepared
from visto.db.signals import ANY, Signal, SignalKind

T = TypeVar("T")
R = TypeVar("R", bound=SQLModel)
Key = str | int | tuple[str | int, ...]
_Place = tuple[type[SQLModel], Key]


class Tx:
    def __init__(self, connection: sa.Connection, now: datetime) -> None:
        self._connection = connection
        self.dialect = connection.dialect.name
        self.now = now
        self.signals: set[Signal] = set()
        self.reports: list[Callable[[], object]] = []
        """Log lines, counters and the like, which are called once this has committed."""
        self._held: dict[_Place, Any] = {}
        self._unsent: dict[_Place, dict[str, Any]] = {}

    def run(self, work: Callable[["Tx"], T]) -> T:
        value = work(self)
        self._send()
        return value

    @property
    def connection(self) -> sa.Connection:
        self._send()
        self._held.clear()
        return self._connection

    def signal(self, kind: SignalKind, key: str = ANY) -> None:
        """Wake the topic's listeners once this has committed."""
        self.signals.add((kind, key))

    def execute(self, statement: sa.Executable, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        self._send()
        return (self._connection if statement.is_select else self.connection).execute(statement, values)

    def all(self, statement: SelectOfScalar[T] | Prepared[T], **values: Any) -> list[T]:
        if not isinstance(statement, Prepared):
            return cast("list[T]", self.execute(statement, **values).all())
        if not statement.is_select:
            return statement.rows(self.connection, values)
        if any(model.__tablename__ in statement.tables for model, _ in self._unsent):
            self._send()
        return statement.rows(self._connection, values)

    def first(self, statement: SelectOfScalar[R] | Prepared[R], **values: Any) -> R | None:
        if isinstance(statement, Prepared):
            return next(iter(self.all(statement, **values)), None)
        return cast("R | None", self.execute(statement, **values).first())

    def get(self, model: type[R], key: Key) -> R | None:
        if self.dialect == "sqlite":  # Its transactions never see another's changes.
            return self.lock(model, key)
        return cast("R | None", self._held.get((model, key)) or self._first(_select(model), _bind(key)))

    def one(self, model: type[R], key: Key) -> R:
        """A row that must exist, such as one that a foreign key names."""
        return _found(self.get(model, key))

    def lock(self, model: type[R], key: Key) -> R | None:
        """Read a row and keep other writers off it until the commit."""
        if row := self._held.get((model, key)):
            return cast(R, row)
        return self._hold(model, key, self._first(_select(model, lock=True), _bind(key)))

    def insert(self, model: type[R], /, **values: Any) -> R:
        return _found(self._insert(model, _insert(model), values))

    def insert_if_new(self, model: type[R], /, **values: Any) -> R | None:
        """Insert, unless a row with the same key exists."""
        return self._insert(model, _insert(model, self.dialect), values)

    def update(self, model: type[R], key: Key, /, **values: Any) -> R:
        if not (row := self._held.get((model, key))):
            return _found(self.update_if(model, key, {}, **values))
        self._unsent.setdefault((model, key), {}).update(values)
        return _found(self._hold(model, key, row._replace(**values)))

    def update_if(self, model: type[R], key: Key, guard: Mapping[str, Any], /, **values: Any) -> R | None:
        """Update only if the database finds that the row's columns still equal `guard`."""
        if (model, key) in self._unsent:
            self._send()
        given = _bind(key) | {f"_was_{name}": value for name, value in guard.items()} | values
        held = self._held.get((model, key))
        found = self._first(_update(model, (*guard,), whole=not held), given)
        return self._hold(model, key, found and held._replace(**values) if held else found)

    def delete(self, model: type[SQLModel], *where: sa.ColumnElement[bool]) -> int:
        return self.execute(sa.delete(table_of(model)).where(*where)).rowcount

    def _insert(self, model: type[R], statement: Prepared[Any], values: dict[str, Any]) -> R | None:
        if any(other is model for other, _ in self._unsent):  # One of them may free a unique value.
            self._send()
        if not (key := self._first(statement, values)):
            return None
        row = _blank(model)._replace(**values | key._asdict())
        return self._hold(model, (*key,) if len(key) > 1 else key[0], row)

    def _first(self, statement: Prepared[Any], values: Mapping[str, Any]) -> Any:
        rows = statement.rows(self._connection, values)
        return rows[0] if rows else None

    def _hold(self, model: type[R], key: Key, row: R | None) -> R | None:
        if row:
            self._held[model, key] = row
        return row

    def _send(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for (model, key), values in unsent.items():
            _found(self._first(_update(model, (), whole=False), _bind(key) | values))


def table_of(model: type[SQLModel]) -> sa.Table:
    return model.metadata.tables[str(model.__tablename__)]


def _found(row: R | None) -> R:
    if row is None:
        raise NoResultFound
    return row


def _bind(key: Key) -> dict[str, Any]:
    return {f"_key{n}": part for n, part in enumerate(key)} if isinstance(key, tuple) else {"_key0": key}


def _by_key(table: sa.Table) -> list[sa.ColumnElement[bool]]:
    return [column == sa.bindparam(f"_key{n}") for n, column in enumerate(table.primary_key)]


@cache
def _blank(model: type[SQLModel]) -> Any:
    defaults = {column.key: getattr(column.default, "arg", None) for column in table_of(model).columns}
    return namedtuple("Row", defaults)(**defaults)


@cache
def _select(model: type[SQLModel], *, lock: bool = False) -> Prepared[Any]:
    table = table_of(model)
    statement = sa.select(table).where(*_by_key(table))
    return Prepared(statement.with_for_update(key_share=True) if lock else statement)


@cache
def _insert(model: type[SQLModel], skipping_for: str | None = None) -> Prepared[Any]:
    table = table_of(model)
    if skipping_for == "sqlite":
        return Prepared(sqlite.insert(table).on_conflict_do_nothing().returning(*table.primary_key))
    if skipping_for == "postgresql":
        return Prepared(postgresql.insert(table).on_conflict_do_nothing().returning(*table.primary_key))
    return Prepared(sa.insert(table).returning(*table.primary_key))


@cache
def _update(model: type[SQLModel], guarded: tuple[str, ...], *, whole: bool) -> Prepared[Any]:
    table = table_of(model)
    guards = [table.c[name] == sa.bindparam(f"_was_{name}") for name in guarded]
    returned = table.columns if whole else table.primary_key
    return Prepared(sa.update(table).where(*_by_key(table), *guards).returning(*returned))

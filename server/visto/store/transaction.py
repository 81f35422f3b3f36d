"""What a rule may do inside a transaction.

Rows come back as named tuples, typed as their table: the ORM's objects cost three times as much.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import NoResultFound
from sqlmodel import SQLModel
from sqlmodel.sql.expression import SelectOfScalar

from visto.store.prepared import Prepared
from visto.store.signals import ANY, Signal, Topic

T = TypeVar("T")
R = TypeVar("R", bound=SQLModel)
Key = str | int | tuple[str | int, ...]


class Tx:
    def __init__(self, connection: sa.Connection, now: datetime) -> None:
        self.connection = connection
        self.now = now
        self.signals: set[Signal] = set()
        self.reports: list[Callable[[], None]] = []
        """Log lines and counters, which are called once this has committed."""
        self._held: dict[tuple[type[SQLModel], Key], Any] = {}
        """The rows that it has locked or updated. Nobody else can change those, so they are read once."""

    def signal(self, topic: Topic, key: str = ANY) -> None:
        """Wake the topic's listeners once this has committed."""
        self.signals.add((topic, key))

    def execute(self, statement: sa.Executable, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
        if not statement.is_select:
            self._held.clear()
        return self.connection.execute(statement, values)

    def all(self, statement: SelectOfScalar[T] | Prepared[T], **values: Any) -> list[T]:
        if isinstance(statement, Prepared):
            return statement.rows(self.connection, values)
        return cast(list[T], self.execute(statement, **values).all())

    def first(self, statement: SelectOfScalar[R] | Prepared[R], **values: Any) -> R | None:
        if isinstance(statement, Prepared):
            return self._first(statement, values)
        return cast(R | None, self.execute(statement, **values).first())

    def get(self, model: type[R], key: Key) -> R | None:
        return self._held.get((model, key)) or self._first(_select(model), _bind(key))

    def one(self, model: type[R], key: Key) -> R:
        """A row that must exist, such as one that a foreign key names."""
        return _found(self.get(model, key))

    def lock(self, model: type[R], key: Key) -> R | None:
        """Read a row and keep other writers off it until the commit."""
        return self._held.get((model, key)) or self._hold(model, key, _select(model, lock=True), {})

    def insert(self, model: type[R], /, **values: Any) -> R:
        return cast(R, _found(self._first(_insert(model), values)))

    def insert_if_new(self, model: type[R], /, **values: Any) -> R | None:
        """Insert, unless a row with the same key exists."""
        return self._first(_insert(model, self.connection.dialect.name), values)

    def update(self, model: type[R], key: Key, /, **values: Any) -> R:
        return cast(R, _found(self._hold(model, key, _update(model, ()), values)))

    def update_if(self, model: type[R], key: Key, guard: Mapping[str, Any], /, **values: Any) -> R | None:
        """Update only if the row's columns still equal `guard`."""
        expected = {f"_was_{name}": value for name, value in guard.items()}
        return self._hold(model, key, _update(model, (*guard,)), expected | values)

    def delete(self, model: type[SQLModel], *where: sa.ColumnElement[bool]) -> int:
        return self.execute(sa.delete(table_of(model)).where(*where)).rowcount

    def _first(self, statement: Prepared[R], values: Mapping[str, Any]) -> R | None:
        rows = statement.rows(self.connection, values)
        return rows[0] if rows else None

    def _hold(self, model: type[R], key: Key, statement: Prepared[R], values: dict[str, Any]) -> R | None:
        if row := self._first(statement, _bind(key) | values):
            self._held[model, key] = row
        return row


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
def _select(model: type[SQLModel], *, lock: bool = False) -> Prepared[Any]:
    table = table_of(model)
    statement = sa.select(table).where(*_by_key(table))
    return Prepared(statement.with_for_update(key_share=True) if lock else statement)


@cache
def _insert(model: type[SQLModel], skipping_for: str | None = None) -> Prepared[Any]:
    table = table_of(model)
    if skipping_for == "sqlite":
        return Prepared(sqlite.insert(table).on_conflict_do_nothing().returning(table))
    if skipping_for == "postgresql":
        return Prepared(postgresql.insert(table).on_conflict_do_nothing().returning(table))
    return Prepared(sa.insert(table).returning(table))


@cache
def _update(model: type[SQLModel], guarded: tuple[str, ...]) -> Prepared[Any]:
    table = table_of(model)
    guards = [table.c[name] == sa.bindparam(f"_was_{name}") for name in guarded]
    return Prepared(sa.update(table).where(*_by_key(table), *guards).returning(table))

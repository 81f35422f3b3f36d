"""What a rule may do inside a transaction.

Rows come back as immutable Core rows, typed as their table: the ORM's objects cost three times as much.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import SQLModel
from sqlmodel.sql.expression import SelectOfScalar

from visto.store.signals import ANY, Signal, Topic

R = TypeVar("R", bound=SQLModel)
Key = str | int | tuple[str | int, ...]


class Tx:
    def __init__(self, connection: sa.Connection, now: datetime) -> None:
        self.connection = connection
        self.now = now
        self.signals: set[Signal] = set()
        self.reports: list[Callable[[], None]] = []
        """Log lines and counters, which are called once this has committed."""

    def signal(self, topic: Topic, key: str = ANY) -> None:
        """Wake the topic's listeners once this has committed."""
        self.signals.add((topic, key))

    def execute(self, statement: sa.Executable, **values: Any) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, values)

    def all(self, statement: SelectOfScalar[R], **values: Any) -> list[R]:
        return cast(list[R], self.execute(statement, **values).all())

    def first(self, statement: SelectOfScalar[R], **values: Any) -> R | None:
        return cast(R | None, self.execute(statement, **values).first())

    def get(self, model: type[R], key: Key) -> R | None:
        return cast(R | None, self.execute(_select(model), **_bind(key)).first())

    def one(self, model: type[R], key: Key) -> R:
        """A row that must exist, such as one that a foreign key names."""
        return cast(R, self.execute(_select(model), **_bind(key)).one())

    def lock(self, model: type[R], key: Key) -> R | None:
        """Read a row and keep other writers off it until the commit."""
        return cast(R | None, self.execute(_select(model, lock=True), **_bind(key)).first())

    def insert(self, model: type[R], /, **values: Any) -> R:
        return cast(R, self.execute(_insert(model), **values).one())

    def insert_if_new(self, model: type[R], /, **values: Any) -> R | None:
        """Insert, unless a row with the same key exists."""
        return cast(R | None, self.execute(_insert(model, self.connection.dialect.name), **values).first())

    def update(self, model: type[R], key: Key, /, **values: Any) -> R:
        return cast(R, self.execute(_update(model, ()), **_bind(key), **values).one())

    def update_if(self, model: type[R], key: Key, guard: Mapping[str, Any], /, **values: Any) -> R | None:
        """Update only if the row's columns still equal `guard`."""
        expected = {f"_was_{name}": value for name, value in guard.items()}
        return cast(
            R | None, self.execute(_update(model, (*guard,)), **_bind(key), **expected, **values).first()
        )

    def delete(self, model: type[SQLModel], *where: sa.ColumnElement[bool]) -> int:
        return self.execute(sa.delete(table_of(model)).where(*where)).rowcount


def table_of(model: type[SQLModel]) -> sa.Table:
    return model.metadata.tables[str(model.__tablename__)]


def _bind(key: Key) -> dict[str, str | int]:
    return {f"_key{n}": part for n, part in enumerate(key if isinstance(key, tuple) else (key,))}


def _by_key(table: sa.Table) -> list[sa.ColumnElement[bool]]:
    return [column == sa.bindparam(f"_key{n}") for n, column in enumerate(table.primary_key)]


@cache
def _select(model: type[SQLModel], *, lock: bool = False) -> sa.Executable:
    table = table_of(model)
    statement = sa.select(table).where(*_by_key(table))
    return statement.with_for_update(key_share=True) if lock else statement


@cache
def _insert(model: type[SQLModel], skipping_for: str | None = None) -> sa.Executable:
    table = table_of(model)
    if skipping_for == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing().returning(table)
    if skipping_for == "postgresql":
        return postgresql.insert(table).on_conflict_do_nothing().returning(table)
    return sa.insert(table).returning(table)


@cache
def _update(model: type[SQLModel], guarded: tuple[str, ...]) -> sa.Executable:
    table = table_of(model)
    guards = [table.c[name] == sa.bindparam(f"_was_{name}") for name in guarded]
    return sa.update(table).where(*_by_key(table), *guards).returning(table)

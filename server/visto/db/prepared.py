"""A statement that is compiled once, and from then on handed straight to the driver.

SQLAlchemy still writes its SQL and converts its values. What is left out is the bookkeeping around each
execution, which costs several times as much as SQLite's own work.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Generic, TypeVar, overload

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.util import find_tables
from sqlmodel.sql.expression import SelectOfScalar
from sqlmodel.sql.sqltypes import UTCDateTime

from visto.db.rows import reader_for

R = TypeVar("R")
Converter = Callable[[Any], Any]


class Prepared(Generic[R]):
    """Build it once, at import. Its parameters are named, and single values."""

    @overload
    def __init__(self, statement: SelectOfScalar[R]) -> None: ...
    @overload
    def __init__(self: "Prepared[Any]", statement: sa.Executable) -> None: ...
    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self.is_select: bool = statement.is_select
        self.tables = {
            table.name for table in find_tables(statement, check_columns=True) if table is not None
        }
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def rows(self, dialect: sa.Dialect, driver: Any, values: Mapping[str, Any]) -> list[R]:
        """A write without RETURNING gives True for each row that it changed."""
        if not (plan := self._plans.get(key := (dialect.name, *values))):
            plan = self._plans[key] = _Plan(self._statement, dialect, [*values])
        try:
            return plan.run(driver, values)
        except dialect.loaded_dbapi.Error as error:
            base = dialect.loaded_dbapi.Error
            raise DBAPIError.instance(plan.sql, None, error, base, hide_parameters=True) from error


class _Plan:
    def __init__(self, statement: Any, dialect: sa.Dialect, given: list[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=given)
        defaults = {column.key: column.default.arg for column in compiled.prefetch}
        expanded = compiled.construct_expanded_state(dict.fromkeys([*given, *defaults]))
        self.sql: str = expanded.statement
        self._is_positional, self._dialect = compiled.positional, dialect
        self._fixed = {**expanded.parameters, **defaults}
        converters = {
            name: _of(bind, dialect).bind_processor(dialect) for name, bind in compiled.binds.items()
        }
        self._binds = [(name, converters.get(name)) for name in expanded.positiontup or self._fixed]
        self._columns = [*statement.exported_columns]
        self._row = reader_for(tuple(column.key or "" for column in self._columns))
        self._readers: list[tuple[int, Converter]] | None = None

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[Any]:
        values = {**self._fixed, **values}
        sent: Any = [convert(values[name]) if convert else values[name] for name, convert in self._binds]
        if not self._is_positional:
            sent = {name: value for (name, _), value in zip(self._binds, sent, strict=True)}
        cursor = driver.execute(self.sql, sent)
        if not self._columns:
            return [True] * cursor.rowcount
        if self._readers is None:
            self._readers = self._readers_for(cursor.description)
        return [self._read([*row], self._readers) for row in cursor.fetchall()]

    def _read(self, row: list[Any], readers: list[tuple[int, Converter]]) -> Any:
        for at, convert in readers:
            if row[at] is not None:
                row[at] = convert(row[at])
        return self._row(row)

    def _readers_for(self, description: Any) -> list[tuple[int, Converter]]:
        found = (
            _reader(column, self._dialect, described[1])
            for column, described in zip(self._columns, description, strict=True)
        )
        return [(at, convert) for at, convert in enumerate(found) if convert]


def _reader(column: Any, dialect: sa.Dialect, code: Any) -> Converter | None:
    if isinstance(column.type, UTCDateTime) and dialect.name == "sqlite":  # In one step instead of three.
        return lambda text: datetime.fromisoformat(text + "Z")
    convert: Converter | None = _of(column, dialect).result_processor(dialect, code)
    return convert


def _of(typed: Any, dialect: sa.Dialect) -> Any:
    return typed.type.dialect_impl(dialect)

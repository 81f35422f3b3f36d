"""Makes rows: real instances of their table's class, without the ORM's tracking, which triples their cost.

A row is a snapshot and cannot be changed. `Tx.update` gives the next one.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import class_mapper

from visto.db.tables import Table

R = TypeVar("R", bound=Table)

_set = object.__setattr__


def table_of(model: type[Table]) -> sa.Table:
    return model.metadata.tables[str(model.__tablename__)]


def make(model: type[R], columns: dict[str, Any]) -> R:
    row = object.__new__(model)
    _set(row, "__dict__", columns)
    _set(row, "__pydantic_fields_set__", columns.keys())
    _set(row, "__pydantic_extra__", None)
    _set(row, "__pydantic_private__", None)
    return row


def changed(row: R, columns: dict[str, Any]) -> R:
    return make(type(row), row.__dict__ | columns)


@cache
def defaults_of(model: type[Table]) -> dict[str, Any]:
    return {column.key: getattr(column.default, "arg", None) for column in table_of(model).columns}


@cache
def reader_for(names: tuple[str, ...]) -> Callable[[Sequence[Any]], Any]:
    """What `select` promises for these columns: a table's row, a single value, or a tuple."""
    if len(names) == 1:
        return lambda values: values[0]
    if model := _MODELS.get(names):
        return lambda values: make(model, dict(zip(names, values, strict=True)))
    return tuple


# class_mapper also sets up each class's attributes, without which no column can be read.
_MODELS = {tuple(class_mapper(model).local_table.c.keys()): model for model in Table.__subclasses__()}

"""Lists in pages, by a cursor that stays right while rows are added."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import AwareDatetime, Field, TypeAdapter
from pydantic_core import to_json
from sqlalchemy.orm import Mapped
from sqlmodel.sql.expression import SelectOfScalar

from visto.db.rows import R
from visto.db.transaction import Tx
from visto.errors import Problem
from visto.protocol import Storable

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None

    def map(self, change: Callable[[T], U]) -> "Page[U]":
        return Page([change(item) for item in self.items], self.next)


@dataclass(frozen=True)
class Paging:
    limit: int = 50
    cursor: str | None = None

    def read(
        self, tx: Tx, query: SelectOfScalar[R], *order: Mapped[Any] | sa.Column[Any], descending: bool = True
    ) -> Page[R]:
        """One page of the query. The columns of `order` must be unique together."""
        columns: list[Any] = [*order]
        if self.cursor:
            position = sa.tuple_(*columns)
            last = tuple(self._decode(self.cursor, columns))
            query = query.where(position < last if descending else position > last)
        query = query.order_by(*(column.desc() if descending else column for column in columns))
        rows = tx.all(query.limit(self.limit + 1))
        if len(rows) <= self.limit:
            return Page(rows, None)
        values = [getattr(rows[self.limit - 1], column.key) for column in columns]
        return Page(rows[: self.limit], base64.urlsafe_b64encode(to_json(values)).decode().rstrip("="))

    @staticmethod
    def _decode(cursor: str, columns: list[Any]) -> list[Any]:
        try:
            values = _LIST.validate_json(base64.urlsafe_b64decode(cursor + "=="))
            return [
                _kind(column).validate_python(value) for column, value in zip(columns, values, strict=True)
            ]
        except ValueError:
            raise Problem("cursor: pass the `next` of an earlier page of this list, unchanged.") from None


def _kind(column: Any) -> TypeAdapter[Any]:
    stored = getattr(column.type, "impl", column.type)
    if isinstance(stored, sa.BigInteger):
        return _BIG_NUMBER
    return (
        _MOMENT if isinstance(stored, sa.DateTime) else _NUMBER if isinstance(stored, sa.Integer) else _TEXT
    )


_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
_LIST = TypeAdapter(list[Any])
_TEXT: TypeAdapter[Any] = TypeAdapter(Storable)
_NUMBER: TypeAdapter[Any] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**31)])
_BIG_NUMBER: TypeAdapter[Any] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**63)])
_MOMENT: TypeAdapter[Any] = TypeAdapter(Annotated[AwareDatetime, Field(gt=_EARLIEST, lt=_LATEST)])

"""What the tables share."""

from enum import StrEnum
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import registry
from sqlmodel import Field, SQLModel

_NAMES = {
    "pk": "pk_%(table_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_N_name)s",
}


class Table(SQLModel, registry=registry(metadata=sa.MetaData(naming_convention=_NAMES))):
    """Has a registry of its own, so that an app which mounts Visto keeps its tables apart."""

    model_config = {"defer_build": True}  # Rows are never validated, so the start is spared that.
    never_changes: ClassVar[bool] = False
    """If so, a transaction reads each of its rows only once."""


def json_column(*, nullable: bool = True) -> Any:
    # Not jsonb, which reorders keys: a stored call must give the same bytes every time.
    return Field(sa_column=sa.Column(sa.JSON(none_as_null=True), nullable=nullable))


def enum_column(kind: type[StrEnum], *, nullable: bool = False, default: StrEnum | None = None) -> Any:
    as_text = sa.Enum(kind, native_enum=False, length=32, values_callable=lambda _: [*map(str, kind)])
    return Field(sa_column=sa.Column(as_text, nullable=nullable, default=default))


def part_of(parent: str, **options: Any) -> Any:
    """A foreign key with a cascading delete."""
    return Field(foreign_key=parent, ondelete="CASCADE", **options)

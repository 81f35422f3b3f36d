"""Brings a database to the current tables."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from visto.errors import Unavailable

_LOCK = int.from_bytes(b"visto")


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def migrate(engine: sa.Engine) -> None:
    """One transaction under one lock, so that processes may start together and a crash leaves no half."""
    with engine.begin() as connection:
        if engine.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        try:
            command.upgrade(alembic_config(connection), "heads")
        except CommandError as error:
            raise Unavailable(
                f"The database was written by a newer Visto. Upgrade Visto. ({error})"
            ) from None

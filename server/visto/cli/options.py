"""What the commands share: --config, error messages, the server's address, and the inbox's saved actions."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import click
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from visto.actions import catalog
from visto.actions.catalog import assemble
from visto.config import Config, ConfigError
from visto.config.values import Fault
from visto.db import Tx
from visto.db.engines import cause_of, file_of, reading_engine
from visto.db.rows import table_of
from visto.db.tables import ActionVersion, Setting, Table
from visto.errors import Problem, Unavailable

T = TypeVar("T")

config_option = click.option(
    "-c",
    "--config",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    default="visto.toml",
    show_default=True,
    help="The configuration file.",
)

_SERVED_AT = "served at"
_LOOPBACK_OF = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (ConfigError, Problem) as error:
            raise click.ClickException(str(error)) from None
        except DBAPIError as error:
            raise click.ClickException(f"The database cannot be used: {error.orig}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise click.ClickException(str(error)) from None


def url_of(host: str, port: int) -> str:
    host = _LOOPBACK_OF.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def remember(tx: Tx, url: str) -> None:
    tx.insert_if_new(Setting, name=_SERVED_AT, value=url)
    tx.update(Setting, _SERVED_AT, value=url)


def known_url(tx: Tx, config: Config) -> str | None:
    """The address that links start with. None if `public_url` is unset and Visto has never served."""
    last = tx.get(Setting, _SERVED_AT)
    return config.server.public_url or (last.value if last else None)


def with_saved(config: Config) -> tuple[Config, list[Fault]]:
    """The configuration with what was saved in the inbox, and the faults of the saved actions."""
    agents, faults = dict(config.agents), list[Fault]()
    for name, versions in _saved_versions(config).items():
        entries = assemble(config, name, versions)
        actions = {key: action for key, entry in entries.items() if (action := entry.usable)}
        agents[name] = agents[name].model_copy(update={"actions": actions})
        faults += [
            Fault(f"agents.{name}.actions.{key}.{fault.key}", f"as saved in the inbox: {fault.message}")
            for key, entry in entries.items()
            for fault in entry.faults
        ]
    return config.model_copy(update={"agents": agents}), faults


def _saved_versions(config: Config) -> dict[str, dict[str, ActionVersion]]:
    def read(tx: Tx) -> dict[str, dict[str, ActionVersion]]:
        return {name: catalog.saved_versions(tx, name) for name in config.agents}

    return read_database(config, ActionVersion, read, "What was saved in the inbox") or {}


def read_database(config: Config, table: type[Table], read: Callable[[Tx], T], subject: str) -> T | None:
    """Read without creating, migrating or locking, since a server may be running. None without `table`."""
    if (file := file_of(config.database_url)) and not file.exists():
        return None
    try:
        return _read(reading_engine(config.database_url), table, read)
    except (DBAPIError, Unavailable) as error:
        cause = cause_of(error) if isinstance(error, DBAPIError) else error
        click.echo(f"{subject} is left out. The database cannot be read: {cause}", err=True)
        return None


def _read(engine: sa.Engine, table: type[Table], read: Callable[[Tx], T]) -> T | None:
    try:
        with engine.begin() as connection:
            if not sa.inspect(connection).has_table(table_of(table).name):
                return None
            return read(Tx(connection, datetime.now(UTC)))
    finally:
        engine.dispose()

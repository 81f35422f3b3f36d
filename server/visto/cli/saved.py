"""The configuration with the actions and switches that members have saved in the inbox."""

from datetime import UTC, datetime

import click
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from visto.actions import stored
from visto.actions.entries import assemble
from visto.config import Config
from visto.config.values import Fault
from visto.errors import Unavailable
from visto.store import Tx
from visto.store.engines import cause_of, file_of, reading_engine
from visto.store.tables import ActionVersion
from visto.store.transaction import table_of


def with_saved(config: Config) -> tuple[Config, list[Fault]]:
    """Also gives the faults of what was saved. A server switches such an action off."""
    agents, faults = dict(config.agents), list[Fault]()
    for name, versions in _read(config).items():
        entries = assemble(config, name, versions)
        actions = {key: action for key, entry in entries.items() if (action := entry.usable)}
        agents[name] = agents[name].model_copy(update={"actions": actions})
        faults += [
            Fault(f"agents.{name}.actions.{key}.{fault.key}", f"as saved in the inbox: {fault.message}")
            for key, entry in entries.items()
            for fault in entry.faults
        ]
    return config.model_copy(update={"agents": agents}), faults


def _read(config: Config) -> dict[str, dict[str, ActionVersion]]:
    """It creates, migrates and locks nothing, since a server may be running."""
    if (file := file_of(config.database_url)) and not file.exists():
        return {}
    try:
        return _versions(reading_engine(config.database_url), config)
    except (DBAPIError, Unavailable) as error:
        cause = cause_of(error) if isinstance(error, DBAPIError) else error
        click.echo(f"What was saved in the inbox is left out. The database cannot be read: {cause}", err=True)
        return {}


def _versions(engine: sa.Engine, config: Config) -> dict[str, dict[str, ActionVersion]]:
    try:
        with engine.begin() as connection:
            if not sa.inspect(connection).has_table(table_of(ActionVersion).name):
                return {}
            tx = Tx(connection, datetime.now(UTC))
            return {name: stored.latest(tx, name) for name in config.agents}
    finally:
        engine.dispose()

"""Alembic's entry point. The connection comes from `visto.db.engines`."""

from alembic import context

from visto.db.tables import Table
from visto.db.tables.helpdesk import is_declared

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    version_table="visto_version",
    include_name=is_declared,
    render_as_batch=True,
    **context.config.attributes.get("options", {}),
)
with context.begin_transaction():
    context.run_migrations()

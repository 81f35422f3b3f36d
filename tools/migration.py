"""Writes a migration from what the tables have gained: `python -m tools.migration "Add notes"`."""

import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any, Literal

import sqlalchemy as sa
from alembic import command
from alembic.script import ScriptDirectory

from visto.db.engines import alembic_config, migrate, writing_engine


def render_item(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """Spell types as plain SQLAlchemy, so that a migration never depends on today's classes."""
    if kind != "type":
        return False
    stored = getattr(item, "impl", item)
    if isinstance(stored, sa.Enum):
        return f"sa.String({stored.length})"
    if isinstance(stored, sa.DateTime):
        return "sa.DateTime(timezone=True)"
    return "sa.String()" if isinstance(stored, sa.String) else False


def main(message: str) -> None:
    with TemporaryDirectory() as folder:
        engine = writing_engine(f"sqlite:///{folder}/visto.db")
        migrate(engine)
        with engine.begin() as connection:
            config = alembic_config(connection)
            config.attributes["options"] = {"render_item": render_item}
            scripts = ScriptDirectory.from_config(config)
            number = f"{len([*scripts.walk_revisions()]) + 1:04}"
            command.revision(config, message, autogenerate=True, rev_id=number)
        engine.dispose()
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", scripts.dir], check=True)


if __name__ == "__main__":
    main(sys.argv[1])

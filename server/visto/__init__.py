"""Visto: a chat agent whose risky actions wait for the team's approval."""

from pathlib import Path
from typing import TYPE_CHECKING

from visto.errors import Refused

if TYPE_CHECKING:
    from visto.app import App

__all__ = ["Refused", "create_app"]


def create_app(config: str | Path = "visto.toml") -> "App":
    """Return the ASGI app for a configuration file. A host that mounts it must enter its `lifespan`."""
    # Imported here so that a handler's `from visto import Refused` does not load the server.
    from visto.app import App
    from visto.reloading.reloader import Reloader

    return App(Reloader(Path(config)))

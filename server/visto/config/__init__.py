"""visto.toml: its settings, how it is read, and what makes it valid."""

from visto.config.actions import Action, Param
from visto.config.agents import Agent, ModelSettings
from visto.config.connections import Connection
from visto.config.loading import ConfigError, load
from visto.config.procedures import Procedure, Step
from visto.config.root import Config

__all__ = [
    "Action",
    "Agent",
    "Config",
    "ConfigError",
    "Connection",
    "ModelSettings",
    "Param",
    "Procedure",
    "Step",
    "load",
]

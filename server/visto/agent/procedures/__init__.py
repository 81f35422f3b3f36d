"""Takes a visitor through a procedure's steps. The run is a row, so any process can take the next one."""

from visto.agent.procedures.runner import Procedures
from visto.agent.procedures.starting import Opening

__all__ = ["Opening", "Procedures"]

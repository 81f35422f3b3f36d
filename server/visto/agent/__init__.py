"""Answers visitors. It can read, and it can file requests; it has no way to send a write."""

from visto.agent.previews import Previews
from visto.agent.procedures import Procedures
from visto.agent.runner import Turns

__all__ = ["Previews", "Procedures", "Turns"]

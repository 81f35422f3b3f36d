"""The agent that talks through a language model. Nothing that the model says or asks for is trusted."""

from visto.agent.model.loop import ModelAgent

__all__ = ["ModelAgent"]

"""The agent that needs no language model: written answers, buttons, and forms that the visitor sends."""

from visto.agent.guided.agent import GuidedAgent
from visto.agent.guided.replies import person_button

__all__ = ["GuidedAgent", "person_button"]

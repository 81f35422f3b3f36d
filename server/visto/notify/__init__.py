"""Telling the team, other systems and visitors who have left, by mail, Slack and webhooks."""

from visto.notify.dispatcher import Dispatcher
from visto.notify.sender import Sender

__all__ = ["Dispatcher", "Sender"]

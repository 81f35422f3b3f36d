"""Telling the team, other systems and visitors who have left, by mail, Slack and webhooks."""

from visto.notify.courier import Courier
from visto.notify.dispatcher import Dispatcher

__all__ = ["Courier", "Dispatcher"]

"""A stand-in for Slack: its Web API, its signed requests and its Socket Mode. See docs/slack.md."""

from visto.testing.slack.users import SlackUser
from visto.testing.slack.web_api import SlackMessage
from visto.testing.slack.workspace import Slack

__all__ = ["Slack", "SlackMessage", "SlackUser"]

"""A real Visto for tests, sealed from the outside world. See docs/testing.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from visto.testing.api import Api
    from visto.testing.files import photo
    from visto.testing.http import Call, Response
    from visto.testing.inbox import Inbox, InboxError
    from visto.testing.mcp import McpAgent, McpError
    from visto.testing.mcp_server import McpServer, ToolError
    from visto.testing.model import Model
    from visto.testing.script import Reply, Tool
    from visto.testing.server import Visto
    from visto.testing.slack import Slack, SlackMessage, SlackUser
    from visto.testing.staff import ApiError, Member
    from visto.testing.visitor import Visitor
    from visto.testing.waiting import wait_until
    from visto.testing.widget import Widget

__all__ = [
    "Api",
    "ApiError",
    "Call",
    "Inbox",
    "InboxError",
    "McpAgent",
    "McpError",
    "McpServer",
    "Member",
    "Model",
    "Reply",
    "Response",
    "Slack",
    "SlackMessage",
    "SlackUser",
    "Tool",
    "ToolError",
    "Visitor",
    "Visto",
    "Widget",
    "photo",
    "wait_until",
]

_MODULES = (
    "waiting",
    "files",
    "http",
    "api",
    "mcp_server",
    "script",
    "model",
    "staff",
    "visitor",
    "slack",
    "server",
    "mcp",
    "widget",
    "inbox",
)


def __getattr__(name: str) -> object:
    # pytest imports this package in every project that has Visto installed, so it loads nothing until asked.
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(name)

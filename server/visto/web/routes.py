"""Everything that is served."""

from starlette.routing import BaseRoute, WebSocketRoute

from visto.config import Config
from visto.web.api.routes import api_routes
from visto.web.inbox.deliveries.mail_links import mail_link_routes
from visto.web.inbox.routes import inbox_routes
from visto.web.mcp.endpoint import mcp_routes
from visto.web.monitoring import monitoring_routes
from visto.web.slack import slack_routes
from visto.web.socket import Endpoint
from visto.web.visitor_files import file_routes
from visto.web.widget import widget_routes


def routes(config: Config, sockets: Endpoint) -> list[BaseRoute]:
    return [
        *monitoring_routes(),
        WebSocketRoute("/ws/{agent}", sockets.serve),
        *file_routes(),
        *widget_routes(config),
        *api_routes(),
        *mcp_routes(),
        *inbox_routes(),
        *mail_link_routes(),
        *slack_routes(config),
    ]

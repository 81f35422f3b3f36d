"""Everything that is served."""

from sqlalchemy.exc import DBAPIError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from visto.config import Config
from visto.store.tables import Setting
from visto.web.api.routes import api_routes
from visto.web.inbox.deliveries.mail_links import mail_link_routes
from visto.web.inbox.routes import inbox_routes
from visto.web.services import services_of
from visto.web.socket import Door
from visto.web.widget import widget_routes


def routes(config: Config) -> list[BaseRoute]:
    return [
        Route("/healthz", _health),
        WebSocketRoute("/ws/{agent}", Door(config).serve),
        *widget_routes(config),
        *api_routes(),
        *inbox_routes(),
        *mail_link_routes(),
    ]


async def _health(request: Request) -> Response:
    try:
        await services_of(request).store.read(lambda tx: tx.get(Setting, "secret"))
    except DBAPIError:
        return JSONResponse({"status": "the database does not answer"}, 503)
    return JSONResponse({"status": "ok"})

"""`/mcp/{agent}`. It checks the token, the rate and the size before the library sees a request."""

import asyncio
import logging
import sys
from datetime import timedelta
from importlib import import_module

from sqlalchemy.exc import OperationalError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from visto.db import Tx, rates
from visto.db.engines import cause_of
from visto.errors import Problem, RateLimited, Unauthorized, Unavailable
from visto.team import outside_agents
from visto.team.outside_agents import OutsideAgent
from visto.web.api.serving import WrongMethod, read_bytes
from visto.web.services import services_of

_INVALID_REQUEST = -32600
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}, 429: {"Retry-After": "60"}}

log = logging.getLogger("visto")


def mcp_routes() -> list[BaseRoute]:
    # It keeps the limit on bodies itself, so that a client can read the refusal.
    return [Route("/mcp/{agent}", _Endpoint(), max_body_size=sys.maxsize)]


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            caller = await _admit(request)
            body = await read_bytes(request)
        except ClientDisconnect:
            return
        except Problem as problem:
            await _refuse(problem)(scope, receive, send)
        except OperationalError as error:
            log.error("An MCP call failed: %s", cause_of(error))
            await _refuse(Unavailable("The database cannot be used just now. Try again."))(
                scope, receive, send
            )
        else:
            await asyncio.to_thread(import_module, "visto.web.mcp.server")  # The first time takes a second.
            from visto.web.mcp.server import serve

            await serve(request, caller, body, send)


async def _admit(request: Request) -> OutsideAgent:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized(
            'Send "Authorization: Bearer TOKEN". `visto token create EMAIL --mcp NAME` makes a token.'
        )
    services, agent = services_of(request), request.path_params["agent"]
    caller = await services.store.read(outside_agents.authenticate, services.config, secret.strip(), agent)
    if request.method != "POST":
        raise WrongMethod("This server keeps no sessions, so it takes only POST (streamable HTTP).")
    await services.store.write(_count, caller)
    return caller


def _count(tx: Tx, caller: OutsideAgent) -> None:
    limit = caller.access.config.limits.mcp_calls_per_minute
    if not rates.allow(tx, "mcp calls", *caller.key, limit=limit, per=timedelta(minutes=1)):
        raise RateLimited(f"At most {limit} calls a minute are taken. Wait a minute, then call again.")


def _refuse(problem: Problem) -> Response:
    """As a JSON-RPC error, whose message clients show."""
    error = {"code": _INVALID_REQUEST, "message": problem.detail, "data": {"code": problem.code}}
    return JSONResponse(
        {"jsonrpc": "2.0", "id": None, "error": error}, problem.status, _HEADERS.get(problem.status)
    )

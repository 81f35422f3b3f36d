"""A visitor uploads a file, or looks at one of their own. The conversation's token is the bearer."""

import logging
import sys
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import DBAPIError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from visto.chat import sessions
from visto.chat.files import stored
from visto.chat.files.formats import Upload
from visto.chat.playground import TEST_CUSTOMER
from visto.chat.sessions import Holder
from visto.config import Config
from visto.db import Tx
from visto.db.engines import cause_of
from visto.db.tables import Conversation, Erased, File
from visto.errors import Forbidden, NotFound, Problem, Unauthorized, Unavailable
from visto.helpdesk import playground
from visto.i18n import Words, negotiate, words
from visto.protocol import storable
from visto.web import uploads
from visto.web.downloads import download
from visto.web.proxies import address_of
from visto.web.services import services_of
from visto.web.socket.admission import may_open

# No cookie counts here, so every site may read the answer. `may_open` decides which are served.
_FOR_ANY_SITE = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "Authorization, Visto-Identity",
    "Access-Control-Expose-Headers": "Content-Disposition",
    "Access-Control-Max-Age": "7200",
    "Cache-Control": "no-store",
}

_Handler = Callable[[Request, Holder, Words], Awaitable[Response]]

log = logging.getLogger("visto")


def file_routes() -> list[BaseRoute]:
    # An upload keeps its own limit, because a page on another site could not read Starlette's refusal.
    return [
        Route("/files/{agent}", _serving(_upload), methods=["POST", "OPTIONS"], max_body_size=sys.maxsize),
        Route("/files/{agent}/{id}", _serving(_download), methods=["GET", "OPTIONS"]),
    ]


async def _upload(request: Request, holder: Holder, theirs: Words) -> Response:
    services = services_of(request)

    def admit(tx: Tx) -> None:
        _check(tx, services.config, holder, tx.get(Conversation, holder.conversation), theirs)
        stored.count_upload(tx, services.config.limits, holder.conversation, address_of(request), theirs)

    def keep(tx: Tx, id: str, upload: Upload) -> File:
        _check(tx, services.config, holder, tx.lock(Conversation, holder.conversation), theirs)
        return stored.add(tx, id, holder.conversation, upload)

    uploads.check_length(request, theirs)
    await services.store.write(admit)
    async with uploads.cleaned(request, theirs) as upload:
        id = stored.id_for(services.store.signer, holder.conversation, upload)
        return JSONResponse(stored.describe(await services.store.write(keep, id, upload)), 201)


async def _download(request: Request, holder: Holder, theirs: Words) -> Response:
    services, agent = services_of(request), request.path_params["agent"]
    # As on a socket, a verified visitor's token shows nothing without their JWT.
    if holder.visitor_id and not holder.visitor_id.startswith(TEST_CUSTOMER):
        jwt = request.headers.get("visto-identity", "")
        visitor = sessions.verify(services.config.agents[agent], jwt, services.store.clock())
        if sessions.visitor_id_of(agent, visitor["id"]) != holder.visitor_id:
            raise _ended(theirs)

    def read(tx: Tx) -> Upload | None:
        _check(tx, services.config, holder, tx.get(Conversation, holder.conversation), theirs)
        file = tx.get(File, storable(request.path_params["id"]))
        return stored.read(tx, file) if file and file.conversation_id == holder.conversation else None

    if not (upload := await services.store.read(read)):
        raise NotFound(stored.gone(theirs))
    return download(upload)


def _check(tx: Tx, config: Config, holder: Holder, conversation: Conversation | None, theirs: Words) -> None:
    is_anothers = conversation and conversation.visitor_id not in (None, holder.visitor_id)
    is_over = conversation and conversation.opened_by and not playground.is_open(tx, config, conversation)
    if is_anothers or is_over or tx.get(Erased, holder.conversation):
        raise _ended(theirs)


def _ended(theirs: Words) -> Unauthorized:
    return Unauthorized(theirs.gettext("This chat is no longer open. Please reload the page."))


def _serving(handler: _Handler) -> Callable[[Request], Awaitable[Response]]:
    async def serve(request: Request) -> Response:
        try:
            response = Response(None, 204) if request.method == "OPTIONS" else await _answer(request, handler)
        except ClientDisconnect:
            response = Response(None, 400)
        except Problem as problem:
            response = JSONResponse({"code": problem.code, "message": problem.detail}, problem.status)
        response.headers.update(_FOR_ANY_SITE)
        return response

    return serve


async def _answer(request: Request, handler: _Handler) -> Response:
    services, name = services_of(request), request.path_params["agent"]
    if not ((agent := services.config.agents.get(name)) and agent.chat):
        raise NotFound("No agent of that name has a chat.")
    if not may_open(services.config, name, request):
        raise Forbidden("This site is not among the agent's origins.")
    asked = request.headers.get("accept-language", "").split(",")[:50]
    theirs = words(negotiate([tag.partition(";")[0].strip() for tag in asked], agent.languages))
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    holder = sessions.holder_of(services.store.signer, name, token.strip())
    if scheme.lower() != "bearer" or not holder:
        raise _ended(theirs)
    try:
        return await handler(request, holder, theirs)
    except DBAPIError as error:
        log.error("A file could not be stored or read: %s", cause_of(error))
        raise Unavailable(theirs.gettext("That could not be saved. Please try again in a moment.")) from None

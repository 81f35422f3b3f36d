"""Answers a request for a page: the session, the right and the form's token, and only then the handler."""

import hmac
import logging
from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from visto.errors import NotFound, Problem, Unauthorized
from visto.i18n import N_
from visto.protocol import storable
from visto.web.inbox import browser, refusals
from visto.web.inbox.section import Nav, View
from visto.web.inbox.visit import Fields, Guest, StaleForm, Visit

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_log = logging.getLogger(__name__)


class _WrongToken(StaleForm):
    status = 403


class Endpoint:
    """One path, with its views by method."""

    def __init__(self, views: list[View], nav: Sequence[Nav]) -> None:
        self._by_method, self._nav = {view.method: view for view in views}, nav
        self._is_public = any(view.is_public for view in views)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            response = await self._answer(request)
        except ClientDisconnect:
            return
        except Exception:
            _log.exception("%s %s failed", request.method, scope["route"].path)
            response = refusals.broken(Guest(request))
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        access = None if self._is_public else await browser.member_of(request)
        visit = Visit(request, access, self._nav) if access else Guest(request)
        try:
            response = await self._handle(visit)
        except Unauthorized:
            response = visit.go(
                visit.url("/sign-in", next=visit.back if request.method == "POST" else visit.here)
            )
        except Problem as problem:
            response = await refusals.refuse(visit, problem)
        if self._is_public and browser.GUEST not in request.cookies:
            browser.keep(request, response, browser.GUEST, visit.guest_key)
        return response

    async def _handle(self, visit: Guest) -> Response:
        request = visit.request
        if request.method == "POST":
            visit.form = await _read_form(request)
        if not (self._is_public or isinstance(visit, Visit)):
            raise Unauthorized("Sign in first.")
        if not (view := self._by_method.get("GET" if request.method == "HEAD" else request.method)):
            raise NotFound("No such page.")
        if isinstance(visit, Visit):
            if view.permission:
                visit.access.require(view.permission)
            await visit.remember_time_zone()
        token = visit.form.get("csrf", "")
        if view.method == "POST" and not hmac.compare_digest(token.encode(), visit.csrf_token.encode()):
            raise _WrongToken
        return await view.handler(
            visit, **{name: storable(value) for name, value in request.path_params.items()}
        )


async def _read_form(request: Request) -> Fields:
    try:
        async with request.form(max_files=0) as form:
            return Fields([(storable(name), storable(str(value))) for name, value in form.multi_items()])
    except HTTPException:
        raise Problem(N_("This form is too large, or could not be read.")) from None

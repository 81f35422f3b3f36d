"""Sends the browser to the sign-in provider, and receives it again."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from starlette.responses import Response

from visto.actions.connections import new_http_client
from visto.db.ids import digest
from visto.errors import NotFound
from visto.team.oidc.failures import Failure
from visto.web.inbox import browser
from visto.web.inbox.section import Section
from visto.web.inbox.sign_in import ways
from visto.web.inbox.visit import Guest
from visto.web.proxies import address_of

if TYPE_CHECKING:
    from visto.team.oidc.steps import Flow

section = Section()

_NEXT = re.compile(rf"{browser.NEXT}_[0-9a-f]{{8}}")
_log = logging.getLogger("visto")


@section.get("/sign-in/oidc", None, is_public=True)
async def begin(guest: Guest) -> Response:
    """A link and not a form, since the pages' policy lets no form lead to another site."""
    try:
        async with _flow(guest) as flow:
            page, state = await flow.begin(address_of(guest.request), ask_who="again" in guest.query)
    except Failure as failure:
        return _refuse(guest, failure, ways.next_of(guest))
    response = guest.go(page)
    if "next" in guest.query:
        browser.keep(guest.request, response, browser.NEXT, quote(ways.next_of(guest), ""), _suffix(state))
    return response


@section.get("/sign-in/oidc/callback", None, is_public=True)
async def finish(guest: Guest) -> Response:
    # Some providers send no state with an error. The newest try is then the likeliest.
    tries = [name.removeprefix(browser.NEXT) for name in guest.request.cookies if _NEXT.fullmatch(name)]
    suffix = tries[-1] if tries and "state" not in guest.query else _suffix(guest.query.get("state", ""))
    wanted = guest.inside(unquote(guest.request.cookies.get(browser.NEXT + suffix, "")))
    try:
        async with _flow(guest) as flow:
            response = await ways.enter(guest, await flow.finish(guest.query, guest.words.language), wanted)
    except Failure as failure:
        response = _refuse(guest, failure, wanted)
    browser.keep(guest.request, response, browser.NEXT, None, suffix)
    return response


@asynccontextmanager
async def _flow(guest: Guest) -> AsyncIterator["Flow"]:
    if not (settings := guest.config.sign_in.oidc):
        raise NotFound("No sign-in provider is set.")
    from visto.team.oidc.steps import Flow  # Its libraries are slow to import.

    async with new_http_client() as http:
        yield Flow(guest.store, http, settings, ways.redirect_of(guest), guest.guest_key)


def _suffix(state: str) -> str:
    """Each try has a cookie of its own, so that two tabs each return to their page."""
    return f"_{digest(state)[:8]}"


def _refuse(guest: Guest, failure: Failure, wanted: str) -> Response:
    _log.warning("A sign-in through the provider failed: %s", failure.cause)
    # Without `again`, the provider would answer with the same account at once.
    to = guest.url("/sign-in", next=wanted, again=1 if failure.is_about_the_account else None)
    return guest.done(failure.say(guest.words), to=to, tone="bad")

"""What the ways to sign in share: their addresses, and starting the session."""

from urllib.parse import urlencode

from starlette.responses import Response

from visto.config.sign_in import REDIRECT_PATH
from visto.team import sign_in
from visto.team.passkeys.sites import Site
from visto.web.inbox import browser
from visto.web.inbox.visit import Guest
from visto.web.services import base_url_of


def site_of(guest: Guest) -> Site:
    return Site.at(base_url_of(guest.request), guest.request.url.hostname)


def redirect_of(guest: Guest) -> str:
    return base_url_of(guest.request) + REDIRECT_PATH


def provider_url_of(guest: Guest) -> str:
    """In full, so that the cookies are set on the host that the provider sends the browser back to."""
    query = urlencode({name: guest.query[name] for name in ("next", "again") if name in guest.query})
    return f"{base_url_of(guest.request)}/inbox/sign-in/oidc{'?' if query else ''}{query}"


def next_of(guest: Guest) -> str:
    return guest.inside(guest.query.get("next", ""))


async def enter(guest: Guest, session: str, to: str | None = None) -> Response:
    if replaced := guest.request.cookies.get(browser.SESSION):
        await guest.store.write(sign_in.sign_out, replaced)
    response = guest.go(to or next_of(guest))
    browser.keep(guest.request, response, browser.SESSION, session)
    await browser.remember(guest.request, response, session)
    return response

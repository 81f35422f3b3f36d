"""What the inbox keeps in a browser, and where it may send one."""

import re
from typing import Literal

from starlette.requests import HTTPConnection
from starlette.responses import Response

from visto.team import Access, auth_tokens, passwords
from visto.web.services import prefix_of, services_of

Cookie = Literal["visto_session", "visto_guest", "visto_known", "visto_language", "visto_flash", "visto_next"]
SESSION: Cookie = "visto_session"
GUEST: Cookie = "visto_guest"
"""Ties a form to its browser before there is a session."""
KNOWN: Cookie = "visto_known"
"""Shows that a member has signed in here before, so that strangers' guesses do not count against it."""
LANGUAGE: Cookie = "visto_language"
FLASH: Cookie = "visto_flash"
NEXT: Cookie = "visto_next"
"""The page to open after the sign-in provider, which must not learn its address."""
TIME_ZONE = "visto_time_zone"
"""Set by the page's script."""

_DAY = 86400
_SECONDS = {
    SESSION: 14 * _DAY,
    GUEST: 14 * _DAY,
    KNOWN: 365 * _DAY,
    LANGUAGE: 365 * _DAY,
    FLASH: 60,
    NEXT: 900,
}
_PLAIN_PATH = re.compile(r"(/[\w@~-][\w@~.+%-]*)*(\?[\w~.%&=+:,@/*-]*)?(#[\w-]*)?", re.ASCII)


def home_of(connection: HTTPConnection) -> str:
    return f"{prefix_of(connection)}/inbox"


def is_inside(connection: HTTPConnection, address: str) -> bool:
    """Whether an address that a request names is one of the inbox's own."""
    home = home_of(connection)
    return (
        len(address) < 2000 and address.startswith(home) and bool(_PLAIN_PATH.fullmatch(address, len(home)))
    )


def keep(
    connection: HTTPConnection, response: Response, name: Cookie, value: str | None, suffix: str = ""
) -> None:
    """Set a cookie, or with None remove it. A `suffix` tells several of one kind apart."""
    is_https = connection.scope["scheme"] == "https" or services_of(connection).config.public_url.startswith(
        "https:"
    )
    seconds = 0 if value is None else _SECONDS[name]
    response.set_cookie(
        name + suffix,
        value or "",
        seconds,
        path=home_of(connection),
        secure=is_https,
        httponly=True,
        samesite="lax",
    )


async def remember(connection: HTTPConnection, response: Response, session: str) -> None:
    """Mark the browser as one that the session's member uses."""
    store, config = services_of(connection).store, services_of(connection).config
    if access := await store.read(auth_tokens.holder, config, session, auth_tokens.TokenKind.SESSION):
        keep(connection, response, KNOWN, passwords.browser_proof(store.signer, access.member))


async def member_of(connection: HTTPConnection) -> Access | None:
    if not (secret := connection.cookies.get(SESSION)):
        return None
    services = services_of(connection)
    return await services.store.read(
        auth_tokens.holder, services.config, secret, auth_tokens.TokenKind.SESSION
    )

"""Signing in by password or one-time link, and signing out."""

from starlette.responses import Response

from visto.errors import NotFound, Problem, RateLimited, Unauthorized
from visto.team import passwords, sign_in
from visto.team.auth_tokens import TokenKind
from visto.web.inbox import browser, refusals
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Guest, Visit
from visto.web.proxies import address_of

section = Section()


@section.get("/sign-in", None, is_public=True)
async def show_sign_in(guest: Guest) -> Response:
    if await browser.member_of(guest.request):
        return guest.go(_next(guest))
    return await guest.page("sign_in/password.html", error=None)


@section.post("/sign-in", None, is_public=True)
async def use_password(guest: Guest) -> Response:
    email, password = guest.form.get("email", ""), guest.form.get("password", "")
    proof = guest.request.cookies.get(browser.KNOWN, "")
    try:
        session = await sign_in.with_password(guest.store, email, password, address_of(guest.request), proof)
    except (Unauthorized, RateLimited) as problem:
        error = guest.words.gettext(problem.detail)
        return await guest.page("sign_in/password.html", status=problem.status, error=error)
    return await _enter(guest, session)


@section.get("/link/{secret}", None, is_public=True)
async def show_link(guest: Guest, secret: str, error: str | None = None) -> Response:
    """Uses nothing up, because mail scanners and chat previews open links."""
    try:
        kind, member = await guest.store.read(sign_in.link, guest.config, secret)
    except NotFound:
        return await guest.page("sign_in/spent.html", status=404)
    return await guest.page(
        "sign_in/link.html",
        status=422 if error else 200,
        email=member.email,
        sets_password=kind is TokenKind.PASSWORD_LINK,
        least=passwords.MIN_CHARS,
        error=error,
    )


@section.post("/link/{secret}", None, is_public=True)
async def use_link(guest: Guest, secret: str) -> Response:
    try:
        password = guest.form.get("password", "")
        session = await sign_in.with_link(guest.store, guest.config, secret, password, guest.words.language)
    except NotFound:
        return await show_link(guest, secret)
    except Problem as problem:
        return await show_link(guest, secret, refusals.say(problem, guest.words))
    return await _enter(guest, session)


@section.post("/sign-out", None)
async def sign_out(visit: Visit) -> Response:
    await visit.store.write(sign_in.sign_out, visit.request.cookies[browser.SESSION])
    response = visit.go(visit.url("/sign-in"))
    browser.keep(visit.request, response, browser.SESSION, None)
    return response


async def _enter(guest: Guest, session: str) -> Response:
    if replaced := guest.request.cookies.get(browser.SESSION):
        await guest.store.write(sign_in.sign_out, replaced)
    response = guest.go(_next(guest))
    browser.keep(guest.request, response, browser.SESSION, session)
    await browser.remember(guest.request, response, session)
    return response


def _next(guest: Guest) -> str:
    return guest.inside(guest.query.get("next", ""))

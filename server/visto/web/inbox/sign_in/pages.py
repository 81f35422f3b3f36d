"""Signing in by password or one-time link, and signing out."""

from starlette.responses import Response

from visto.errors import NotFound, Problem
from visto.team import links, passwords, sign_in
from visto.team.auth_tokens import TokenKind
from visto.web.inbox import browser, refusals
from visto.web.inbox.section import Section
from visto.web.inbox.sign_in import ways
from visto.web.inbox.visit import Guest, Visit
from visto.web.proxies import address_of

section = Section()


@section.get("/sign-in", None, is_public=True)
async def show_sign_in(guest: Guest) -> Response:
    if await browser.member_of(guest.request):
        return guest.go(ways.next_of(guest))
    return await _offer(guest, "sign_in/sign_in.html", None)


@section.post("/sign-in", None, is_public=True)
async def use_password(guest: Guest) -> Response:
    email, password = guest.form.get("email", ""), guest.form.get("password", "")
    address, proof = address_of(guest.request), guest.request.cookies.get(browser.KNOWN, "")
    try:
        session = await sign_in.with_password(guest.store, guest.config, email, password, address, proof)
    except Problem as problem:
        return await _offer(guest, "sign_in/sign_in.html", problem)
    return await ways.enter(guest, session)


@section.get("/link/{secret}", None, is_public=True)
async def show_link(guest: Guest, secret: str, problem: Problem | None = None) -> Response:
    """Uses nothing up, because mail scanners and chat previews open links."""
    try:
        link, member = await guest.store.read(links.find, guest.config, secret)
    except NotFound:
        return await guest.page("sign_in/spent.html", status=404)
    return await _offer(
        guest,
        "sign_in/link.html",
        problem,
        member=member,
        sets_up=link.kind != TokenKind.SIGN_IN_LINK,
        signs_in_alone=links.signs_in_alone(guest.config, link),
        least=passwords.MIN_CHARS,
    )


@section.post("/link/{secret}", None, is_public=True)
async def use_link(guest: Guest, secret: str) -> Response:
    try:
        password = guest.form.get("password", "")
        session = await sign_in.with_link(guest.store, guest.config, secret, password, guest.words.language)
    except Problem as problem:
        return await show_link(guest, secret, problem)
    return await ways.enter(guest, session)


@section.post("/sign-out", None)
async def sign_out(visit: Visit) -> Response:
    await visit.store.write(sign_in.sign_out, visit.request.cookies[browser.SESSION])
    response = visit.go(visit.url("/sign-in"))
    browser.keep(visit.request, response, browser.SESSION, None)
    return response


async def _offer(guest: Guest, template: str, problem: Problem | None, **context: object) -> Response:
    """A page that offers the ways to sign in."""
    return await guest.page(
        template,
        status=problem.status if problem else 200,
        error=refusals.say(problem, guest.words) if problem else None,
        site=ways.site_of(guest),
        provider_url=ways.provider_url_of(guest),
        **context,
    )

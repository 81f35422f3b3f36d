"""A member's own name, language, mails, password and tokens."""

from starlette.responses import Response

from visto.errors import Problem
from visto.team import api_tokens, passwords, profile
from visto.team.passkeys import stored as passkeys
from visto.web.inbox import browser, refusals
from visto.web.inbox.section import Section
from visto.web.inbox.sign_in import ways
from visto.web.inbox.team import wording
from visto.web.inbox.visit import Visit

section = Section()

_FIELDS = {"wrong_password": "current", "bad_password": "new"}


@section.get("/profile", None)
async def show(visit: Visit) -> Response:
    held = await visit.store.read(api_tokens.of, visit.access, visit.access.member.id)
    return await visit.page(
        "team/profile.html",
        tokens=held,
        passkeys=await visit.store.read(passkeys.of, visit.access.member),
        site=ways.site_of(visit),
        wording=wording,
        least=passwords.MIN_CHARS,
    )


@section.post("/profile/name", None)
async def choose_name(visit: Visit) -> Response:
    await visit.store.write(profile.choose_name, visit.access, visit.form.get("name"))
    return visit.done(visit.words.gettext("Saved. It applies at once."))


@section.post("/profile/mail", None)
async def choose_mail(visit: Visit) -> Response:
    await visit.store.write(profile.choose_mail, visit.access, "wants_mail" in visit.form)
    return visit.done(visit.words.gettext("Saved. It applies at once."))


@section.post("/profile/password", None)
async def change_password(visit: Visit) -> Response:
    current, new = visit.form.get("current", ""), visit.form.get("new", "")
    session = visit.request.cookies[browser.SESSION]
    try:
        await profile.change_password(visit.store, visit.access, current, new, session=session)
    except Problem as problem:
        if problem.code not in _FIELDS:
            raise
        raise refusals.faulty(**{_FIELDS[problem.code]: refusals.say(problem, visit.words)}) from None
    response = visit.done(
        visit.words.gettext("Your password is changed, and you are signed out everywhere else.")
    )
    await browser.remember(visit.request, response, session)
    return response


@section.post("/tokens", None)
async def create_token(visit: Visit) -> Response:
    name, for_mcp = visit.form.get("name", ""), "mcp" in visit.form
    _, secret = await visit.store.write(api_tokens.create, visit.access, name, for_mcp)
    return await visit.page("team/secret.html", secret=secret, link_for=None)


@section.post("/tokens/{id}/revoke", None)
async def revoke_token(visit: Visit, id: str) -> Response:
    await visit.store.write(api_tokens.revoke, visit.access, id)
    return visit.done(visit.words.gettext("The token is revoked."))

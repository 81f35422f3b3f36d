"""Signing in with a passkey, and adding, renaming and removing one.

The handlers import `steps` themselves, since its libraries are slow to import.
"""

from starlette.responses import Response

from visto.errors import NotFound
from visto.team.passkeys import stored
from visto.web.inbox import browser
from visto.web.inbox.section import Section
from visto.web.inbox.sign_in import ways
from visto.web.inbox.visit import Guest, Visit

section = Section()


@section.post("/sign-in/passkey/options", None, is_public=True)
async def ask_to_sign_in(guest: Guest) -> Response:
    from visto.team.passkeys import steps

    return _json(steps.ask_to_sign_in(guest.store, ways.site_of(guest), guest.guest_key))


@section.post("/sign-in/passkey", None, is_public=True)
async def sign_in(guest: Guest) -> Response:
    from visto.team.passkeys import steps

    session = await steps.sign_in_with(guest.store, ways.site_of(guest), guest.guest_key, _answer(guest))
    return await ways.enter(guest, session)


@section.post("/link/{secret}/passkey/options", None, is_public=True)
async def ask_to_add_by_link(guest: Guest, secret: str) -> Response:
    from visto.team.passkeys import steps

    try:
        return _json(await steps.ask_to_add_by_link(guest.store, guest.config, ways.site_of(guest), secret))
    except NotFound:
        return guest.go(guest.back)  # That page says that the link is spent.


@section.post("/link/{secret}/passkey", None, is_public=True)
async def add_by_link(guest: Guest, secret: str) -> Response:
    from visto.team.passkeys import steps

    site, language = ways.site_of(guest), guest.words.language
    try:
        session = await steps.add_by_link(guest.store, guest.config, site, secret, _answer(guest), language)
    except NotFound:
        return guest.go(guest.back)
    return await ways.enter(guest, session)


@section.post("/profile/passkeys/options", None)
async def ask_to_add(visit: Visit) -> Response:
    from visto.team.passkeys import steps

    stored.checked_name(visit.form.get("name", ""))  # Before the device makes a key that would be refused.
    session = visit.request.cookies[browser.SESSION]
    return _json(await steps.ask_to_add(visit.store, ways.site_of(visit), visit.access, session))


@section.post("/profile/passkeys", None)
async def add(visit: Visit) -> Response:
    from visto.team.passkeys import steps

    session, name = visit.request.cookies[browser.SESSION], visit.form.get("name", "")
    await steps.add(visit.store, ways.site_of(visit), visit.access, session, _answer(visit), name)
    return visit.done(visit.words.gettext("The passkey is added."))


@section.post("/profile/passkeys/rename", None)
async def rename(visit: Visit) -> Response:
    id, name = visit.form.get("passkey", ""), visit.form.get("name", "")
    await visit.store.write(stored.rename, visit.access, id, name)
    return visit.done(visit.words.gettext("The passkey is renamed."))


@section.post("/profile/passkeys/remove", None)
async def remove(visit: Visit) -> Response:
    await visit.store.write(stored.remove, visit.access, visit.form.get("passkey", ""))
    return visit.done(visit.words.gettext("The passkey is removed. You can delete it from your device too."))


def _answer(guest: Guest) -> str:
    return guest.form.get("credential", "")


def _json(text: str) -> Response:
    return Response(text, media_type="application/json")

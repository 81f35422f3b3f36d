"""The page "Forgot your password?"."""

from starlette.responses import Response

from visto.config.notifications import mailbox
from visto.errors import Problem
from visto.i18n import N_
from visto.notify import account_mails
from visto.web.inbox import refusals
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Guest
from visto.web.proxies import address_of

section = Section()


@section.get("/sign-in/forgot", None, is_public=True)
async def show(guest: Guest) -> Response:
    if not _is_offered(guest):
        return guest.go(guest.url("/sign-in"))
    return await guest.page("sign_in/forgot.html", is_sent="sent" in guest.query, error=None)


@section.post("/sign-in/forgot", None, is_public=True)
async def ask(guest: Guest) -> Response:
    if not _is_offered(guest):
        return guest.go(guest.url("/sign-in"))
    email, address = guest.form.get("email", ""), address_of(guest.request)
    try:
        if not mailbox(email):
            raise Problem(N_("Enter an email address, such as name@example.com."))
        await guest.store.write(
            account_mails.ask_for_reset, guest.config, email, address, guest.words.language
        )
    except Problem as problem:
        error = refusals.say(problem, guest.words)
        return await guest.page("sign_in/forgot.html", status=problem.status, is_sent=False, error=error)
    return guest.go(guest.url("/sign-in/forgot", sent=1))


def _is_offered(guest: Guest) -> bool:
    return bool(guest.config.mail and guest.config.sign_in.passwords)

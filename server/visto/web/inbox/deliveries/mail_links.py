"""The pages behind a mail's signed links. Scanners open links, so only a POST changes anything.

The signature is all the proof that they ask for: a mail program's one-click POST has no cookie or token.
"""

from functools import partial
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from visto.errors import NotFound
from visto.i18n import N_, words
from visto.notify import mail_opt_in
from visto.notify.notification import Links, Purpose
from visto.protocol import storable
from visto.web.inbox.serving import HEADERS
from visto.web.inbox.visit import Guest


class Screen(NamedTuple):
    title: str
    text: str
    button: str | None = None


_STOP, _STOPPED = N_("Stop these emails"), N_("Emails stopped")
_BEFORE = {
    Purpose.UNSUBSCRIBE: Screen(_STOP, N_("Requests will still appear in the inbox."), N_("Stop them")),
    Purpose.STOP: Screen(
        _STOP, N_("You will still find every reply and outcome in the chat."), N_("Stop them")
    ),
    Purpose.CONFIRM: Screen(
        N_("Confirm your email address"),
        N_("Replies and outcomes that you miss in the chat will be sent to this address."),
        N_("Confirm my address"),
    ),
}
_AFTER = {
    Purpose.UNSUBSCRIBE: Screen(_STOPPED, N_("You can turn them on again in your profile.")),
    Purpose.STOP: Screen(_STOPPED, N_("You will still find every reply and outcome in the chat.")),
    Purpose.CONFIRM: Screen(N_("Address confirmed"), N_("You can close this page.")),
}
_DEAD = Screen(
    N_("This link does not work"), N_("It is incomplete, has expired, or was replaced by a newer one.")
)


def mail_link_routes() -> list[Route]:
    return [
        Route(f"/mail/{purpose}/{{id}}/{{signature}}", partial(_serve, purpose), methods=["GET", "POST"])
        for purpose in Purpose
    ]


async def _serve(purpose: Purpose, request: Request) -> Response:
    guest, is_post = Guest(request), request.method == "POST"
    links = Links(guest.config.public_url, guest.store.signer)
    link = purpose, storable(request.path_params["id"]), request.path_params["signature"]
    screen = (_AFTER if is_post else _BEFORE)[purpose]
    try:
        if language := await guest.store.read(mail_opt_in.look, links, *link):
            guest.words = words(language)
        if is_post:
            await guest.store.write(mail_opt_in.follow, guest.config, links, *link)
    except NotFound:
        screen = _DEAD
    response = await guest.page(
        "deliveries/link.html", status=404 if screen is _DEAD else 200, **screen._asdict()
    )
    response.headers.update(HEADERS)
    return response

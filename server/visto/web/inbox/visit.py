"""One request to the inbox: who asks, in which language, with what, and the ways to answer."""

import secrets
from collections.abc import Sequence
from functools import cached_property
from typing import Literal
from urllib.parse import quote, unquote, urlencode
from zoneinfo import ZoneInfo

from starlette.datastructures import ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from visto import i18n
from visto.chat import model_failures
from visto.config.values import find_time_zone
from visto.db import Paging, Tx
from visto.errors import Problem
from visto.protocol import storable
from visto.reloading import faults
from visto.team import Access, profile
from visto.web.inbox import browser, templates
from visto.web.inbox.section import Nav
from visto.web.services import prefix_of, services_of

Tone = Literal["good", "info", "warn", "bad"]
Fields = ImmutableMultiDict[str, str]


class StaleForm(Problem):
    code = "stale_form"

    def __init__(self) -> None:
        super().__init__(i18n.N_("This form is out of date. Reload the page and try again."))


class Guest:
    """Someone who need not be signed in."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.services = services_of(request)
        self.store, self.config = self.services.store, self.services.config
        self.prefix = prefix_of(request)
        self.query = Fields([(name, storable(value)) for name, value in request.query_params.multi_items()])
        self.form = Fields()
        self.guest_key = request.cookies.get(browser.GUEST) or secrets.token_urlsafe()

    @cached_property
    def csrf_token(self) -> str:
        return self.store.signer.sign("guest form", self.guest_key)

    @cached_property
    def words(self) -> i18n.Words:
        return i18n.words(i18n.negotiate(self._preferred_languages(), templates.languages()), self.time_zone)

    @cached_property
    def browser_time_zone(self) -> ZoneInfo | None:
        return find_time_zone(unquote(self.request.cookies.get(browser.TIME_ZONE, "")))

    @property
    def time_zone(self) -> ZoneInfo:
        return self.browser_time_zone or self.config.server.time_zone

    @property
    def is_scripted(self) -> bool:
        """Whether the page's script asks, to refresh a region or to send a form, and not the browser."""
        return "visto-script" in self.request.headers

    @cached_property
    def path(self) -> str:
        """This page's path below /inbox."""
        values = {name: quote(value, errors="replace") for name, value in self.request.path_params.items()}
        path: str = self.request.scope["route"].path_format.format(**values)
        return path.removeprefix("/inbox")

    @cached_property
    def here(self) -> str:
        return self.with_query()

    @property
    def back(self) -> str:
        """The page that a form was sent from."""
        return self.inside(self.form.get("back", ""))

    def url(self, path: str = "", /, **query: object) -> str:
        """The address of a path below /inbox. Empty values are left out of its query."""
        filled = {name: value for name, value in query.items() if value not in (None, "")}
        given = urlencode(filled) if filled else ""
        return f"{browser.home_of(self.request)}{path}{'?' if given else ''}{given}"

    def with_query(self, **changes: object) -> str:
        return self.url(self.path, **{**self.query, **changes})

    def inside(self, address: str) -> str:
        return address if browser.is_inside(self.request, address) else self.url()

    def paging(self, limit: int = 50) -> Paging:
        return Paging(limit, self.query.get("cursor"))

    async def page(self, template: str, /, *, status: int = 200, **context: object) -> Response:
        flash = None if self.is_scripted else self._flash()

        def render(tx: Tx) -> str:
            return templates.render(template, self, tx.now, {"flash": flash, **self._frame(tx), **context})

        response = HTMLResponse(await self.store.read(render), status)
        if flash:
            browser.keep(self.request, response, browser.FLASH, None)
        return response

    def done(self, message: str | None = None, *, to: str | None = None, tone: Tone = "good") -> Response:
        """Ends a POST: back to the form's page, or on to another, with a translated sentence to show."""
        if self.is_scripted and to in (None, self.back):
            return JSONResponse({"message": message, "tone": tone})
        response = self.go(to or self.back)
        if message:
            text = f"{tone}:{quote(message[:300])}"
            browser.keep(
                self.request, response, browser.FLASH, f"{self.store.signer.sign('flash', text)}:{text}"
            )
        return response

    def go(self, address: str) -> Response:
        return JSONResponse({"go": address}) if self.is_scripted else RedirectResponse(address, 303)

    def _flash(self) -> dict[str, str] | None:
        signature, _, text = self.request.cookies.get(browser.FLASH, "").partition(":")
        tone, _, message = text.partition(":")
        is_ours = self.store.signer.verify(signature, "flash", text)
        return {"tone": tone, "message": unquote(message)} if is_ours else None

    def _preferred_languages(self) -> list[str]:
        asked = self.request.headers.get("accept-language", "").split(",")[:50]
        return [self.request.cookies.get(browser.LANGUAGE, ""), *asked]

    def _frame(self, tx: Tx) -> dict[str, object]:
        return {"nav": None}


class Visit(Guest):
    """A member."""

    def __init__(self, request: Request, access: Access, nav: Sequence[Nav]) -> None:
        super().__init__(request)
        self.access = access
        self.nav = [entry for entry in nav if entry.admits(access)]

    @cached_property
    def csrf_token(self) -> str:
        return self.store.signer.sign("member form", self.request.cookies[browser.SESSION])

    @property
    def time_zone(self) -> ZoneInfo:
        return self.browser_time_zone or profile.time_zone_of(self.access)

    async def remember_time_zone(self) -> None:
        """A page that refreshes itself changes no known zone, or two open browsers would take turns."""
        zone, known = self.browser_time_zone, self.access.member.time_zone
        if zone and zone.key != known and not (known and self.is_scripted):
            await self.store.write(profile.remember_time_zone, self.access, zone)

    @property
    def seen_version(self) -> int:
        """Of the request or the action that a form is about."""
        try:
            return int(self.form.get("version", ""))
        except ValueError:
            raise StaleForm from None

    def _preferred_languages(self) -> list[str]:
        return [self.access.member.language or "", *super()._preferred_languages()]

    def _frame(self, tx: Tx) -> dict[str, object]:
        def counts(entry: Nav) -> list[int | None]:
            return [count(tx, self.access) if count else None for count in (entry.count, entry.alarms)]

        modelled = [name for name, agent in self.config.agents.items() if agent.model]
        failures = [model_failures.of(tx, name) for name in modelled if self.access.sees(name)]
        return {
            "nav": [(entry, *counts(entry)) for entry in self.nav],
            "model_failures": [*filter(None, failures)],
            "file_faults": faults.seen_by(tx, self.access),
        }

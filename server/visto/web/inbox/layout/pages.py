"""What the frame itself needs: a first page, the counters, and the choice of language."""

from starlette.responses import Response

from visto.errors import Problem
from visto.i18n import N_
from visto.team import profile
from visto.web.inbox import browser, templates
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Guest, Visit

section = Section()


@section.get("", None)
@section.get("/", None)
async def home(visit: Visit) -> Response:
    return visit.go(visit.url(visit.nav[0].path if visit.nav else "/profile"))


@section.get("/navigation", None)
async def navigation(visit: Visit) -> Response:
    return await visit.page("layout/frame.html", at=visit.query.get("at", ""))


@section.post("/language", None)
async def choose_language(visit: Visit) -> Response:
    response = await choose_guest_language(visit)
    await visit.store.write(profile.choose_language, visit.access, visit.form["language"])
    return response


@section.post("/sign-in/language", None, is_public=True)
async def choose_guest_language(guest: Guest) -> Response:
    if (language := guest.form.get("language")) not in templates.languages():
        raise Problem(N_("The inbox does not have this language."))
    response = guest.go(guest.back)
    browser.keep(guest.request, response, browser.LANGUAGE, language)
    return response

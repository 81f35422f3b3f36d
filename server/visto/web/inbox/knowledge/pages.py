"""What an agent missed, what it knows, and where that comes from."""

from starlette.responses import Response

from visto.agent.trying import try_question
from visto.errors import NotFound
from visto.i18n import N_, negotiate
from visto.knowledge.teaching import changes
from visto.knowledge.teaching.teaching import Teaching
from visto.team import Permission
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

EDIT = Permission.EDIT_KNOWLEDGE

section = Section(Nav(N_("Knowledge"), "/knowledge", EDIT, icon="knowledge", order=25))


def teaching_of(visit: Visit, agent: str | None = None) -> Teaching:
    if not (agent := agent or visit.query.get("agent") or next(iter(visit.access.agents), None)):
        raise NotFound("No such agent.")
    return Teaching(visit.store, visit.services.indexes, visit.access, agent)


@section.get("/knowledge", EDIT)
async def questions(visit: Visit) -> Response:
    teaching, its, tried = teaching_of(visit), visit.services, None
    if text := visit.query.get("try", "").strip():
        usual = negotiate([visit.words.language], teaching.settings.languages)
        tried = await try_question(
            its.store, its.catalog, its.reader, its.indexes, teaching.agent, text, usual
        )
    groups = await teaching.groups() if visit.access.may(Permission.READ) else None
    return await visit.page("knowledge/questions.html", agent=teaching.agent, groups=groups, tried=tried)


@section.get("/knowledge/answers", EDIT)
async def answers(visit: Visit) -> Response:
    teaching = teaching_of(visit)
    found = await teaching.answers(visit.query.get("q", ""), visit.paging(30))
    return await visit.page("knowledge/answers.html", agent=teaching.agent, found=found)


@section.get("/knowledge/sources", EDIT)
async def sources(visit: Visit) -> Response:
    teaching = teaching_of(visit)
    return await visit.page(
        "knowledge/sources.html",
        agent=teaching.agent,
        sources=await teaching.sources(),
        lost=await teaching.lost_wordings(),
    )


@section.post("/knowledge/{agent}/refresh", EDIT)
async def refresh(visit: Visit, agent: str) -> Response:
    await visit.store.write(changes.read_sites_again, visit.access, agent)
    return visit.done(visit.words.gettext("The sites are being read again."))


@section.post("/knowledge/{agent}/dismiss", EDIT)
async def dismiss(visit: Visit, agent: str) -> Response:
    visit.access.require(Permission.READ)
    await teaching_of(visit, agent).dismiss(visit.form.get("about", "").split())
    return visit.done(visit.words.gettext("Dismissed. It comes back if it is asked again."))

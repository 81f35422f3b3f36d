"""A member chats with an agent as a visitor would."""

from contextlib import suppress

from starlette.responses import Response

from visto.actions.editing import views
from visto.chat import playground
from visto.errors import NotFound
from visto.i18n import N_
from visto.reports import trace
from visto.team import Permission
from visto.web.inbox.actions.form import as_json
from visto.web.inbox.approvals.wording import STATES
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(Nav(N_("Playground"), "/playground", Permission.EDIT_ACTIONS, icon="playground", order=40))


@section.get("/playground", Permission.EDIT_ACTIONS)
async def show(visit: Visit) -> Response:
    agents = [id for id in visit.access.agents if visit.config.agents[id].chat]
    if agent := visit.query.get("agent") or next(iter(agents), ""):
        views.check_agent(visit.access, agent, Permission.EDIT_ACTIONS)
    turns = []
    if visit.access.may(Permission.READ):
        with suppress(NotFound):  # A conversation is not stored until its first message.
            turns = await visit.store.read(trace.turns, visit.access, visit.query.get("conversation", ""))
    return await visit.page(
        "playground/playground.html",
        agents=agents,
        agent=agent,
        ticket=playground.ticket(visit.store.signer, agent, visit.store.clock()),
        turns=turns,
        states=STATES,
        as_json=as_json,
    )

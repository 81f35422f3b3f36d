"""Export and erasure. `whole` widens either from a conversation to its verified visitor, or to its guest."""

from starlette.responses import Response

from visto.errors import Conflict, NotFound
from visto.helpdesk import views
from visto.helpdesk.views import ConversationView
from visto.i18n import N_
from visto.reports import erasure, exports
from visto.reports.exports import Export
from visto.team import Permission
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Visit

section = Section()


@section.get("/conversations/{id}/data", Permission.ERASE)
async def choices(visit: Visit, id: str) -> Response:
    conversation, reach = await _look(visit, id)
    return await visit.page("conversations/privacy.html", conversation=conversation, reach=reach)


@section.post("/conversations/{id}/export", Permission.ERASE)
async def export(visit: Visit, id: str) -> Response:
    if email := await _guest(visit, id):
        data = await exports.of_guest(visit.store, visit.access, [*visit.access.agents], email)
    elif visitor := await _visitor(visit, id):
        agents, sub = visitor
        parts = [await exports.of_visitor(visit.store, visit.access, agent, sub) for agent in agents]
        data = Export(at=parts[0].at, conversations=[one for part in parts for one in part.conversations])
    else:
        data = await exports.of_conversation(visit.store, visit.access, id)
    name = f"{'visitor' if visit.form.get('whole') else 'conversation'}-{data.at:%Y-%m-%d}.json"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data.model_dump_json(indent=2), headers=headers, media_type="application/json")


@section.post("/conversations/{id}/erase", Permission.ERASE)
async def erase(visit: Visit, id: str) -> Response:
    try:
        if email := await _guest(visit, id):
            await erasure.erase_guest(visit.store, visit.access, [*visit.access.agents], email)
        elif visitor := await _visitor(visit, id):
            await erasure.erase_visitor(visit.store, visit.access, *visitor)
        else:
            await erasure.erase_conversation(visit.store, visit.access, id)
    except Conflict:
        raise Conflict(
            N_(
                "Nothing was erased, because a request is being carried out or needs attention. "
                "Try again once it has ended."
            )
        ) from None
    may_read = visit.access.may(Permission.READ)
    return visit.done(visit.words.gettext("Erased."), to=visit.url("/conversations" if may_read else ""))


async def _look(visit: Visit, id: str) -> tuple[ConversationView, erasure.Reach | None]:
    conversation = await visit.store.read(views.view, visit.access, id)
    if not (visitor := conversation.visitor):
        return conversation, None
    return conversation, await visit.store.read(erasure.reach, visit.access, conversation.agent, visitor.id)


async def _guest(visit: Visit, id: str) -> str | None:
    """Their address, if the form asks for the whole guest."""
    if not (whole := visit.form.get("whole")) or whole == "on":
        return None
    # The form names the address, since the guest may have proved another since the page was shown.
    if whole != (await visit.store.read(views.view, visit.access, id)).guest:
        raise NotFound("No such visitor.")
    return whole


async def _visitor(visit: Visit, id: str) -> tuple[list[str], str] | None:
    """Their agents and their `sub`, if the form asks for the whole visitor."""
    if not visit.form.get("whole"):
        return None
    conversation, reach = await _look(visit, id)
    if not (conversation.visitor and reach and reach.same):
        raise NotFound("No such visitor.")
    return reach.same, conversation.visitor.id

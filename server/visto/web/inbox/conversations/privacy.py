"""Export and erasure. `whole` widens either from a conversation to its verified visitor."""

from starlette.responses import Response

from visto.errors import Conflict
from visto.helpdesk import erasure, exports, views
from visto.i18n import N_
from visto.team import Permission
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Visit

section = Section()


@section.get("/conversations/{id}/data", Permission.ERASE)
async def choices(visit: Visit, id: str) -> Response:
    conversation = await visit.store.read(views.view, visit.access, id)
    return await visit.page("conversations/privacy.html", conversation=conversation)


@section.post("/conversations/{id}/export", Permission.ERASE)
async def export(visit: Visit, id: str) -> Response:
    if visitor := await _visitor(visit, id):
        data = await exports.of_visitor(visit.store, visit.access, *visitor)
    else:
        data = await exports.of_conversation(visit.store, visit.access, id)
    name = f"{'visitor' if visitor else 'conversation'}-{data.at:%Y-%m-%d}.json"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data.model_dump_json(indent=2), headers=headers, media_type="application/json")


@section.post("/conversations/{id}/erase", Permission.ERASE)
async def erase(visit: Visit, id: str) -> Response:
    try:
        if visitor := await _visitor(visit, id):
            await visit.store.write(erasure.erase_visitor, visit.access, *visitor)
        else:
            await visit.store.write(erasure.erase_conversation, visit.access, id)
    except Conflict:
        raise Conflict(
            N_(
                "Nothing was erased, because a request is being carried out or needs attention. "
                "Try again once it has ended."
            )
        ) from None
    return visit.done(visit.words.gettext("Erased."), to=visit.url("/conversations"))


async def _visitor(visit: Visit, id: str) -> tuple[str, str] | None:
    conversation = await visit.store.read(views.view, visit.access, id)
    visitor = conversation.visitor if visit.form.get("whole") else None
    return (conversation.agent, visitor.id) if visitor else None

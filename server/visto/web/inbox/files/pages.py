"""Gives a file to a member."""

from starlette.responses import Response

from visto.helpdesk import files
from visto.team import Permission
from visto.web.downloads import download
from visto.web.inbox.section import Section
from visto.web.inbox.visit import Visit

section = Section()


@section.get("/files/{id}", Permission.READ)
async def one_file(visit: Visit, id: str) -> Response:
    return download(await visit.store.read(files.read, visit.access, id))

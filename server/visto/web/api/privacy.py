"""Exporting and erasing a visitor's data."""

from pydantic import Field

from visto.helpdesk import erasure, exports
from visto.helpdesk.exports import Export
from visto.protocol import Name
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Operations

operations = Operations("Privacy")


class VisitorQuery(Input):
    """In the query, because a `sub` may hold a slash."""

    agent: Name
    id: Name = Field(description="The `sub` of their identity.")


@operations.get("/conversations/{id}/export", Permission.ERASE)
async def export_conversation(caller: Caller, id: str) -> Export:
    """Export all that is stored about a conversation. This also needs the permission `read`."""
    return await exports.of_conversation(caller.store, caller.access, id)


@operations.delete("/conversations/{id}", Permission.ERASE, conflicts=("under_way",))
async def erase_conversation(caller: Caller, id: str) -> None:
    """Erase a conversation.

    Its waiting requests are withdrawn. Refused while one is approved, executing, uncertain or paused.
    """
    await erasure.erase_conversation(caller.store, caller.access, id)


@operations.get("/visitor/export", Permission.ERASE)
async def export_visitor(caller: Caller, query: VisitorQuery) -> Export:
    """Export every conversation of a verified visitor with one agent.

    This also needs the permission `read`. Answers 404 if nothing is stored about them.
    """
    return await exports.of_visitor(caller.store, caller.access, query.agent, query.id)


@operations.delete("/visitor", Permission.ERASE, conflicts=("under_way",))
async def erase_visitor(caller: Caller, query: VisitorQuery) -> None:
    """Erase a verified visitor and all their conversations with one agent, or else none.

    Answers 404 if nothing is stored about them.
    """
    await erasure.erase_visitor(caller.store, caller.access, [query.agent], query.id)

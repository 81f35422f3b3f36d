"""Reading and answering conversations."""

from collections.abc import Callable

from pydantic import Field
from starlette.responses import Response

from visto.db import SignalKind, Tx
from visto.db.tables import Conversation
from visto.helpdesk import files, handling, lists, notes, search, views
from visto.helpdesk.views import ConversationView, MessageView, NoteView
from visto.notify import reply_mails
from visto.protocol import Name, Status
from visto.team import Access, Permission
from visto.web.api.operations import Caller, Input, Listing, Made, Operations, Paged
from visto.web.downloads import download

operations = Operations("Conversations")


class ConversationsQuery(Paged):
    status: Status | None = None
    agent: str | None = None
    visitor: str | None = Field(None, description="A verified visitor's `sub`.")
    guest: str | None = Field(None, description="An address that a guest has proved.")
    unread: bool = Field(False, description="Only those in which the visitor wrote since you read them.")
    mine: bool = Field(False, description="Only those that you have taken over.")
    needs_person: bool = Field(False, description="Only those that were handed to the team and still wait.")
    q: str = Field(
        "",
        max_length=search.MAX_CHARS,
        description="Words, or their first three letters or more, in any case and with or without accents.",
    )


class Writing(Input):
    text: str
    id: Name | None = Field(None, description="Your id for it. Sending the same again stores nothing new.")


class Reading(Input):
    seq: int | None = Field(None, ge=0, description="The last message that was read; by default, all.")


@operations.get("/conversations", Permission.READ)
async def list_conversations(caller: Caller, query: ConversationsQuery) -> Listing[ConversationView]:
    """List or search conversations, the latest to change first."""

    def look(tx: Tx) -> Listing[ConversationView]:
        filters = lists.Filters(**query.model_dump(exclude={"limit", "cursor"}))
        found = lists.page(tx, caller.access, filters, query.paging)
        items = views.views(tx, caller.access, found.items, query.q)
        return Listing[ConversationView](items=items, next=found.next)

    if query.q:
        await search.catch_up(caller.store)
    return await caller.store.read(look)


@operations.get("/conversations/{id}", Permission.READ)
async def get_conversation(caller: Caller, id: str) -> ConversationView:
    """Read a conversation, without its messages."""
    return await caller.store.read(views.view, caller.access, id)


@operations.get("/conversations/{id}/messages", Permission.READ)
async def list_messages(caller: Caller, id: str, query: Paged) -> Listing[MessageView]:
    """List a conversation's messages, oldest first."""
    return Listing[MessageView].of(
        await caller.store.read(views.message_page, caller.access, id, query.paging)
    )


@operations.post("/conversations/{id}/messages", Permission.REPLY)
async def reply(caller: Caller, id: str, body: Writing) -> Made[MessageView]:
    """Reply to the visitor, in Markdown.

    This takes the conversation over: the agent is silent until it is handed back or closed.
    A reply that the visitor does not see is mailed, if they have a verified or proved address.
    """

    def send(tx: Tx) -> Made[MessageView]:
        message, is_new = reply_mails.reply(tx, caller.access, id, body.text, body.id)
        return Made(views.message_views(tx, caller.access, [message])[0], is_new)

    return await caller.store.write(send)


@operations.post("/conversations/{id}/typing", Permission.REPLY)
async def show_typing(caller: Caller, id: str) -> None:
    """Show the visitor that a member is typing. Repeat it every three seconds."""
    await caller.store.read(lists.to_answer, caller.access, id)
    await caller.store.signal(SignalKind.MEMBER_TYPING, id)


@operations.post("/conversations/{id}/hand-back", Permission.REPLY)
async def hand_back(caller: Caller, id: str) -> ConversationView:
    """Let the agent answer again."""
    return await _after(caller, handling.hand_back, id)


@operations.post("/conversations/{id}/close", Permission.REPLY)
async def close_conversation(caller: Caller, id: str) -> ConversationView:
    """Close a conversation.

    If the visitor writes again, the agent answers. Its requests can still be decided.
    """
    return await _after(caller, handling.close, id)


@operations.post("/conversations/{id}/reopen", Permission.REPLY)
async def reopen_conversation(caller: Caller, id: str) -> ConversationView:
    """Make a conversation open."""
    return await _after(caller, handling.reopen, id)


@operations.post("/conversations/{id}/read", Permission.READ)
async def mark_read(caller: Caller, id: str, body: Reading) -> None:
    """Mark a conversation as read by you."""
    await caller.store.write(handling.mark_read, caller.access, id, body.seq)


@operations.get("/conversations/{id}/notes", Permission.READ)
async def list_notes(caller: Caller, id: str, query: Paged) -> Listing[NoteView]:
    """List a conversation's private notes, newest first."""

    def look(tx: Tx) -> Listing[NoteView]:
        found = notes.page(tx, caller.access, id, query.paging)
        return Listing[NoteView](items=views.note_views(tx, found.items, caller.access), next=found.next)

    return await caller.store.read(look)


@operations.post("/conversations/{id}/notes", Permission.REPLY)
async def add_note(caller: Caller, id: str, body: Writing) -> Made[NoteView]:
    """Add a private note, which neither the visitor nor the agent sees."""

    def add(tx: Tx) -> Made[NoteView]:
        note, is_new = notes.add(tx, caller.access, id, body.text, body.id)
        return Made(views.note_views(tx, [note], caller.access)[0], is_new)

    return await caller.store.write(add)


async def _after(caller: Caller, rule: Callable[[Tx, Access, str], None], id: str) -> ConversationView:
    def change(tx: Tx) -> ConversationView:
        rule(tx, caller.access, id)
        [view] = views.views(tx, caller.access, [tx.one(Conversation, id)])
        withheld: dict[str, object] = {"visitor": None, "contact": {}, "excerpt": None}
        return view if caller.access.may(Permission.READ) else view.model_copy(update=withheld)

    return await caller.store.write(change)


@operations.get("/files/{id}", Permission.READ, media_type="*/*")
async def get_file(caller: Caller, id: str) -> Response:
    """Download a photo or a PDF that a visitor has sent."""
    return download(await caller.store.read(files.read, caller.access, id))

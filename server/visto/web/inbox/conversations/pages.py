"""The list of conversations, and what a member does in one."""

from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from visto.db import SignalKind, Tx
from visto.errors import Problem
from visto.helpdesk import handling, lists, notes, search, views
from visto.i18n import N_
from visto.notify import reply_mails
from visto.protocol import Status
from visto.team import Access, Permission
from visto.web.inbox.approvals import editing
from visto.web.inbox.conversations import threads
from visto.web.inbox.refusals import faulty
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

PAGE_SIZE = 25

section = Section(
    Nav(
        N_("Conversations"),
        "/conversations",
        Permission.READ,
        icon="conversations",
        order=20,
        count=lists.count_open,
        alarms=lists.count_needing_person,
        alarms_label=N_("Needs a person"),
        topic=SignalKind.CONVERSATION,
        test_id="open-count",
    )
)


@section.get("/conversations", Permission.READ)
async def overview(visit: Visit) -> Response:
    query = visit.query
    filters = lists.Filters(
        status=next((status for status in Status if status == query.get("status")), None),
        agent=query.get("agent"),
        visitor=query.get("visitor"),
        guest=query.get("guest"),
        unread=query.get("only") == "unread",
        mine=query.get("only") == "mine",
        needs_person=query.get("needs_person") == "true",
        q=query.get("q", "").strip(),
    )

    def look(tx: Tx) -> dict[str, Any]:
        found = lists.page(tx, visit.access, filters, visit.paging(PAGE_SIZE))
        return {
            "conversations": views.views(tx, visit.access, found.items, filters.q),
            "next": found.next,
            "needing_person": lists.count_needing_person(tx, visit.access),
        }

    if filters.q:
        await search.catch_up(visit.store)
    context = await visit.store.read(look)
    return await visit.page("conversations/overview.html", filters=filters, limit=search.MAX_CHARS, **context)


@section.get("/conversations/{id}", Permission.READ)
async def one_conversation(visit: Visit, id: str) -> Response:
    thread = await visit.store.read(threads.thread, visit, id, _number(visit.query.get("before")))
    return await visit.page("conversations/conversation.html", thread=thread)


@section.post("/conversations/{id}/reply", Permission.REPLY)
async def reply(visit: Visit, id: str) -> Response:
    await _write(visit, reply_mails.reply, id)
    return visit.done()


@section.post("/conversations/{id}/typing", Permission.REPLY)
async def show_typing(visit: Visit, id: str) -> Response:
    await visit.store.read(lists.to_answer, visit.access, id)
    await visit.store.signal(SignalKind.MEMBER_TYPING, id)
    return visit.done()


@section.post("/conversations/{id}/notes", Permission.REPLY)
async def add_note(visit: Visit, id: str) -> Response:
    await _write(visit, notes.add, id)
    return visit.done()


@section.post("/conversations/{id}/hand-back", Permission.REPLY)
async def hand_back(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.hand_back, visit.access, id)
    return visit.done(visit.words.gettext("Handed back. The agent answers the next message."))


@section.post("/conversations/{id}/close", Permission.REPLY)
async def close(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.close, visit.access, id)
    return visit.done(visit.words.gettext("Closed. If the visitor writes again, the agent answers."))


@section.post("/conversations/{id}/reopen", Permission.REPLY)
async def reopen(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.reopen, visit.access, id)
    return visit.done()


@section.post("/conversations/{id}/read", Permission.READ)
async def mark_read(visit: Visit, id: str) -> Response:
    await visit.store.write(handling.mark_read, visit.access, id, _number(visit.form.get("seq")))
    return visit.done()


@section.post("/conversations/{id}/approvals", Permission.DECIDE)
async def file_request(visit: Visit, id: str) -> Response:
    action, given = visit.form.get("action", ""), editing.given(visit.form)
    filed = await visit.services.staff_filing.file(visit.access, id, action, given, typed=True)
    sentence = N_("The request is filed.") if filed.is_new else N_("The same request is already open.")
    return visit.done(visit.words.gettext(sentence))


async def _write(visit: Visit, rule: Callable[[Tx, Access, str, str, str | None], object], id: str) -> None:
    words, limit = visit.words, visit.config.limits.message_chars
    try:
        await visit.store.write(
            rule, visit.access, id, visit.form.get("text", ""), visit.form.get("key", "")[:200]
        )
    except Problem as problem:
        if problem.code == "too_long":
            raise faulty(
                text=words.gettext("Use at most {limit} characters.", limit=words.number(limit))
            ) from None
        if problem.code == "invalid":
            raise faulty(text=words.gettext("Write something first.")) from None
        raise


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 10 else None

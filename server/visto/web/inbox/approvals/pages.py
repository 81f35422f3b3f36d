"""The queue: lists of requests, with one of them open."""

from contextlib import suppress
from functools import partial
from typing import Any

from starlette.responses import Response

from visto import approvals
from visto.approvals import Why, lists
from visto.chat import log
from visto.db import SignalKind, Tx, audit
from visto.db.tables import Approval, Conversation
from visto.errors import NotFound
from visto.helpdesk import request_search, search, views
from visto.i18n import N_
from visto.protocol import Channel, State
from visto.reports import audit_log
from visto.team import Access, Permission, members
from visto.web.inbox.approvals import cards, deciding, queue, wording
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

LAST_MESSAGES = 6

section = Section(
    Nav(
        N_("Approvals"),
        "/approvals",
        Permission.DECIDE,
        icon="approvals",
        order=10,
        count=partial(lists.count, state=State.PENDING),
        alarms=lists.count_needing_attention,
        topic=SignalKind.APPROVAL,
        test_id="pending-count",
    )
)

section.post("/approvals/{id}/approve", Permission.DECIDE)(deciding.approve)
section.post("/approvals/{id}/reject", Permission.DECIDE)(deciding.reject)
section.post("/approvals/{id}/edit", Permission.DECIDE)(deciding.edit)
section.post("/approvals/{id}/resolve", Permission.DECIDE)(deciding.resolve)
section.post("/approvals/{id}/file-again", Permission.DECIDE)(deciding.file_again)
section.post("/approvals/{id}/dismiss", Permission.DECIDE)(deciding.dismiss)


@section.get("/approvals", Permission.DECIDE)
@section.get("/approvals/{id}", Permission.DECIDE)
async def overview(visit: Visit, id: str | None = None) -> Response:
    """A page that refreshes itself names its open request in `open`, so that no other takes its place."""
    filters = queue.Filters.of(visit)

    def look(tx: Tx) -> dict[str, Any]:
        opened = approvals.approval_for(tx, visit.access, id) if id else None
        groups = queue.groups(tx, visit, filters)
        pinned = None if id else visit.query.get("open") or queue.first(groups, filters)
        with suppress(NotFound):  # It was erased.
            opened = approvals.approval_for(tx, visit.access, pinned) if pinned else opened
        return {
            "groups": groups,
            "alarms": queue.alarms(tx, visit),
            "pinned": pinned,
            "options": _options(tx, visit),
            **(_in_full(tx, visit, opened) if opened else {"card": None}),
        }

    is_complete = await request_search.catch_up(visit.store, filters.q)
    return await visit.page(
        "approvals/overview.html",
        **await visit.store.read(look),
        filters=filters,
        is_chosen=bool(id),
        is_complete=is_complete,
        limit=search.MAX_CHARS,
    )


def _in_full(tx: Tx, visit: Visit, approval: Approval) -> dict[str, Any]:
    conversation = tx.one(Conversation, approval.conversation_id)
    may_read = visit.access.may(Permission.READ) and conversation.channel is not Channel.TEMPORARY
    messages = log.before(tx, conversation.id, conversation.seq + 1, LAST_MESSAGES if may_read else 0)
    return {
        "card": cards.card(tx, visit, approval),
        "messages": views.message_views(tx, visit.access, messages),
        "steps": audit_log.of_approval(tx, approval),
        "wording": wording,
        "Why": Why,
    }


def _options(tx: Tx, visit: Visit) -> dict[str, dict[str, str]]:
    """For each filter, its labels by value."""
    words, agents = visit.words, visit.access.agents
    actions = (action for agent in agents for action in visit.services.catalog.actions(tx, agent).values())
    team = (Access(member, visit.config) for member in members.everyone(tx))
    deciders = [one.email for one in team if any(one.may_decide(agent, None) for agent in agents)]
    states = {state: name for state, (name, _) in wording.STATES.items() if state is not State.UNCONFIRMED}
    return {
        "action": {one.name: words.pick(one.title or one.name) for one in actions if one.is_filed},
        "agent": {name: f"{words.pick(visit.config.agents[name].name)} ({name})" for name in agents},
        "state": {state: words.gettext(name) for state, name in states.items()},
        "decided_by": {name: wording.actor(name, words) for name in (*deciders, audit.RULE)},
    }

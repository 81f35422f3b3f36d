"""What waits for the team, what was decided, and each request in full."""

from functools import partial
from typing import Any
from urllib.parse import parse_qs

from sqlmodel import col
from starlette.responses import Response

from visto import approvals
from visto.approvals import Resolution, Why, decisions, lists, staff_filing
from visto.chat import log
from visto.db import Page, Paging, SignalKind, Tx
from visto.db.tables import Approval, Conversation
from visto.helpdesk import views
from visto.i18n import N_
from visto.protocol import Channel, Payload, State, storable
from visto.reports import audit_log
from visto.team import Permission
from visto.web.inbox.approvals import cards, editing, wording
from visto.web.inbox.refusals import faulty
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import StaleForm, Visit

PAGE_SIZE = 25
LAST_EXPIRED = 10
LAST_MESSAGES = 6

section = Section(
    Nav(
        N_("Approvals"),
        "/approvals",
        Permission.DECIDE,
        icon="approvals",
        order=10,
        count=partial(lists.count, state=State.PENDING),
        alarms=partial(lists.count, state=State.PAUSED),
        topic=SignalKind.APPROVAL,
        test_id="pending-count",
    )
)

_SIGNED = N_("Your approval is saved. A second member must approve it too.")
_RESOLVED = {
    Resolution.SUCCEEDED: N_("Marked as carried out. The visitor has been told."),
    Resolution.FAILED: N_("Marked as not carried out. The visitor has been told."),
    Resolution.RETRY: N_("It will be sent again."),
}


@section.get("/approvals", Permission.DECIDE)
async def overview(visit: Visit) -> Response:
    def oldest(tx: Tx, state: State, paging: Paging, in_view: dict[State, list[str]]) -> Page[cards.Card]:
        """Oldest first, so that a new request moves no other. One in view stays, whatever became of it."""
        visible, id = lists.visible(visit.access), col(Approval.id)
        query = visible.where(lists.is_in(tx, state))
        found = paging.read(tx, query, col(Approval.created_at), id, descending=False)
        placed = {one for ids in in_view.values() for one in ids}
        rows = [row for row in found.items if row.id not in placed]
        rows += tx.all(visible.where(id.in_(in_view[state]))) if in_view[state] else []
        return Page(cards.each(tx, visit, sorted(rows, key=lambda row: (row.created_at, row.id))), found.next)

    def look(tx: Tx) -> dict[str, Any]:
        expired = lists.page(tx, visit.access, Paging(LAST_EXPIRED), state=State.EXPIRED)
        in_view = _in_view(visit)
        return {
            "paused": oldest(tx, State.PAUSED, Paging(PAGE_SIZE), in_view),
            "pending": oldest(tx, State.PENDING, visit.paging(PAGE_SIZE), in_view),
            "decided": cards.summaries(tx, visit, lists.last_decided(tx, visit.access)),
            "expired": cards.summaries(tx, visit, expired.items),
        }

    return await visit.page("approvals/overview.html", **await visit.store.read(look))


@section.get("/approvals/{id}", Permission.DECIDE)
async def one_request(visit: Visit, id: str) -> Response:
    def look(tx: Tx) -> dict[str, Any]:
        approval = approvals.approval_for(tx, visit.access, id)
        conversation = tx.one(Conversation, approval.conversation_id)
        may_read = visit.access.may(Permission.READ) and conversation.channel is not Channel.TEMPORARY
        shown = LAST_MESSAGES if may_read else 0
        messages = log.before(tx, conversation.id, conversation.seq + 1, shown)
        return {
            "card": cards.card(tx, visit, approval),
            "messages": views.message_views(tx, visit.access, messages),
            "steps": audit_log.of_approval(tx, approval),
            "wording": wording,
            "Why": Why,
        }

    return await visit.page("approvals/request.html", **await visit.store.read(look))


@section.post("/approvals/{id}/approve", Permission.DECIDE)
async def approve(visit: Visit, id: str) -> Response:
    approval = await visit.store.write(
        approvals.approve, visit.services.catalog, visit.access, id, visit.seen_version, "first" in visit.form
    )
    if approval.state is State.SUCCEEDED:
        return visit.done(visit.words.gettext(_RESOLVED[Resolution.SUCCEEDED]))
    if approval.state is State.PENDING:
        return visit.done(visit.words.gettext(_SIGNED))
    if approval.state is State.FAILED:
        return visit.done(Why.ACTION_GONE.say(visit.words), tone="bad")
    return visit.done(visit.words.gettext("Approved. The visitor will be told the result."))


@section.post("/approvals/{id}/reject", Permission.DECIDE)
async def reject(visit: Visit, id: str) -> Response:
    reason, preset = visit.form.get("reason", "").strip(), visit.form.get("preset")
    if reason and preset:
        raise faulty(reason=visit.words.gettext("Choose a reason or write one, but not both."))
    catalog = visit.services.catalog
    await visit.store.write(approvals.reject, catalog, visit.access, id, visit.seen_version, reason or preset)
    return visit.done(visit.words.gettext("Rejected. The visitor has been told."))


@section.post("/approvals/{id}/edit", Permission.DECIDE)
async def edit(visit: Visit, id: str) -> Response:
    def shown(tx: Tx) -> Payload:
        approval = approvals.approval_for(tx, visit.access, id)
        decisions.check_open(
            tx, visit.services.catalog, visit.access, approval, visit.seen_version, State.PENDING
        )
        return approvals.view(tx, approval).payload

    if not (changes := editing.changes(visit.form, await visit.store.read(shown))):
        return visit.done(visit.words.gettext("Nothing was changed."))
    await visit.services.staff_filing.edit(visit.access, id, visit.seen_version, changes, typed=True)
    return visit.done(visit.words.gettext("Saved. The request still needs a decision."))


@section.post("/approvals/{id}/resolve", Permission.DECIDE)
async def resolve(visit: Visit, id: str) -> Response:
    if (choice := visit.form.get("as")) not in _RESOLVED:
        raise StaleForm
    resolution, note = Resolution(choice), visit.form.get("note")
    approval = await visit.services.staff_filing.resolve(
        visit.access, id, visit.seen_version, resolution, note
    )
    if resolution is Resolution.RETRY and approval.state is State.SUCCEEDED:
        return visit.done(visit.words.gettext(staff_filing.CARRIED_OUT))
    return visit.done(
        visit.words.gettext(_SIGNED if approval.state is State.PAUSED else _RESOLVED[resolution])
    )


@section.post("/approvals/{id}/file-again", Permission.DECIDE)
async def file_again(visit: Visit, id: str) -> Response:
    filed = await visit.services.staff_filing.file_again(visit.access, id)
    sentence = (
        N_("Filed again, as a new request.") if filed.is_new else N_("The same request is already open.")
    )
    was_on_its_page = visit.back == visit.url(f"/approvals/{id}")
    to = visit.url(f"/approvals/{filed.approval.id}") if was_on_its_page else None
    return visit.done(visit.words.gettext(sentence), to=to)


def _in_view(visit: Visit) -> dict[State, list[str]]:
    """The cards on the member's screen, by their list. The page's script sends them as LIST=ID&LIST=ID."""
    sent = parse_qs(storable(visit.request.headers.get("visto-in-view", "")))
    return {state: sent.get(state, [])[:PAGE_SIZE] for state in (State.PENDING, State.PAUSED)}

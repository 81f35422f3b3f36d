"""What the forms on a request's card do."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import Response

from visto import approvals
from visto.actions import NamedAction
from visto.actions.refusals import NotPermitted, OtherCurrency
from visto.approvals import Resolution, Why, decisions, failures, staff_filing
from visto.db import Tx
from visto.db.tables import Approval, Conversation
from visto.i18n import N_
from visto.protocol import Channel, Payload, State
from visto.web.inbox.approvals import editing
from visto.web.inbox.refusals import faulty
from visto.web.inbox.visit import StaleForm, Tone, Visit

_SIGNED = N_("Your approval is saved. A second member must approve it too.")
_TOLD = {
    State.APPROVED: N_("Approved. The visitor will be told the result."),
    State.REJECTED: N_("Rejected. The visitor has been told."),
    State.SUCCEEDED: N_("Marked as carried out. The visitor has been told."),
    State.FAILED: N_("Marked as not carried out. The visitor has been told."),
}
_NOT_TOLD = {
    State.APPROVED: N_("Approved. It came from outside the chat, so no visitor will be told."),
    State.REJECTED: N_("Rejected. It came from outside the chat, so no visitor was told."),
    State.SUCCEEDED: N_("Marked as carried out. It came from outside the chat, so no visitor was told."),
    State.FAILED: N_("Marked as not carried out. It came from outside the chat, so no visitor was told."),
}


async def approve(visit: Visit, id: str) -> Response:
    approval = await visit.store.write(
        approvals.approve, visit.services.catalog, visit.access, id, visit.seen_version, "first" in visit.form
    )
    if approval.state is State.PENDING:
        return visit.done(visit.words.gettext(_SIGNED))
    if approval.state is State.FAILED:
        return visit.done(Why.ACTION_GONE.say(visit.words), tone="bad")
    if approval.is_rehearsal:
        return visit.done(
            visit.words.gettext("Approved. It is a rehearsal, so nothing is sent."), tone="info"
        )
    return await _say(visit, approval)


async def reject(visit: Visit, id: str) -> Response:
    reason, preset = visit.form.get("reason", "").strip(), visit.form.get("preset")
    if reason and preset:
        raise faulty(reason=visit.words.gettext("Choose a reason or write one, but not both."))
    catalog, version = visit.services.catalog, visit.seen_version
    return await _say(
        visit, await visit.store.write(approvals.reject, catalog, visit.access, id, version, reason or preset)
    )


async def edit(visit: Visit, id: str) -> Response:
    def look(tx: Tx) -> tuple[Payload, NamedAction | None]:
        approval = approvals.approval_for(tx, visit.access, id)
        decisions.check_open(
            tx, visit.services.catalog, visit.access, approval, visit.seen_version, State.PENDING
        )
        return _changes(tx, visit, id)

    changes, action = await visit.store.read(look)
    if not changes:
        return visit.done(visit.words.gettext("Nothing was changed."))
    with _marking_fields(visit, changes, action):
        await visit.services.staff_filing.edit(visit.access, id, visit.seen_version, changes, typed=True)
    return visit.done(visit.words.gettext("Saved. The request still needs a decision."))


async def resolve(visit: Visit, id: str) -> Response:
    if (choice := visit.form.get("as", "")) not in [*Resolution]:
        raise StaleForm
    resolution, note = Resolution(choice), visit.form.get("note")
    approval = await visit.services.staff_filing.resolve(
        visit.access, id, visit.seen_version, resolution, note
    )
    if approval.state is State.PAUSED:
        return visit.done(visit.words.gettext(_SIGNED))
    if resolution is not Resolution.RETRY:
        return await _say(visit, approval)
    if approval.state is State.SUCCEEDED:
        return visit.done(visit.words.gettext(staff_filing.CARRIED_OUT))
    return visit.done(visit.words.gettext("It will be sent again."), tone="info")


async def file_again(visit: Visit, id: str) -> Response:
    changes, action = await visit.store.read(_changes, visit, id)
    with _marking_fields(visit, changes, action):
        filed = await visit.services.staff_filing.file_again(visit.access, id, changes, typed=True)
    sentence = (
        N_("Filed again, as a new request.") if filed.is_new else N_("The same request is already open.")
    )
    was_in_the_queue = visit.back.startswith(visit.url("/approvals"))
    to = visit.url(f"/approvals/{filed.approval.id}") if was_in_the_queue else None
    return visit.done(visit.words.gettext(sentence), to=to)


async def dismiss(visit: Visit, id: str) -> Response:
    await visit.store.write(failures.dismiss, visit.services.catalog, visit.access, id)
    return visit.done(visit.words.gettext("Marked as dealt with"))


async def _say(visit: Visit, approval: Approval) -> Response:
    conversation = await visit.store.read(lambda tx: tx.get(Conversation, approval.conversation_id))
    sentences = _NOT_TOLD if conversation and conversation.channel in (Channel.INTAKE, Channel.MCP) else _TOLD
    tone: Tone = "info" if approval.state is State.APPROVED else "good"  # The target may still refuse it.
    return visit.done(visit.words.gettext(sentences[approval.state]), tone=tone)


def _changes(tx: Tx, visit: Visit, id: str) -> tuple[Payload, NamedAction | None]:
    approval = approvals.approval_for(tx, visit.access, id)
    shown = approvals.view(tx, approval, quoted=False).payload
    action = visit.services.catalog.enabled(tx, approval.agent, approval.action)
    return editing.changes(visit.form, shown), action


@contextmanager
def _marking_fields(visit: Visit, changes: Payload, action: NamedAction | None) -> Iterator[None]:
    """A rule's refusal names no field, so it is shown at the changed ones that the rules are about."""
    try:
        yield
    except (NotPermitted, OtherCurrency) as refusal:
        if not (changes and action):
            raise
        in_rules = [name for name in changes if any(path[:2] == ("params", name) for path in action.requires)]
        naming = [name for name in changes if name in action.params and action.params[name].dedupe]
        raise faulty(**dict.fromkeys(in_rules or naming or changes, refusal.say(visit.words))) from None

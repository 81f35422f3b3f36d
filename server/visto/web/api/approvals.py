"""Reading, deciding and filing requests, also from outside the chat."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, StrictInt, model_validator

from visto import approvals
from visto.approvals import ApprovalView, Filed, Resolution, failures, lists, views
from visto.approvals.decisions import MAX_NOTE_CHARS, MAX_REASON_CHARS
from visto.approvals.intake import Intake, Item
from visto.db import Page, Tx
from visto.db.tables import Approval
from visto.helpdesk import request_search
from visto.protocol import Json, Name, State, Storable
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Listing, Made, Operations, Paged

operations = Operations("Approvals")

_TOO_LATE = ("expired", "already_decided", "stale_version")
_NOT_AGAIN = ("not_expired", "action_gone", "filed_again", "repeated", "may_have_happened")
_NOT_FILED = ("too_many_pending", "not_allowed")

intake_operations = Operations("Intake")

_Detail = Annotated[Storable, Field(max_length=500)]


class ApprovalsQuery(Paged):
    state: State | None = None
    agent: str | None = None
    conversation: str | None = None
    action: str | None = None
    decided_by: str | None = Field(None, description='An email, or "rule".')
    needs_attention: bool | None = None
    q: str = Field("", description="Words from its data, from who asked or from its quote, or its amount.")


class Decision(Input):
    version: StrictInt = Field(description="The version that was looked at.")


class Rejection(Decision):
    reason: str | None = Field(None, max_length=MAX_REASON_CHARS, description="The visitor is told this.")


class Edit(Decision):
    payload: dict[str, Json] = Field(description='These fields replace the stored ones; "Hidden" keeps one.')


class SecondTry(Input):
    payload: dict[str, Json] | None = Field(None, description="These fields replace the stored ones.")


class Finding(Decision):
    resolution: Resolution = Field(alias="as")
    note: str | None = Field(None, max_length=MAX_NOTE_CHARS, description="For the audit log.")


class Filing(Input):
    action: str
    payload: dict[str, Json]


@operations.get("/approvals", None)
async def list_approvals(caller: Caller, query: ApprovalsQuery) -> Listing[ApprovalView]:
    """List requests, newest first.

    Needs the permission `decide`. With `file` alone, it lists those that the caller filed.
    """

    def look(tx: Tx) -> Page[ApprovalView]:
        filters = query.model_dump(exclude={"limit", "cursor", "q"})
        among = lists.filtered(tx, caller.access, **filters)
        found = request_search.page(tx, caller.access, among, query.q, query.paging)
        return Page(views.for_member(tx, caller.services.catalog, caller.access, found.items), found.next)

    if not caller.access.may(Permission.DECIDE):
        caller.access.require(Permission.FILE)
    await request_search.catch_up(caller.store, query.q)
    return Listing[ApprovalView].of(await caller.store.read(look))


@operations.get("/approvals/{id}", None)
async def get_approval(caller: Caller, id: str) -> ApprovalView:
    """Read a request.

    Needs the permission `decide`, or `file` for one that the caller filed.
    """
    catalog, access = caller.services.catalog, caller.access
    return await caller.store.read(
        lambda tx: views.for_member(tx, catalog, access, [lists.readable(tx, access, id)])[0]
    )


@operations.post("/approvals/{id}/approve", Permission.DECIDE, conflicts=(*_TOO_LATE, "already_approved"))
async def approve(caller: Caller, id: str, body: Decision) -> ApprovalView:
    """Approve a request.

    Answers without waiting for the call. For a manual action it says "I have done it". A request that needs a
    second approval stays pending until another member approves the same version.
    """
    catalog = caller.services.catalog
    return await caller.store.write(
        lambda tx: _shown(tx, caller, approvals.approve(tx, catalog, caller.access, id, body.version))
    )


@operations.post("/approvals/{id}/reject", Permission.DECIDE, conflicts=_TOO_LATE)
async def reject(caller: Caller, id: str, body: Rejection) -> ApprovalView:
    """Reject a request."""
    rejected = await caller.store.write(
        approvals.reject, caller.services.catalog, caller.access, id, body.version, body.reason
    )
    return await _view(caller, rejected)


@operations.post(
    "/approvals/{id}/edit", Permission.DECIDE, conflicts=(*_TOO_LATE, "duplicate", "action_gone")
)
async def edit(caller: Caller, id: str, body: Edit) -> ApprovalView:
    """Change a waiting request's data.

    This makes a new version, which still needs a decision.
    """
    return await _view(
        caller, await caller.services.staff_filing.edit(caller.access, id, body.version, body.payload)
    )


@operations.post(
    "/approvals/{id}/resolve",
    Permission.DECIDE,
    conflicts=(*_TOO_LATE, "carried_out", "still_pending", "already_approved"),
)
async def resolve(caller: Caller, id: str, body: Finding) -> ApprovalView:
    """Say what became of a paused request, or have it sent again.

    The target is asked once more first. If it has carried the request out, the request succeeds. One that
    needs a second approval stays paused until two members have asked for the retry.
    """
    resolved = await caller.services.staff_filing.resolve(
        caller.access, id, body.version, body.resolution, body.note
    )
    return await _view(caller, resolved)


@operations.post("/approvals/{id}/file-again", Permission.DECIDE, conflicts=(*_NOT_AGAIN, *_NOT_FILED))
async def file_again(caller: Caller, id: str, body: SecondTry) -> Made[ApprovalView]:
    """File a new request with a failed or expired one's data.

    Answers 200 with the existing request if the same data is already waiting.
    """
    return await _made(caller, await caller.services.staff_filing.file_again(caller.access, id, body.payload))


@operations.post("/approvals/{id}/dismiss", Permission.DECIDE, conflicts=("not_failed",))
async def dismiss_failure(caller: Caller, id: str) -> ApprovalView:
    """Mark a failed request as dealt with, so that it no longer needs attention."""
    return await _view(
        caller, await caller.store.write(failures.dismiss, caller.services.catalog, caller.access, id)
    )


@operations.post("/conversations/{id}/approvals", Permission.DECIDE, conflicts=_NOT_FILED)
async def file_approval(caller: Caller, id: str, body: Filing) -> Made[ApprovalView]:
    """File a request in a conversation.

    Answers 200 with the existing request if the same data is already waiting.
    """
    return await _made(
        caller, await caller.services.staff_filing.file(caller.access, id, body.action, body.payload)
    )


async def _view(caller: Caller, approval: Approval) -> ApprovalView:
    return await caller.store.read(_shown, caller, approval)


def _shown(tx: Tx, caller: Caller, approval: Approval) -> ApprovalView:
    return approvals.view(tx, approval, caller.services.catalog, quoted=caller.access.may(Permission.READ))


async def _made(caller: Caller, filed: Filed) -> Made[ApprovalView]:
    return Made(await _view(caller, filed.approval), filed.is_new)


class Submission(Input):
    agent: Name
    source_id: Name = Field(description="Your id for it. Sending the same again files nothing new.")
    text: Storable | None = Field(None, description="The agent drafts the request from this.")
    action: Name | None = None
    payload: dict[str, Json] | None = None
    requester: _Detail | Annotated[dict[Name, _Detail], Field(max_length=20)] | None = Field(
        None,
        description="Who asks, unverified: a name, an email or a table. Actions see it as `contact`.",
    )

    @model_validator(mode="after")
    def _text_or_action(self) -> Self:
        if bool(self.text and self.text.strip()) == (self.action is not None) or (self.text and self.payload):
            raise ValueError("give either text, or action and payload")
        return self

    @property
    def contact(self) -> dict[str, str]:
        if isinstance(self.requester, str):
            return {"email" if "@" in self.requester else "name": self.requester.strip()}
        return self.requester or {}


class Receipt(BaseModel):
    conversation: str
    approval: str | None


@intake_operations.post("/intake", Permission.FILE, conflicts=("source_conflict", "not_allowed"))
async def take_in(caller: Caller, body: Submission) -> Made[Receipt]:
    """File a request from a form or another program.

    Given text, the agent drafts the request. If data is missing, `approval` is null and the conversation goes
    to the team with the open question. The same `source_id` again answers 200.
    """
    item = Item(body.agent, body.source_id, body.contact, body.text, body.action, body.payload)
    intake = Intake(caller.store, caller.services.catalog, caller.services.reader)
    taken = await intake.take(caller.access, item)
    return Made(Receipt(conversation=taken.conversation, approval=taken.approval), taken.is_new)

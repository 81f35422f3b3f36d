"""Requests from outside the chat."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from visto.approvals.intake import Intake, Item
from visto.protocol import Json, Name, Storable
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Made, Operations

operations = Operations("Intake")

_Detail = Annotated[Storable, Field(max_length=500)]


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


@operations.post("/intake", Permission.FILE, conflicts=("source_conflict", "not_allowed"))
async def take_in(caller: Caller, body: Submission) -> Made[Receipt]:
    """File a request from a form or another program.

    Given text, the agent drafts the request. If data is missing, `approval` is null and the conversation goes
    to the team with the open question. The same `source_id` again answers 200.
    """
    item = Item(body.agent, body.source_id, body.contact, body.text, body.action, body.payload)
    intake = Intake(caller.store, caller.services.catalog, caller.services.reader)
    taken = await intake.take(caller.access, item)
    return Made(Receipt(conversation=taken.conversation, approval=taken.approval), taken.is_new)

"""Tickets for the playground, and its trace."""

from pydantic import BaseModel, Field

from visto.actions.editing import views
from visto.chat.playground import ticket
from visto.helpdesk import playground
from visto.helpdesk.playground import Customer
from visto.reports import trace
from visto.reports.trace import TurnView
from visto.team import Permission
from visto.web.api.operations import Caller, Input, Listing, Operations

operations = Operations("Playground")


class Ticket(BaseModel):
    ticket: str = Field(description="For `playground` in the socket's hello. It lasts 12 hours.")


class NewChat(Input):
    customer: Customer | None = Field(None, description="It takes the permission `test_as_customer`.")
    send_for_real: bool = Field(False, strict=True, description="Otherwise its requests are rehearsed.")


class ChatTicket(Ticket):
    conversation: str


@operations.post("/agents/{agent}/playground", Permission.EDIT_ACTIONS, status=201)
async def open_playground(caller: Caller, agent: str) -> Ticket:
    """Get a ticket for anonymous chats in the playground. Their requests are rehearsed."""
    views.check_agent(caller.access, agent, Permission.EDIT_ACTIONS)
    return Ticket(ticket=ticket(caller.store.signer, agent, caller.store.clock()))


@operations.post("/agents/{agent}/playground/chats", Permission.EDIT_ACTIONS, status=201)
async def open_playground_chat(caller: Caller, agent: str, body: NewChat) -> ChatTicket:
    """Get the ticket of one chat that has a test customer, or sends for real. Both are audited."""
    chat = await caller.store.write(
        playground.open_chat, caller.access, agent, body.customer, sends_for_real=body.send_for_real
    )
    return ChatTicket(
        ticket=ticket(caller.store.signer, agent, chat.created_at, chat.id), conversation=chat.id
    )


@operations.get("/playground/{id}", Permission.EDIT_ACTIONS)
async def get_trace(caller: Caller, id: str) -> Listing[TurnView]:
    """Read what happened after the last 20 messages of a playground conversation, newest first."""
    return Listing[TurnView](items=await caller.store.read(trace.turns, caller.access, id), next=None)

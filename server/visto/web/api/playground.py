"""Trying an agent out, and seeing what it did."""

from pydantic import BaseModel, Field

from visto.conversations import playground
from visto.editing import rights
from visto.reports import trace
from visto.reports.trace import TurnView
from visto.team import Permission
from visto.web.api.operations import Caller, Listing, Operations

operations = Operations("Playground")


class Ticket(BaseModel):
    ticket: str = Field(description="For `playground` in the socket's hello. It lasts 12 hours.")


@operations.post("/agents/{agent}/playground", Permission.EDIT_ACTIONS, status=201)
async def open_playground(caller: Caller, agent: str) -> Ticket:
    """Get a ticket that marks a conversation as the playground's. Its requests are real."""
    rights.check_agent(caller.access, agent, Permission.EDIT_ACTIONS)
    return Ticket(ticket=playground.ticket(caller.store.signer, agent, caller.store.clock()))


@operations.get("/playground/{id}", Permission.EDIT_ACTIONS)
async def get_trace(caller: Caller, id: str) -> Listing[TurnView]:
    """Read what the agent did about the last 20 messages of a playground conversation, newest first."""
    return Listing[TurnView](items=await caller.store.read(trace.turns, caller.access, id), next=None)

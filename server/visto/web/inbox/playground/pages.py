"""A member chats with an agent as a visitor would."""

import json
from contextlib import suppress

from pydantic import ValidationError
from starlette.responses import Response

from visto.actions.connections import Call
from visto.actions.editing import views
from visto.chat.playground import ticket
from visto.db import Tx
from visto.db.tables import Conversation
from visto.errors import NotFound
from visto.helpdesk import playground
from visto.helpdesk.playground import Customer
from visto.i18n import N_, Text
from visto.protocol import Json, read_json
from visto.reports import trace
from visto.team import Permission
from visto.web.inbox.actions.form import as_json
from visto.web.inbox.approvals.wording import STATES
from visto.web.inbox.playground import wording
from visto.web.inbox.refusals import faulty
from visto.web.inbox.section import Nav, Section
from visto.web.inbox.visit import Visit

section = Section(Nav(N_("Playground"), "/playground", Permission.EDIT_ACTIONS, icon="playground", order=40))

_TYPED = ("id", "email", "name", "claims")
_BAD_CLAIMS = N_("Write a JSON object of at most 4,000 characters, without “sub”, “email” and “name”.")


@section.get("/playground", Permission.EDIT_ACTIONS)
async def show(visit: Visit) -> Response:
    agents = [id for id in visit.access.agents if visit.config.agents[id].chat]
    if agent := visit.query.get("agent") or next(iter(agents), ""):
        views.check_agent(visit.access, agent, Permission.EDIT_ACTIONS)
    id, turns = visit.query.get("conversation", ""), []
    if visit.access.may(Permission.READ):
        with suppress(NotFound):  # An anonymous rehearsal is not stored until its first message.
            turns = await visit.store.read(trace.turns, visit.access, id)
    chat, customer = await visit.store.read(_own_chat, visit, agent, id)
    signer, now = visit.store.signer, visit.store.clock()
    return await visit.page(
        "playground/playground.html",
        agents=agents,
        agent=agent,
        chat=chat,
        customer=customer,
        typed=_as_typed(customer),
        ticket=ticket(signer, agent, chat.created_at, chat.id) if chat else ticket(signer, agent, now),
        turns=turns,
        titles=await visit.store.read(_titles, visit, agent) if turns and agent else {},
        states=STATES,
        wording=wording,
        call_of=Call.model_validate,
        as_json=as_json,
    )


@section.post("/playground/{agent}", Permission.EDIT_ACTIONS)
async def start(visit: Visit, agent: str) -> Response:
    customer, is_real = _customer(visit), visit.form.get("send") == "for_real"
    chat = await visit.store.write(
        playground.open_chat, visit.access, agent, customer, sends_for_real=is_real
    )
    return visit.go(visit.url("/playground", agent=agent, conversation=chat.id))


def _own_chat(
    tx: Tx, visit: Visit, agent: str, id: str
) -> tuple[Conversation | None, dict[str, Json] | None]:
    """Only the member whom the audit log names gets the ticket of a chat."""
    chat = tx.get(Conversation, id)
    is_theirs = chat and (chat.agent, chat.opened_by) == (agent, visit.access.member.id)
    if chat and is_theirs and playground.is_open(tx, visit.config, chat):
        return chat, playground.customer_of(tx, chat)
    return None, None


def _titles(tx: Tx, visit: Visit, agent: str) -> dict[str, Text]:
    actions, procedures = visit.services.catalog.actions(tx, agent), visit.config.agents[agent].procedures
    return {name: one.title for named in (actions, procedures) for name, one in named.items() if one.title}


def _as_typed(customer: dict[str, Json] | None) -> dict[str, str]:
    if not customer:
        return dict.fromkeys(_TYPED, "")
    others = {name: one for name, one in customer["claims"].items() if name not in ("sub", "email", "name")}
    typed = {name: customer[name] or "" for name in _TYPED}
    return typed | {"claims": json.dumps(others, ensure_ascii=False) if others else ""}


def _customer(visit: Visit) -> Customer | None:
    given: dict[str, Json] = {name: text for name in _TYPED if (text := visit.form.get(name, "").strip())}
    if not given:
        return None
    if "claims" in given and len(given["claims"]) <= playground.MAX_CLAIMS_CHARS:
        with suppress(ValueError):  # It stays a text, which is refused below with the other faults.
            given["claims"] = read_json(given["claims"])
    try:
        return Customer.model_validate(given)
    except ValidationError as error:
        faults = {str(fault["loc"][0]): fault for fault in error.errors()}
    said = {}
    for name, fault in faults.items():
        if name == "claims":
            said[name] = visit.words.gettext(_BAD_CLAIMS)
        elif fault["type"] == "missing":
            said[name] = visit.words.gettext("A test customer needs the ID that your site gives them.")
        else:
            said[name] = visit.words.gettext("This is too long.")
    raise faulty(**said)

"""A playground chat that has a test customer, or sends for real. It lasts only while its member may do so."""

import json
from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict, Field, field_validator
from sqlmodel import col, select

from visto.chat import playground
from visto.chat.sessions import Session, SessionEnded
from visto.config import Config
from visto.db import Tx, audit, new_id
from visto.db.tables import Conversation, Visitor
from visto.errors import NotFound, Problem
from visto.protocol import Channel, Json, Name, Storable
from visto.team import Access, Permission, access_of

MAX_CLAIMS_CHARS = 4000
PLAYED = "test_customer_played"

_ENDED = "This playground chat has ended, or its member may no longer use it. Reload the page."


class Customer(BaseModel):
    """What a JWT would say of them."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: Name = Field(description="The `sub`.")
    email: Storable | None = Field(None, max_length=320)
    name: Storable | None = Field(None, max_length=500)
    claims: dict[str, Json] = Field({}, description="The other claims.")

    @field_validator("claims")
    @classmethod
    def _as_in_a_jwt(cls, claims: dict[str, Json]) -> dict[str, Json]:
        text = json.dumps(claims, default=float, allow_nan=False, ensure_ascii=False)
        if len(text) > MAX_CLAIMS_CHARS:
            raise ValueError(f"use at most {MAX_CLAIMS_CHARS} characters")
        if claims.keys() & {"sub", "email", "name"}:
            raise ValueError("give sub, email and name in their own fields")
        plain: dict[str, Json] = json.loads(text.encode())
        return plain

    @property
    def identity(self) -> dict[str, Json]:
        own = {"sub": self.id, "email": self.email, "name": self.name}
        claims = {name: value for name, value in own.items() if value} | self.claims
        return {"id": self.id, "email": self.email, "name": self.name, "claims": claims}


def open_chat(
    tx: Tx, access: Access, agent: str, customer: Customer | None, *, sends_for_real: bool
) -> Conversation:
    (access := access.fresh(tx)).require(Permission.EDIT_ACTIONS)
    if customer:
        access.require(Permission.TEST_AS_CUSTOMER)
    if not (agent in access.agents and access.config.agents[agent].chat):
        raise NotFound("No agent of that name has a chat.")
    id, visitor_id = new_id(), None
    if customer:
        visitor_id = playground.TEST_CUSTOMER + id
        tx.insert(Visitor, id=visitor_id, agent=agent, identity=customer.identity)
    conversation = tx.insert(
        Conversation,
        id=id,
        agent=agent,
        channel=Channel.PLAYGROUND,
        language=access.config.agents[agent].languages[0],
        visitor_id=visitor_id,
        opened_by=access.member.id,
        sends_for_real=sends_for_real,
        created_at=tx.now,
        updated_at=tx.now,
    )
    if customer:
        audit.record_about(tx, access.email, PLAYED, conversation, {"customer": customer.id})
    if sends_for_real:
        audit.record_about(tx, access.email, "real_sending_chosen", conversation)
    return conversation


def is_open(tx: Tx, config: Config, conversation: Conversation) -> bool:
    """Whether the member who opened it could still do so."""
    access = access_of(tx, config, conversation.opened_by or "")
    is_allowed = access and access.may(Permission.EDIT_ACTIONS) and access.sees_conversation(conversation)
    return bool(is_allowed) and tx.now < conversation.created_at + playground.LIFETIME


def join(tx: Tx, config: Config, session: Session, conversation_id: str) -> Conversation:
    """Point a session at the chat that its ticket names."""
    conversation = tx.lock(Conversation, conversation_id)
    if not (conversation and is_open(tx, config, conversation)):
        raise Problem(_ENDED, code="bad_identity")
    if not conversation.seq:
        conversation = tx.update(Conversation, conversation.id, language=session.language)
    session.conversation, session.language, session.is_opened = conversation.id, conversation.language, True
    session.identity = customer_of(tx, conversation)
    return conversation


def check(tx: Tx, config: Config, conversation_id: str) -> None:
    conversation = tx.get(Conversation, conversation_id)
    if not (conversation and is_open(tx, config, conversation)):
        raise SessionEnded(_ENDED)


def customer_of(tx: Tx, conversation: Conversation) -> dict[str, Json] | None:
    visitor_id = conversation.visitor_id if conversation.has_test_customer else None
    return tx.one(Visitor, visitor_id).identity if visitor_id else None


def playing(tx: Tx, agents: Sequence[str], sub: str | None, emails: Iterable[str | None]) -> list[str]:
    """The ids of the chats that may show this person's records."""
    theirs = {email.casefold() for email in emails if email}
    played = select(Visitor).where(
        col(Visitor.agent).in_(agents), col(Visitor.id).startswith(playground.TEST_CUSTOMER)
    )
    return sorted(
        one.id.removeprefix(playground.TEST_CUSTOMER)
        for one in tx.all(played)
        if one.identity["id"] == sub or (one.identity["email"] or "").casefold() in theirs
    )

"""Requests from outside the chat: an internal form, or another agent."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from sqlmodel import col, select

from visto.actions import (
    Asker,
    Catalog,
    Draft,
    Invalid,
    Labels,
    NamedAction,
    Reader,
    fingerprint,
    prepare,
    validate,
)
from visto.actions.refusals import NoSuchAction
from visto.approvals import filing, lists
from visto.approvals.filing import Terms
from visto.chat import arrivals, sessions
from visto.chat.sessions import Session
from visto.db import SignalKind, Store, Tx, audit
from visto.db.ids import digest
from visto.db.tables import Approval, Conversation, Erased
from visto.errors import Conflict, NotFound, Problem
from visto.i18n import words
from visto.i18n.detection import detect
from visto.protocol import Channel, Json, Payload
from visto.team import Access, Permission

PATIENCE = 30
"""Seconds that the agent is given to draft from a text, before the answer names no request."""


@dataclass(frozen=True)
class Item:
    """Either `text`, or `action` and `payload`."""

    agent: str
    source_id: str
    requester: dict[str, str]
    text: str | None = None
    action: str | None = None
    payload: dict[str, Json] | None = None


@dataclass(frozen=True)
class Taken:
    conversation: str
    approval: str | None
    is_new: bool


class Intake:
    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        self._store, self._catalog, self._reader = store, catalog, reader

    async def take(self, access: Access, item: Item) -> Taken:
        access.require(Permission.FILE)
        if item.agent not in access.agents:
            raise NotFound("No such agent.")
        languages = access.config.agents[item.agent].languages
        language = await asyncio.to_thread(detect, item.text or "", languages) or languages[0]
        # The id comes from the source, so two simultaneous copies wait for the same lock.
        conversation = self._store.signer.sign("intake", item.agent, item.source_id)
        session = Session(
            item.agent, Channel.INTAKE, language, conversation=conversation, contact=item.requester
        )
        is_new, content = False, await self._store.read(self._content, item)
        if not await self._store.read(_is_known, session, content):
            draft = await self._draft(access, session, item)
            is_new = await self._store.write(_store, access, session, item, content, draft)
        return Taken(conversation, await self._first_request(conversation), is_new)

    def _content(self, tx: Tx, item: Item) -> str:
        """Equal for equal data, however it is written: 12.5 and "12.50" are one amount."""
        payload: Json = ascii(item.payload)
        if action := self._catalog.actions(tx, item.agent).get(item.action or ""):
            with suppress(Invalid):
                payload = validate(action.params, item.payload or {})
        return digest([item.text, item.action, payload, item.requester])

    async def _draft(self, access: Access, session: Session, item: Item) -> Draft | None:
        if item.action is None:
            if len(item.text or "") > (limit := access.config.limits.message_chars):
                raise Problem(f"text: use at most {limit} characters.", code="too_long")
            return None
        action = await self._store.read(self._catalog.offer, item.agent, item.action)
        if not action.is_filed:
            raise NoSuchAction
        payload = validate(action.params, item.payload or {})
        asker = Asker(session.conversation, None, item.requester)
        return await prepare(self._reader, action, payload, asker, request_id(asker, action, payload))

    async def _first_request(self, conversation_id: str) -> str | None:
        changed, deadline = asyncio.Event(), monotonic() + PATIENCE
        with self._store.signals.listen(changed.set, SignalKind.CONVERSATION, conversation_id):
            while True:
                changed.clear()
                is_answered, approval_id = await self._store.read(_progress, conversation_id)
                if is_answered:
                    return approval_id
                try:
                    await asyncio.wait_for(changed.wait(), deadline - monotonic())
                except TimeoutError:
                    return approval_id


def request_id(asker: Asker, action: NamedAction, payload: Payload, step: int | None = None) -> str:
    """The same source gives the same `Idempotency-Key`, even after a restore has lost its request."""
    return digest([asker.conversation, action.name, fingerprint(action.params, payload), step])[:32]


def _is_known(tx: Tx, session: Session, content: str) -> bool:
    conversation = tx.get(Conversation, session.conversation)
    if not conversation and tx.get(Erased, session.conversation):
        raise Conflict(
            "This source_id was already used, and its conversation erased.", code="source_conflict"
        )
    if conversation and conversation.source != content:
        raise Conflict("This source_id was already used for other content.", code="source_conflict")
    return bool(conversation and conversation.seq)


def _store(tx: Tx, access: Access, session: Session, item: Item, content: str, draft: Draft | None) -> bool:
    access.fresh(tx).require(Permission.FILE)
    conversation = sessions.start(tx, session, source=content)
    if _is_known(tx, session, content):
        return False
    text = (
        Labels.of(draft.action).summary(draft.payload, words(session.language)) if draft else item.text or ""
    )
    message = arrivals.receive(tx, conversation, item.source_id, text, for_agent=not draft)
    if draft:
        filing.file(tx, access.config.agents[item.agent], draft, Terms(access.email, message.seq))
    else:
        audit.record_about(tx, access.email, lists.TEXT_RECEIVED, conversation)
    return True


def _progress(tx: Tx, conversation_id: str) -> tuple[bool, str | None]:
    conversation = tx.get(Conversation, conversation_id)
    requests = select(Approval).where(
        col(Approval.conversation_id) == conversation_id, col(Approval.confirmed)
    )
    first = tx.first(requests.order_by(col(Approval.created_at), col(Approval.id)).limit(1))
    return not (conversation and conversation.turn_due_at), first.id if first else None

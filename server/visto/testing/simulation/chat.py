"""One simulated visitor's chat with the real agents, on a throwaway database. No write is carried out."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlmodel import col, select

from visto.actions import Asker, Catalog, NamedAction, Reader, Refusal, Scope
from visto.actions.connections import Call, Client, Reply, new_http_client
from visto.actions.facts import Facts
from visto.actions.targets import Targets
from visto.agent import Previews, Turns
from visto.agent.handlers import Handlers
from visto.approvals import filing, versions
from visto.chat import log, page_calls
from visto.chat.sessions import Session
from visto.config import Action, Config
from visto.db import SignalKind, Store, Tx, new_id, tables
from visto.db.tables import Approval, Message, Run
from visto.errors import Problem
from visto.i18n import words
from visto.knowledge import copying
from visto.knowledge.indexes import KnowledgeIndexes
from visto.knowledge.meaning.background import Encoding
from visto.protocol import Channel, Json, Payload, Result, Role, Say, State, Submit
from visto.testing.simulation.script import Conversation, Move

_NO_RATES = {"messages_per_minute": 0, "conversations_per_hour": 0, "model_turns_per_day": 0}


class Asked(NamedTuple):
    """An action or a procedure that the agent asked for."""

    name: str
    data: Payload


class ReadsOnly(Targets):
    responses: Mapping[str, Json] = {}

    async def send(self, action: Action, call: Call, scope: Scope) -> Reply:
        if action.writes:
            raise PermissionError("A simulation sends no write")
        if isinstance(action, NamedAction) and action.name in self.responses:
            return Reply(200, self.responses[action.name])
        return await super().send(action, call, scope)


class WatchedReader(Reader):
    def __init__(self, targets: Targets) -> None:
        super().__init__(targets)
        self.asked: list[Asked] = []

    async def facts(self, action: NamedAction, payload: Payload, asker: Asker) -> Facts:
        """Every action passes here first. One that is filed counts only once it has been stored."""
        if not action.is_filed:
            self.asked.append(Asked(action.name, payload))
        return await super().facts(action, payload, asker)


@dataclass(frozen=True)
class Stage:
    store: Store
    catalog: Catalog
    turns: Turns
    targets: ReadsOnly
    reader: WatchedReader


@asynccontextmanager
async def set_stage(config: Config, knowledge: copying.Rows | None = None) -> AsyncIterator[Stage]:
    config = config.model_copy(update={"limits": config.limits.model_copy(update=_NO_RATES)})
    async with AsyncExitStack() as running:
        folder = running.enter_context(TemporaryDirectory(prefix="visto-"))
        store, catalog = running.enter_context(Store(f"sqlite:///{folder}/visto.db")), Catalog(config)
        await store.write(copying.write, knowledge or {})
        http = await running.enter_async_context(new_http_client())
        targets = ReadsOnly(Client(config.connections, http, store.clock))
        reader, previews = WatchedReader(targets), Previews()
        indexes = KnowledgeIndexes(
            store, catalog, await running.enter_async_context(Encoding(config).running())
        )
        turns = Turns(store, catalog, reader, indexes, previews)
        running.push_async_callback(turns.close)
        yield Stage(store, catalog, turns, targets, reader)


class Impossible(Exception):
    """The move needs a form or a button that is not there."""


@dataclass
class Exchange:
    """A move, and all that came of it."""

    move: Move
    replies: list[Message] = field(default_factory=list)
    refusal: str | None = None
    asked: list[Asked] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        return [*filter(None, [self.refusal]), *(reply.text for reply in self.replies)]


class Chat:
    def __init__(self, stage: Stage, conversation: Conversation) -> None:
        self._stage, self._store, name = stage, stage.store, conversation.agent or ""
        language = conversation.language or stage.catalog.config.agents[name].languages[0]
        identity = conversation.visitor.model_dump() if conversation.visitor else None
        self._session = Session(name, Channel.CHAT, language, identity)
        self._handlers = Handlers(stage.store, stage.catalog, stage.reader, self._session)
        self._seq, self._known = 0, set[str]()
        self.form: dict[str, Json] | None = None
        self.unconfirmed: str | None = None

    async def make(self, move: Move) -> Exchange:
        exchange = Exchange(move)
        self._stage.reader.asked = exchange.asked
        try:
            await self._send(move)
        except Problem as problem:
            theirs = words(self._session.language)
            exchange.refusal = problem.say(theirs) if isinstance(problem, Refusal) else problem.detail
        await self._let_the_agent_answer()
        await self._store.read(self._collect, exchange)
        return exchange

    async def forget(self) -> None:
        """So that no conversation depends on an earlier one, as by a visitor's daily allowance."""
        is_ours = col(tables.Conversation.id) == self._session.conversation
        await self._store.write(lambda tx: tx.delete(tables.Conversation, is_ours))

    async def _send(self, move: Move) -> None:
        if move.say:
            await self._handlers.say(Say(type="message", id=new_id(), text=move.say))
        elif move.confirm:
            if not self.unconfirmed:
                raise Impossible("there is no request to confirm")
            await self._handlers.confirm(self.unconfirmed)
        else:
            if not self.form:
                raise Impossible("there is no form to submit")
            payload = {one["name"]: one["value"] for one in self.form["fields"]} | (move.submit or {})
            await self._handlers.forms.submit(
                Submit(type="submit", id=new_id(), action=self.form["action"], payload=payload)
            )
            self.form = None

    async def _let_the_agent_answer(self) -> None:
        called = asyncio.Event()
        with self._store.signals.listen(called.set, SignalKind.PAGE, self._session.conversation):
            page = asyncio.create_task(self._be_the_page(called))
            try:
                await self._stage.turns.work(self._session.conversation)
            finally:
                page.cancel()

    async def _be_the_page(self, called: asyncio.Event) -> None:
        while await called.wait():
            called.clear()
            await self._store.write(self._answer_page_calls)

    def _answer_page_calls(self, tx: Tx) -> None:
        responses = self._stage.targets.responses
        for call in page_calls.unsent(tx, self._session.conversation):
            page_calls.take(tx, call)
            error = None if call.action in responses else "The page has not registered this action."
            result = Result(type="result", id=call.id, result=responses.get(call.action), error=error)
            page_calls.answer(tx, self._session.conversation, result)

    def _collect(self, tx: Tx, exchange: Exchange) -> None:
        id = self._session.conversation
        for message in log.after(tx, id, self._seq, 1000):
            self._seq, self._session.language = message.seq, message.language
            extras = message.extras or {}
            self.form = extras.get("form", None if extras.get("closes_form") else self.form)
            if message.role is not Role.VISITOR:
                exchange.replies.append(message)
        for run in tx.all(select(Run).where(col(Run.conversation_id) == id).order_by(col(Run.created_at))):
            self._note(exchange, f"{run.id} {run.given}", Asked(run.procedure, run.given))
        requests = select(Approval).where(col(Approval.conversation_id) == id)
        for one in tx.all(requests.order_by(col(Approval.created_at))):
            # Confirming counts again, since only then does the team get it.
            self._note(
                exchange, f"{one.id} {one.confirmed}", Asked(one.action, versions.current(tx, one).payload)
            )
        waiting = [one.id for one in filing.unfinished(tx, id) if one.state is State.UNCONFIRMED]
        self.unconfirmed = waiting[-1] if waiting else None

    def _note(self, exchange: Exchange, key: str, asked: Asked) -> None:
        if key not in self._known:
            self._known.add(key)
            exchange.asked.append(asked)

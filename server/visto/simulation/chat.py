"""One simulated visitor's chat, through the same intents as a socket's."""

import asyncio
from dataclasses import dataclass, field

from sqlmodel import col, select

from visto.actions import Refusal
from visto.approvals import filing, versions
from visto.conversations import log, page_calls
from visto.conversations.seats import Seat
from visto.errors import Problem
from visto.i18n import words
from visto.protocol import Channel, Json, Result, Role, Say, State, Submit
from visto.simulation.script import Conversation, Move
from visto.simulation.stage import Asked, Stage
from visto.store import Topic, Tx, new_id, tables
from visto.store.tables import Approval, Message, Run
from visto.web.socket.intents import Intents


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
        self._stage, self._store, name = stage, stage.services.store, conversation.agent or ""
        language = conversation.language or stage.services.config.agents[name].languages[0]
        identity = conversation.visitor.model_dump() if conversation.visitor else None
        self._seat = Seat(name, Channel.CHAT, language, identity)
        self._intents = Intents(stage.services, self._seat)
        self._seq, self._known = 0, set[str]()
        self.form: dict[str, Json] | None = None
        self.unconfirmed: str | None = None

    async def make(self, move: Move) -> Exchange:
        exchange = Exchange(move)
        self._stage.reader.asked = exchange.asked
        try:
            await self._send(move)
        except Problem as problem:
            theirs = words(self._seat.language)
            exchange.refusal = problem.say(theirs) if isinstance(problem, Refusal) else problem.detail
        await self._let_the_agent_answer()
        await self._store.read(self._collect, exchange)
        return exchange

    async def forget(self) -> None:
        """So that no conversation depends on an earlier one, as by a visitor's daily allowance."""
        is_ours = col(tables.Conversation.id) == self._seat.conversation
        await self._store.write(lambda tx: tx.delete(tables.Conversation, is_ours))

    async def _send(self, move: Move) -> None:
        if move.say:
            await self._intents.say(Say(type="message", id=new_id(), text=move.say))
        elif move.confirm:
            if not self.unconfirmed:
                raise Impossible("there is no request to confirm")
            await self._intents.confirm(self.unconfirmed)
        else:
            if not self.form:
                raise Impossible("there is no form to submit")
            payload = {one["name"]: one["value"] for one in self.form["fields"]} | (move.submit or {})
            await self._intents.submit(
                Submit(type="submit", id=new_id(), action=self.form["action"], payload=payload)
            )
            self.form = None

    async def _let_the_agent_answer(self) -> None:
        called = asyncio.Event()
        with self._store.signals.listen(called.set, Topic.PAGE, self._seat.conversation):
            page = asyncio.create_task(self._be_the_page(called))
            try:
                await self._stage.turns.work(self._seat.conversation)
            finally:
                page.cancel()

    async def _be_the_page(self, called: asyncio.Event) -> None:
        while await called.wait():
            called.clear()
            await self._store.write(self._answer_page_calls)

    def _answer_page_calls(self, tx: Tx) -> None:
        responses = self._stage.targets.responses
        for call in page_calls.unsent(tx, self._seat.conversation):
            page_calls.take(tx, call)
            error = None if call.action in responses else "The page has not registered this action."
            result = Result(type="result", id=call.id, result=responses.get(call.action), error=error)
            page_calls.answer(tx, self._seat.conversation, result)

    def _collect(self, tx: Tx, exchange: Exchange) -> None:
        id = self._seat.conversation
        for message in log.after(tx, id, self._seq, 1000):
            self._seq, self._seat.language = message.seq, message.language
            self.form = (message.extras or {}).get("form", self.form)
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

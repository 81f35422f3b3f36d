"""Takes each conversation's turns, one at a time, and picks the agent that answers."""

import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError, OperationalError

from visto import logs, metrics
from visto.actions import Catalog, Reader
from visto.agent import budget
from visto.agent.attachments import files_of
from visto.agent.gate import Gate
from visto.agent.guided import GuidedAgent, about_files, person_button
from visto.agent.previews import Previews
from visto.agent.turn import AgentReply, TurnContext, claim, context_of, end
from visto.chat import hand_over, log, trace, turns
from visto.chat.turns import Turn, TurnLost
from visto.config import Config
from visto.db import SignalKind, Store, Tx, rates
from visto.db.leases import renewing
from visto.db.workers import Job, Worker
from visto.i18n import N_, words
from visto.knowledge.answers import Answer
from visto.knowledge.indexes import KnowledgeIndexes
from visto.protocol import Role

ATTEMPTS = 3
TROUBLE = N_("Sorry, I am having trouble answering right now.")

logger = logging.getLogger("visto")


def count_attempt(tx: Tx, turn: Turn) -> bool:
    """Count an attempt before it starts, so that one which crashes the process counts too."""
    key = ("attempts at a turn", turn.conversation.id, str(turn.message.seq))
    return rates.allow(tx, *key, limit=ATTEMPTS, per=timedelta(days=1))


async def give_up(store: Store, config: Config, turn: Turn) -> None:
    """Apologise and hand over. If that fails, try it in English, and then without any message."""
    for language in dict.fromkeys([turn.message.language, "en", None]):
        try:
            return await store.write(_end, config, turn, language)
        except TurnLost:
            return None
        except OperationalError:  # The database is away, and the turn is still due when it is back.
            raise
        except Exception:
            logger.exception("The apology for a turn failed")
    return None


def _end(tx: Tx, config: Config, turn: Turn, language: str | None) -> None:
    conversation = turns.lock(tx, turn)
    if language:
        log.post(tx, conversation.id, Role.AGENT, words(language).gettext(TROUBLE), language=language)
        hand_over.to_team(tx, config, conversation.id, words(language))
    else:
        hand_over.call_team(tx, conversation.id)
    turns.finish(tx, turn)


class Turns(Worker):
    woken_by = (SignalKind.TURN,)
    claims_at_commit = SignalKind.TURN
    capacity = 2000
    grace = timedelta(seconds=2)  # A turn that is cut short is taken again.

    def __init__(
        self, store: Store, catalog: Catalog, reader: Reader, indexes: KnowledgeIndexes, previews: Previews
    ) -> None:
        super().__init__(store)
        self._catalog, self._gate = catalog, Gate(store, catalog, reader)
        self._indexes = indexes
        self._guided = GuidedAgent(store, self._gate, indexes)
        self._model = None
        if any(agent.model for agent in catalog.config.agents.values()):
            from visto.agent.model import ModelAgent  # Its libraries take over a second to import.

            self._model = ModelAgent(catalog.config, store, self._gate, indexes, previews)

    async def due(self) -> list[str]:
        return await self.store.read(turns.LEASE.due)

    async def work(self, key: str) -> None:
        def take(tx: Tx) -> tuple[Turn | None, bool]:
            turn = claim(tx, self._catalog, key)
            return turn, bool(turn and count_attempt(tx, turn))

        logs.about(conversation=key)
        turn, may_try = await self.store.write(take)
        if turn and may_try:
            await self._take(turn)
        elif turn:
            logger.error("A turn was begun %d times and never ended", ATTEMPTS)
            await give_up(self.store, self._catalog.config, turn)

    def claim(self, tx: Tx, key: str) -> Job | None:
        turn = claim(tx, self._catalog, key)
        return partial(self._take, turn, context_of(tx, self._catalog, turn)) if turn else None

    async def _take(self, turn: Turn, context: TurnContext | None = None) -> None:
        logs.about(conversation=turn.conversation.id)
        try:
            with suppress(TurnLost), metrics.TURNS.labels(turn.conversation.agent).time():
                context = context or await self.store.read(context_of, self._catalog, turn)
                async with (
                    renewing(turns.LEASE_SPAN, partial(self.store.write, turns.renew, turn)),
                    trace.recording(self.store, turn.conversation, turn.message.seq),
                ):
                    replies = await self._answer(context)
                await self.store.write(end, context, replies)
        except DBAPIError:  # The database may come back, and the turn is retried when its lease ends.
            raise
        except Exception:  # A retry would fail in the same way, and block every later message.
            logger.exception("A turn failed")
            await give_up(self.store, self._catalog.config, turn)

    async def close(self) -> None:
        if self._model:
            await self._model.close()

    async def _answer(self, context: TurnContext) -> list[AgentReply]:
        is_text = not (context.turn.message.submission or context.turn.draft)
        if is_text and files_of(context.turn.message) and await self._fill_form(context):
            return []
        if is_text and context.asks_for_person and not await is_a_heading(self._indexes, context):
            if context.waits_for_person and not context.agent.model:
                await self.store.write(lambda tx: hand_over.call_team(tx, turns.lock(tx, context.turn).id))
                return [AgentReply(context.still_waiting)]
            await self._gate.call_team(context)
            if context.text in person_button(context):
                return []
        if not (
            is_text
            and context.agent.model
            and self._model
            and await self.store.write(budget.spend_turn, self._catalog.config, context.turn.conversation)
        ):
            return await self._guided.answer(context)
        replies = await self._model.answer(context)
        return [_apology(context), *await self._guided.answer(context)] if replies is None else replies

    async def _fill_form(self, context: TurnContext) -> bool:
        """Put the message's files into the open form. True if that leaves nothing to answer."""
        if not (reply := await self.store.read(about_files.filled_form, context)):
            return False
        await self._gate.post(context, [reply])
        is_more = context.text.strip() if context.agent.model else "?" in context.text
        return not (is_more or context.asks_for_person)


async def is_a_heading(indexes: KnowledgeIndexes, context: TurnContext) -> bool:
    """Then the operator has written how to reach the team, and the answer offers a person."""
    knowledge = await indexes.of(context.turn.conversation.agent, context.actions)
    found = knowledge.spelling.verbatim(context.text, context.words.language)
    return bool(found and isinstance(found.sure, Answer)) and context.text not in person_button(context)


def _apology(context: TurnContext) -> AgentReply:
    return AgentReply(context.words.gettext(TROUBLE))

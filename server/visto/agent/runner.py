"""Takes each conversation's turns, one at a time, and picks the agent that answers."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial
from time import perf_counter

from sqlalchemy.exc import DBAPIError

from visto import logs, metrics
from visto.actions import Catalog, Reader
from visto.agent import budget, failing
from visto.agent.failing import TROUBLE
from visto.agent.gate import Gate
from visto.agent.guided import GuidedAgent, person_button
from visto.agent.library import Library
from visto.agent.previews import Previews
from visto.agent.situation import Saying, Situation, claim, end, situation_of
from visto.agent.small_talk import SmallTalk
from visto.conversations import turns
from visto.conversations.seats import Seat
from visto.conversations.turns import Turn, TurnLost
from visto.store import Store, Topic, Tx
from visto.store.workers import Worker

log = logging.getLogger("visto")


class Turns(Worker):
    topics = (Topic.TURN,)
    capacity = 2000
    grace = timedelta(seconds=2)  # A turn that is cut short is taken again.

    def __init__(self, store: Store, catalog: Catalog, reader: Reader, previews: Previews) -> None:
        super().__init__(store)
        self._catalog, self._gate = catalog, Gate(store, catalog, reader)
        library = Library(catalog.config)
        self._guided = GuidedAgent(store, self._gate, library)
        self._model = None
        if any(agent.model for agent in catalog.config.agents.values()):
            from visto.agent.model import ModelAgent  # Its libraries take over a second to import.

            self._model = ModelAgent(catalog.config, store, self._gate, library, previews)

    async def due(self) -> list[str]:
        return await self.store.glance(turns.due)

    async def work(self, key: str) -> None:
        def take(tx: Tx) -> tuple[Turn | None, bool]:
            turn = claim(tx, self._catalog, key)
            return turn, bool(turn and failing.may_try(tx, turn))

        logs.about(conversation=key)
        turn, may_try = await self.store.write(take)
        if turn and may_try:
            await self._take(turn)
        elif turn:
            log.error("A turn was begun %d times and never ended", failing.ATTEMPTS)
            await failing.give_up(self.store, turn)

    def count_message(self, tx: Tx, seat: Seat) -> None:
        """Count a visitor's message against its address's share of the model."""
        budget.count_message(tx, self._catalog.config, seat)

    def take_at_once(self, tx: Tx, conversation_id: str) -> None:
        """Claim a turn in the transaction that made it due. A written answer commits there as well."""
        if not (self.has_room and (turn := claim(tx, self._catalog, conversation_id))):
            return
        tx.signals.discard((Topic.TURN, conversation_id))
        began, situation, saying = perf_counter(), None, None
        with suppress(Exception):  # The message must be kept. The usual way will meet the fault again.
            situation = situation_of(tx, self._catalog, turn)
            saying = None if situation.agent.model else self._guided.at_once(situation)
        if situation and saying:
            end(tx, situation, [saying])
            timer = metrics.TURNS.labels(turn.conversation.agent)
            tx.reports.append(partial(timer.observe, perf_counter() - began))
        else:
            self.start_after(tx, conversation_id, partial(self._take, turn, situation))

    async def _take(self, turn: Turn, situation: Situation | None = None) -> None:
        logs.about(conversation=turn.conversation.id)
        try:
            with suppress(TurnLost), metrics.TURNS.labels(turn.conversation.agent).time():
                situation = situation or await self.store.glance(situation_of, self._catalog, turn)
                await self.store.write(end, situation, await self._answer_under_lease(situation))
        except DBAPIError:  # This may pass, so the turn is taken again when its lease ends.
            raise
        except Exception:  # Taking it again would fail again, and block every later message.
            log.exception("A turn failed")
            await failing.give_up(self.store, turn)

    async def _answer_under_lease(self, situation: Situation) -> list[Saying]:
        answering = asyncio.create_task(self._answer(situation))
        try:
            while not (await asyncio.wait([answering], timeout=turns.LEASE.total_seconds() / 3))[0]:
                await self.store.write(turns.renew, situation.turn)
            return answering.result()
        finally:
            answering.cancel()

    async def close(self) -> None:
        if self._model:
            await self._model.close()

    async def _answer(self, situation: Situation) -> list[Saying]:
        is_text = not situation.turn.message.submission
        if is_text and situation.small_talk is SmallTalk.PERSON:
            await self._gate.call_team(situation)
            if situation.text in person_button(situation):
                return []
        if not (
            is_text
            and situation.agent.model
            and self._model
            and await self.store.write(budget.spend_turn, self._catalog.config, situation.turn.conversation)
        ):
            return await self._guided.answer(situation)
        sayings = await self._model.answer(situation)
        return [_apology(situation), *await self._guided.answer(situation)] if sayings is None else sayings


def _apology(situation: Situation) -> Saying:
    return Saying(situation.words.gettext(TROUBLE))

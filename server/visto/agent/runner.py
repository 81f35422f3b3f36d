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
from visto.agent.gate import Gate
from visto.agent.guided import GuidedAgent, person_button
from visto.agent.library import Library
from visto.agent.previews import Previews
from visto.agent.situation import Saying, Situation, begin, end
from visto.agent.small_talk import SmallTalk
from visto.conversations import turns
from visto.conversations.turns import TurnLost
from visto.i18n import N_
from visto.store import Store, Topic, Tx, rates
from visto.store.workers import Worker

TROUBLE = N_("Sorry, I am having trouble answering right now.")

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
        logs.about(conversation=key)
        if situation := await self.store.write(begin, self._catalog, key):
            await self._take(situation)

    def take_at_once(self, tx: Tx, conversation_id: str) -> None:
        """Claim a turn in the transaction that made it due. A written answer commits there as well."""
        if not (self.has_room and (situation := begin(tx, self._catalog, conversation_id))):
            return
        tx.signals.discard((Topic.TURN, conversation_id))
        began, saying = perf_counter(), None
        with suppress(Exception):  # The message must be kept. The usual way will meet the fault again.
            saying = None if situation.agent.model else self._guided.at_once(situation)
        if saying:
            end(tx, situation, [saying])
            timer = metrics.TURNS.labels(situation.turn.conversation.agent)
            tx.reports.append(partial(timer.observe, perf_counter() - began))
        else:
            self.start_after(tx, conversation_id, partial(self._take, situation))

    async def _take(self, situation: Situation) -> None:
        logs.about(conversation=situation.turn.conversation.id)
        answering = asyncio.create_task(self._answer_somehow(situation))
        try:
            with suppress(TurnLost), metrics.TURNS.labels(situation.turn.conversation.agent).time():
                while not (await asyncio.wait([answering], timeout=turns.LEASE.total_seconds() / 3))[0]:
                    await self.store.write(turns.renew, situation.turn)
                await self.store.write(end, situation, answering.result())
        finally:
            answering.cancel()

    async def close(self) -> None:
        if self._model:
            await self._model.close()

    async def _answer_somehow(self, situation: Situation) -> list[Saying]:
        try:
            return await self._answer(situation)
        except (TurnLost, DBAPIError):
            raise
        except Exception:  # Taking it again would fail again, and block every later message.
            log.exception("A turn failed")
            return [_apology(situation)]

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
            and await self.store.write(self._afford, situation)
        ):
            return await self._guided.answer(situation)
        sayings = await self._model.answer(situation)
        return [_apology(situation), *await self._guided.answer(situation)] if sayings is None else sayings

    def _afford(self, tx: Tx, situation: Situation) -> bool:
        budget = self._catalog.config.limits.model_turns_per_day
        return rates.allow(
            tx, "model turns", situation.turn.conversation.agent, limit=budget, per=timedelta(days=1)
        )


def _apology(situation: Situation) -> Saying:
    return Saying(situation.words.gettext(TROUBLE))

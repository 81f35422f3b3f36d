"""Runs procedures: within the turn that starts one, and later as a worker, when a request has ended."""

import asyncio
import logging
from datetime import timedelta

from sqlalchemy.exc import DBAPIError

from visto.actions import Catalog, Reader, Refusal, prepare, validate
from visto.actions.refusals import Unreadable
from visto.agent.page import Page
from visto.agent.procedures import course, errands, rows, starting
from visto.agent.procedures.course import Errand
from visto.agent.procedures.starting import Opening
from visto.agent.situation import Situation
from visto.approvals import intake, runs
from visto.protocol import Channel
from visto.store import Store, Topic
from visto.store.workers import Worker

log = logging.getLogger("visto")


class Procedures(Worker):
    poll = 0.5
    grace = timedelta(seconds=2)  # A step that is cut short has changed nothing, and is taken again.

    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        super().__init__(store)
        self._catalog, self._reader, self._page = catalog, reader, Page(store, reader)
        self._plans = [
            runs.plan_of(id, name, procedure)
            for id, agent in catalog.config.agents.items()
            for name, procedure in agent.procedures.items()
        ]
        self.topics = (Topic.APPROVAL,) if self._plans else ()

    async def due(self) -> list[str]:
        return await self.store.read(rows.due, self._plans)

    async def work(self, key: str) -> None:
        await self._drive(await self.store.write(course.take, self._catalog, key))

    async def open(self, situation: Situation, opening: Opening) -> str:
        """Start or continue a procedure, and take its steps until it waits or ends. Gives the run's id."""
        starting.check(situation, situation.agent.procedures[opening.name])
        run_id, errand = await self.store.write(starting.open_run, self._catalog, situation, opening)
        await self._drive(errand)
        return run_id

    async def _drive(self, errand: Errand | None) -> None:
        while errand:
            running = asyncio.create_task(self._run_somehow(errand))
            try:
                while not (await asyncio.wait([running], timeout=course.LEASE.total_seconds() / 3))[0]:
                    await self.store.write(errands.renew, errand)
            finally:
                running.cancel()
            errand = running.result()

    async def _run_somehow(self, errand: Errand) -> Errand | None:
        try:
            return await self._run(errand)
        except Refusal as refusal:
            await self.store.write(errands.refused, errand, refusal)
        except DBAPIError:
            raise
        except Exception:  # Taking it again would fail again, for ever.
            log.exception("A step of the procedure %s failed", errand.run.procedure)
            await self.store.write(errands.refused, errand, Unreadable())
        return None

    async def _run(self, errand: Errand) -> Errand | None:
        run, action, asker = errand.run, errand.action, errand.asker
        payload = validate(action.params, {name: run.payload.get(name) for name in action.params})
        if errand.step.files(action):
            is_intake = errand.conversation.channel is Channel.INTAKE
            id = intake.request_id(asker, action, payload, run.step) if is_intake else None
            draft = await prepare(self._reader, action, payload, asker, id)
            await self.store.write(errands.file, self._catalog, errand, draft)
            return None
        if action.link:
            draft = await prepare(self._reader, action, payload, asker)
            return await self.store.write(errands.show_link, self._catalog, errand, draft)
        if action.browser:
            response = await self._page.run([run.id, run.step], action, payload, asker)
        else:
            response = await self._reader.result(action, payload, asker)
        return await self.store.write(errands.answered, self._catalog, errand, response)

"""Runs procedures: within the turn that starts one, and later as a worker, when a request has ended."""

import logging
from datetime import timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError

from visto.actions import Catalog, Reader, Refusal, prepare, validate
from visto.actions.refusals import Unreadable
from visto.agent.in_page import BrowserActions
from visto.agent.procedures import starting, status, steps
from visto.agent.procedures.starting import Opening
from visto.agent.procedures.steps import ActionStep
from visto.agent.turn import TurnContext
from visto.approvals import filing, intake
from visto.chat import trace
from visto.db import SignalKind, Store
from visto.db.leases import renewing
from visto.db.workers import Worker
from visto.protocol import Channel

log = logging.getLogger("visto")


class Procedures(Worker):
    poll = 0.5
    grace = timedelta(seconds=2)  # A step that is cut short has changed nothing, and is taken again.

    def __init__(self, store: Store, catalog: Catalog, reader: Reader) -> None:
        super().__init__(store)
        self._catalog, self._reader, self._browser = catalog, reader, BrowserActions(store, reader)
        self._plans = [
            filing.plan_of(id, name, procedure)
            for id, agent in catalog.config.agents.items()
            for name, procedure in agent.procedures.items()
        ]
        self.woken_by = (SignalKind.APPROVAL,) if self._plans else ()

    async def due(self) -> list[str]:
        return await self.store.read(status.due, self._plans)

    async def work(self, key: str) -> None:
        async with trace.recording(self.store):
            await self._drive(await self.store.write(steps.take, self._catalog, key))

    async def open(self, context: TurnContext, opening: Opening) -> str:
        """Start or continue a procedure, and take its steps until it waits or ends. Gives the run's id."""
        starting.check(context, context.agent.procedures[opening.name])
        run_id, action_step = await self.store.write(starting.open_run, self._catalog, context, opening)
        await self._drive(action_step)
        return run_id

    async def _drive(self, action_step: ActionStep | None) -> None:
        while action_step:
            async with renewing(steps.LEASE_SPAN, partial(self.store.write, steps.renew_lease, action_step)):
                action_step = await self._run_somehow(action_step)

    async def _run_somehow(self, action_step: ActionStep) -> ActionStep | None:
        try:
            return await self._run(action_step)
        except Refusal as refusal:
            await self.store.write(steps.refused, self._catalog, action_step, refusal)
        except DBAPIError:
            raise
        except Exception:  # A retry would fail in the same way, for ever.
            log.exception("A step of the procedure %s failed", action_step.run.procedure)
            await self.store.write(steps.refused, self._catalog, action_step, Unreadable())
        return None

    async def _run(self, action_step: ActionStep) -> ActionStep | None:
        run, action, asker = action_step.run, action_step.action, action_step.asker
        payload = validate(action.params, {name: run.payload.get(name) for name in action.params})
        if action_step.step.files(action):
            is_intake = action_step.conversation.channel is Channel.INTAKE
            id = intake.request_id(asker, action, payload, run.step) if is_intake else None
            draft = await prepare(self._reader, action, payload, asker, id)
            await self.store.write(steps.file_request, self._catalog, action_step, draft)
            return None
        if action.link:
            draft = await prepare(self._reader, action, payload, asker)
            return await self.store.write(steps.show_link, self._catalog, action_step, draft)
        if action.browser:
            response = await self._browser.run([run.id, run.step], action, payload, asker)
        else:
            response = await self._reader.result(action, payload, asker)
        return await self.store.write(steps.answered, self._catalog, action_step, response)

"""The only code that sends a write."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

from sqlalchemy.exc import DBAPIError

from visto import logs, metrics
from visto.actions import Catalog, Reader, Refusal, approvers, sensitive
from visto.actions.connections import Reply
from visto.actions.facts import Facts
from visto.actions.targets import Targets
from visto.approvals import Why, pauses
from visto.approvals.execution import claims, jobs, records, verification
from visto.approvals.execution.jobs import Job
from visto.approvals.transitions import LEASE
from visto.chat import trace
from visto.chat.trace import Move
from visto.db import SignalKind, Store, Tx, workers
from visto.db.engines import cause_of
from visto.db.workers import Worker
from visto.protocol import State

log = logging.getLogger("visto")

_PAUSES_BEFORE_RECORDING_AGAIN = (0.1, 0.5, 2, *[5] * 120)


class Executor(Worker):
    woken_by = (SignalKind.JOB,)
    claims_at_commit = SignalKind.JOB
    capacity = 500
    grace = timedelta(minutes=10)  # Calls have their own time limits, and cutting one short would pause it.

    def __init__(self, store: Store, catalog: Catalog, targets: Targets) -> None:
        super().__init__(store)
        self._catalog, self._targets, self._reader = catalog, targets, Reader(targets)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self.store.write(approvers.remember, self._catalog.config)
        await self.store.write(sensitive.remember_all, self._catalog)
        async with super().running():
            yield

    async def due(self) -> list[str]:
        return await self.store.read(LEASE.due)

    async def work(self, key: str) -> None:
        if job := await self.store.write(claims.take, self._catalog, key):
            await self._carry_on(job)

    def claim(self, tx: Tx, key: str) -> workers.Job | None:
        job = claims.take(tx, self._catalog, key)
        return partial(self._carry_on, job) if job else None

    async def _carry_on(self, job: Job) -> None:
        logs.about(approval=job.approval.id)
        # A paused request is asked after without end, which would fill the trace.
        traced = None if job.approval.state is State.PAUSED else job.conversation
        async with trace.recording(self.store, traced, job.approval.filed_for):
            await self._advance(job)

    async def _advance(self, job: Job) -> None:
        if job.approval.state is State.PAUSED:
            answers = await pauses.ask(self._reader, job.action, job.approval, job.version)
            await self.store.write(records.checked, job, answers)
            return
        # Also ask before a member's retry: the first call may have arrived since the last check.
        answers = pauses.Answers()
        if job.approval.state is not State.EXECUTING and job.approval.maybe_sent and job.action.verify:
            answers = await self._ask(job)
            if await self.store.write(verification.look, job, answers):
                return
        elif job.approval.state is not State.EXECUTING and await self._is_found(job):
            return
        if job.approval.state is State.APPROVED:
            trace.note(Move.CHECK, job.approval.action)
            facts = answers.facts or await self._facts(job)
            if not (begun := await self.store.write(claims.begin, self._catalog, job, facts)):
                return
            job = begun
        if job.approval.state is State.EXECUTING:
            await self._record(job, await self._send(job))
        else:
            await self._recover(job)

    async def _send(self, job: Job) -> Reply:
        assert job.approval.due_at
        if job.approval.is_rehearsal:
            raise RuntimeError(f"approval {job.approval.id} is a rehearsal, and must never be sent")
        if self.store.clock() + job.action.timeout > job.approval.due_at:
            # This process was frozen. Sent now, the call could arrive after a member has resolved the
            # request.
            return Reply(error=f"held up for over {jobs.GRACE.seconds} s before sending", left=False)
        # No retry here: the target may have paid before the line dropped.
        with metrics.CALLS.labels(job.approval.agent).time():
            return await self._targets.send(job.action, job.call, job.scope)

    async def _record(self, job: Job, reply: Reply) -> None:
        """Store the reply, retrying through a database outage, since only this process has it."""
        for pause in _PAUSES_BEFORE_RECORDING_AGAIN:
            try:
                await self.store.write(records.record, job, reply)
                return
            except DBAPIError as error:
                log.warning(
                    "The reply for approval %s is not stored yet: %s", job.approval.id, cause_of(error)
                )
                await asyncio.sleep(pause)

    async def _recover(self, job: Job) -> None:
        if not await self.store.write(records.resend, job):
            facts = await self._facts(job)
            await self.store.write(records.give_up, job, facts if isinstance(facts, Facts) else None)

    async def _ask(self, job: Job) -> pauses.Answers:
        if job.approval.why != Why.NOT_IN_RECORD:
            return await pauses.ask(self._reader, job.action, job.approval, job.version)
        facts = await self._facts(job)  # The target has confirmed it, so `reconcile` has nothing to add.
        return pauses.Answers(facts=facts if isinstance(facts, Facts) else None)

    async def _is_found(self, job: Job) -> bool:
        found = await self._reader.reconcile(job.action, job.call, job.scope) if job.asks_first else None
        if not (found and (found.evidence or found.is_pending)):
            return False
        await self.store.write(records.found, job, found)
        return True

    async def _facts(self, job: Job) -> Facts | Refusal:
        try:
            reader, action = self._reader.as_of(job.approval.created_at), job.labelled_action
            return await reader.facts(action, job.version.payload, job.scope.asker)
        except Refusal as refusal:
            return refusal

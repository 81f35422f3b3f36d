"""Work is claimed by the transaction that makes it due. That must never cost the transaction or the work."""

import asyncio
import threading
import time

from visto.db import SignalKind
from visto.db.tables import Setting
from visto.db.workers import Worker


class Claimer(Worker):
    claims_at_commit = SignalKind.JOB

    async def due(self):
        return []


def test_a_claim_that_fails_leaves_nothing_and_the_write_is_kept(store):
    class Failing(Claimer):
        def claim(self, tx, key):
            tx.insert(Setting, name="claimed", value="")
            raise RuntimeError("broken")

    def decide(tx):
        tx.insert(Setting, name="decided", value="")
        tx.make_due(SignalKind.JOB, "job")

    async def story():
        woken = asyncio.Event()
        with store.signals.listen(woken.set, SignalKind.JOB, "job"):
            async with Failing(store).running():
                await store.write(decide)
                await woken.wait()

    asyncio.run(story())

    assert store.read_now(lambda tx: [bool(tx.get(Setting, name)) for name in ("decided", "claimed")]) == [
        True,
        False,
    ]


def test_a_job_that_is_claimed_as_the_worker_stops_still_runs(store):
    done, is_claiming = [], threading.Event()

    class Slow(Claimer):
        def claim(self, tx, key):
            is_claiming.set()
            time.sleep(0.3)
            return lambda: asyncio.to_thread(done.append, key)

    async def story():
        async with Slow(store).running():
            writing = asyncio.create_task(store.write(lambda tx: tx.make_due(SignalKind.JOB, "job")))
            await asyncio.to_thread(is_claiming.wait)
            writing.cancel()

    asyncio.run(story())

    assert done == ["job"]

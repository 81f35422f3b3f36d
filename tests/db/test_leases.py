"""Work keeps its lease while it runs, and stops when it cannot."""

import asyncio
from datetime import timedelta

import pytest

from visto.db.leases import renewing

SPAN = timedelta(milliseconds=3)


def test_long_work_renews_until_it_ends():
    async def story():
        renewals = asyncio.Queue()
        async with renewing(SPAN, lambda: renewals.put(None)):
            for _ in range(3):
                await renewals.get()
        left = renewals.qsize()
        await asyncio.sleep(0.05)
        return renewals.qsize() - left

    assert asyncio.run(story()) == 0


def test_a_lost_lease_stops_the_work_with_its_error():
    async def lost():
        raise LookupError

    async def story():
        async with renewing(SPAN, lost):
            await asyncio.Event().wait()

    with pytest.raises(LookupError):
        asyncio.run(story())


def test_a_time_out_of_the_work_itself_is_not_swallowed():
    async def story():
        async with renewing(SPAN, lambda: asyncio.sleep(0)):
            raise TimeoutError

    with pytest.raises(TimeoutError):
        asyncio.run(story())

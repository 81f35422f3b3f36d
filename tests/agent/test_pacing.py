import asyncio
from concurrent.futures import ThreadPoolExecutor

from visto.agent.model.pacing import READS_PER_SECOND, Pace


def test_a_stream_rests_once_a_read_and_longer_among_others(monkeypatch):
    rests, sleep, pace = [], asyncio.sleep, Pace()

    async def rest(seconds):
        rests.append(round(seconds * READS_PER_SECOND))
        await sleep(0)

    async def two_reads():
        for read in "abc", "de":
            await sleep(0)
            for piece in read:
                yield piece

    async def text():
        return "".join([piece async for piece in pace.of(two_reads())])

    async def three_then_one():
        return [*await asyncio.gather(text(), text(), text()), await text()]

    monkeypatch.setattr("visto.agent.model.pacing.sleep", rest)
    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's loop.
        assert pool.submit(asyncio.run, three_then_one()).result() == ["abcde"] * 4
    assert rests == [2] * 6 + [0] * 2

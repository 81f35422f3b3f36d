"""What is measured."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from statistics import quantiles

import sqlalchemy as sa

from tools.bench.clients import Visitor, approve, crowd, leave, repeat
from tools.bench.servers import Server
from visto.db import Store

CONVERSATIONS = 100


async def rate(
    server: Server, step: Callable[[Visitor], Awaitable[None]], seconds: float, path: str = "/ws/support"
) -> float:
    visitors = await crowd(server, CONVERSATIONS, path)
    if path != "/echo":
        await visitors[0].turn()  # It waits for the encoder, whose loading would take a core.
    await repeat(visitors, step, 1)
    done, took = await repeat(visitors, step, seconds)
    await leave(visitors)
    return done / took


async def cycles(server: Server, token: str, seconds: float) -> float:
    async def cycle(visitor: Visitor) -> None:
        await approve(server, token, await visitor.request())
        await visitor.outcome()

    return await rate(server, cycle, seconds)


async def decisions(chat: Server, inbox: Server, token: str, count: int = 300) -> tuple[float, float]:
    """The 99th percentile in ms, from sending a decision to its answer, and to the outcome in the chat."""
    [visitor], answers, outcomes = await crowd(chat, 1), [], []
    for _ in range(count + 10):
        approval = await visitor.request()
        await asyncio.sleep(0.02)
        start = time.perf_counter()
        await approve(inbox, token, approval)
        answers.append(time.perf_counter() - start)
        await visitor.outcome()
        outcomes.append(time.perf_counter() - start)
    await leave([visitor])
    return _p99(answers[10:]), _p99(outcomes[10:])


async def while_streaming(server: Server, token: str) -> tuple[float, float]:
    """Sixty visitors keep the model busy. Gives a decision's p99, and the model's chunks shown a second."""

    async def keep_asking(visitor: Visitor) -> None:
        while not is_over:
            await visitor.turn()

    visitors, is_over = await crowd(server, 60, "/ws/helper"), False
    await visitors[0].turn()
    asking, start = asyncio.gather(*map(keep_asking, visitors)), time.perf_counter()
    answer, _ = await decisions(server, server, token, 200)
    shown = sum(visitor.words_shown for visitor in visitors) / (time.perf_counter() - start)
    is_over = True
    await asking
    await leave(visitors)
    return answer, shown


async def idle_sockets(server: Server, store: Store, size: int) -> tuple[float, float, float]:
    """KiB a socket, and PostgreSQL's transactions a second without the sockets and with them."""
    await rate(server, Visitor.heading, 1)
    without, before = await _transactions_a_second(store), server.kib
    visitors = await crowd(server, size)
    among = await _transactions_a_second(store)
    each = (server.kib - before) / size
    await leave(visitors)
    return each, without, among


async def cost_of_a_turn(
    server: Server, turn: Callable[[Visitor], Awaitable[object]], seconds: float, earlier_turns: int = 1
) -> float:
    """The server's CPU time in ms, in conversations that have had so many turns."""

    async def talk(visitor: Visitor, turns: int) -> None:
        for _ in range(turns):
            await turn(visitor)

    cpu, done, deadline = 0.0, 0, time.perf_counter() + seconds
    while not done or time.perf_counter() < deadline:
        visitors = await crowd(server, CONVERSATIONS)
        await asyncio.gather(*(talk(visitor, earlier_turns) for visitor in visitors))
        before = server.cpu
        await asyncio.gather(*(talk(visitor, 10) for visitor in visitors))
        cpu, done = cpu + server.cpu - before, done + 10 * CONVERSATIONS
        await leave(visitors)
    return cpu / done * 1000


async def _transactions_a_second(store: Store) -> float:
    query = sa.text(
        "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()"
    )
    counts = []
    for _ in range(2):
        await asyncio.sleep(12)  # An idle connection reports its counts after ten seconds.
        counts.append(await store.read(lambda tx: int(tx.execute(query).scalar_one())))
    return (counts[1] - counts[0]) / 12


def _p99(seconds: Sequence[float]) -> float:
    return quantiles(seconds, n=100, method="inclusive")[98] * 1000

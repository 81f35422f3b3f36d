"""One drill, from an empty database to its evidence."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

import httpx2

from tests.cast.mcp_shop import served
from tools.drill.checks import Chat, Evidence
from tools.drill.cluster import Cluster
from tools.drill.mcp_target import mcp_app
from tools.drill.nodes import CONFIG, Node
from tools.drill.shop import Shop
from tools.drill.team import Team
from tools.drill.visitors import REQUESTS_EACH, Visitor
from visto.config.loading import build, read
from visto.db import Store, Tx
from visto.team import auth_tokens, members

AT_ONCE = 24
REPORT_EVERY = 20
PATIENCE = 120
"""Seconds without a call or a kill, after which what is unfinished is left for the checks to name."""


def run(
    database: str,
    logs: Path,
    *,
    nodes: int,
    requests: int,
    kills: int,
    seed: int,
    crash_database: Callable[[], None] | None = None,
) -> Evidence:
    """`crash_database` kills the database, and returns once it has recovered."""
    with ExitStack() as running:
        shop = running.enter_context(closing(Shop(seed)))
        tools = running.enter_context(served(mcp_app(shop)))
        environment = {"DRILL_SHOP": shop.url, "DRILL_TOOLS": tools, "VISTO_DATABASE": database}
        tokens = _add_members(environment)
        started = [
            running.enter_context(closing(Node(environment, logs / f"node-{number}.log")))
            for number in range(nodes)
        ]
        moments = sorted(Random(seed).sample(range(1, requests), kills))
        cluster = Cluster(started, Random(seed), crash_database)
        visitors = [
            Visitor(cluster, f"v{first}", min(REQUESTS_EACH, requests - first), Random(f"{seed} {first}"))
            for first in range(0, requests, REQUESTS_EACH)
        ]
        return asyncio.run(_drill(cluster, shop, visitors, tokens, moments, seed))


def _add_members(environment: dict[str, str]) -> list[str]:
    config = build(read(CONFIG), CONFIG, environment)

    def add(tx: Tx, name: str) -> str:
        return auth_tokens.issue(
            tx, members.add(tx, config, f"{name}@example.com", "owner"), auth_tokens.TokenKind.TOKEN
        )

    with Store(config.database_url) as store:
        return [store.write_now(add, name) for name in ("maya", "omar", "ines", "theo")]


async def _drill(
    cluster: Cluster, shop: Shop, visitors: list[Visitor], tokens: list[str], moments: list[int], seed: int
) -> Evidence:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    async with httpx2.AsyncClient(timeout=PATIENCE, limits=limits, trust_env=False, verify=False) as http:
        team = Team(cluster, shop, tokens, http, seed)
        async with asyncio.TaskGroup() as tasks:
            deciding = [tasks.create_task(team.work(state)) for state in ("pending", "paused")]
            playing = tasks.create_task(_play(cluster, shop, team, visitors, moments))
            await _watch(playing, cluster, shop)
            for task in (*deciding, playing):
                task.cancel()
        await cluster.ready()
        return await _gather(cluster, shop, team, visitors)


async def _watch(playing: asyncio.Task[None], cluster: Cluster, shop: Shop) -> None:
    """Prints the progress, until the play ends or stands still."""
    began = moved_at = time.monotonic()
    last = ""
    while not (await asyncio.wait([playing], timeout=REPORT_EVERY))[0]:
        now = time.monotonic()
        progress = f"{cluster.requests} requests, {len(shop.arrivals)} calls, {cluster.kills} kills"
        print(f"  after {now - began:.0f} s: {progress}", flush=True)
        if progress != last:
            last, moved_at = progress, now
        elif now - moved_at >= PATIENCE:
            return


async def _play(
    cluster: Cluster, shop: Shop, team: Team, visitors: list[Visitor], moments: list[int]
) -> None:
    queue = iter(visitors)

    async def visit_in_turn() -> None:
        for visitor in queue:
            await visitor.visit()

    await asyncio.gather(cluster.kill_at(moments, shop.is_busy), *(visit_in_turn() for _ in range(AT_ONCE)))
    while not await team.is_done():  # noqa: ASYNC110
        await asyncio.sleep(0.5)


async def _gather(cluster: Cluster, shop: Shop, team: Team, visitors: list[Visitor]) -> Evidence:
    evidence = Evidence(cluster.kills, cluster.database_kills, [])
    stories, refs = evidence.stories, {}
    for approval in await team.read("approvals"):
        refs[approval["id"]] = approval["payload"]["ref"]
        stories[refs[approval["id"]]].approvals.append(approval)
    for entry in await team.read("audit"):
        if entry["approval"]:
            stories[refs[entry["approval"]]].audit.append(entry)
    for visitor in visitors:
        await visitor.read_transcript()
        sent = [frame["id"] for frame in (visitor.greeting, *visitor.forms)]
        evidence.chats.append(Chat(sent, visitor.seen, visitor.transcript))
        for form in visitor.forms:
            stories[form["id"]].form = form
        for message in visitor.transcript:
            if "approval" in message:
                stories[message["approval"]["payload"]["ref"]].told.append(message)
    for click in team.clicks:
        stories[click.page["payload"]["ref"]].clicks.append(click)
    for call in shop.arrivals:
        stories[call.ref].arrivals.append(call)
    for effect in shop.effects:
        stories[effect.ref].effects.append(effect)
    return evidence

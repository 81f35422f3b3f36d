"""The servers and their database: which of them is up, and when one is killed."""

import asyncio
import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

from tools.drill.nodes import Node

DATABASE_EVERY = 5
"""Of so many kills, one is PostgreSQL's."""

_AHEAD = 5
"""Requests that are let in while a kill is due."""


class Cluster:
    """Like a load balancer without sticky sessions. It also spreads the kills over the requests."""

    def __init__(self, nodes: list[Node], dice: Random, crash_database: Callable[[], None] | None) -> None:
        self.nodes, self.requests, self.kills, self.database_kills = nodes, 0, 0, 0
        self._dice, self._crash_database, self._next_kill = dice, crash_database, 0
        self._database_up_at = -math.inf

    async def url(self) -> str:
        await until(lambda: any(node.is_up for node in self.nodes))
        return self._dice.choice([node.url for node in self.nodes if node.is_up])

    def had_outage(self, since: float) -> bool:
        """Whether the database has been down at any time from then until now."""
        return self._database_up_at > since

    async def admit(self) -> None:
        """Requests wait for the next kill, or they would all be over while a server is still starting."""
        await until(lambda: self.requests < self._next_kill + _AHEAD)
        self.requests += 1

    async def kill_at(self, moments: list[int], is_calling: Callable[[], bool]) -> None:
        """A moment is a number of requests. The kill comes a little later, and half of them await a call."""
        for moment in moments:
            await self.ready()
            self._next_kill = moment
            await until(lambda: self.requests >= self._next_kill)
            await asyncio.sleep(self._dice.uniform(0, 0.2))
            with suppress(TimeoutError):
                await asyncio.wait_for(until(is_calling), self._dice.choice([0, 2]))
            await self._kill()
        self._next_kill = sys.maxsize
        await self.ready()

    async def ready(self) -> None:
        await asyncio.gather(*(node.ready() for node in self.nodes))

    async def _kill(self) -> None:
        if self._crash_database and self.kills % DATABASE_EVERY == 1:
            self._database_up_at = math.inf
            await asyncio.to_thread(self._crash_database)
            self._database_up_at = time.monotonic()
            self.database_kills += 1
            for node in self.nodes:
                node.check()
        else:
            self._dice.choice(self.nodes).crash()
        self.kills += 1


async def until(holds: Callable[[], bool]) -> None:
    while not holds():  # noqa: ASYNC110
        await asyncio.sleep(0.02)

"""Real `visto serve` processes, and the hand that kills them."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

from visto.testing.http import HOST, Port

CONFIG = Path(__file__).with_name("visto.toml")


class Node:
    def __init__(self, environment: dict[str, str], log: Path, config: Path = CONFIG) -> None:
        self._config = config
        self._environment, self._log, self._port = {**os.environ, **environment}, log, Port()
        self.url, self.is_up = self._port.url, False
        self._start()

    async def ready(self) -> None:
        while not self.is_up:
            if self._process.poll() is not None:
                raise RuntimeError(f"A server stopped by itself:\n{self._log.read_text()[-3000:]}")
            try:
                _, connection = await asyncio.open_connection(HOST, self._port.number)
            except OSError:
                await asyncio.sleep(0.05)
            else:
                connection.close()
                self.is_up = True

    def crash(self) -> None:
        self._kill()
        self._start()

    def close(self) -> None:
        self._kill()
        self._port.close()

    def _start(self) -> None:
        command = [
            sys.executable,
            "-m",
            "visto",
            "serve",
            "-c",
            str(self._config),
            "--port",
            str(self._port.number),
        ]
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)

    def _kill(self) -> None:
        self.is_up = False
        self._process.kill()
        self._process.wait()


class Cluster:
    """Like a load balancer without sticky sessions. It also spreads the kills over the requests."""

    def __init__(self, nodes: list[Node], dice: Random) -> None:
        self.nodes, self.kills = nodes, 0
        self._dice, self._admitted, self._next_kill = dice, 0, 0

    async def url(self) -> str:
        await until(lambda: any(node.is_up for node in self.nodes))
        return self._dice.choice([node.url for node in self.nodes if node.is_up])

    async def admit(self) -> None:
        """Requests wait for the next kill, or they would all be over while a server is still starting."""
        await until(lambda: self._admitted < self._next_kill + 5)
        self._admitted += 1

    async def kill_at(self, moments: list[int], is_calling: Callable[[], bool]) -> None:
        """A moment is a number of requests. The kill comes a little later, and half of them await a call."""
        for moment in moments:
            await self.ready()
            self._next_kill = moment
            await until(lambda: self._admitted >= self._next_kill)
            await asyncio.sleep(self._dice.random())
            with suppress(TimeoutError):
                await asyncio.wait_for(until(is_calling), self._dice.choice([0, 5]))
            self._dice.choice(self.nodes).crash()
            self.kills += 1
        self._next_kill = sys.maxsize
        await self.ready()

    async def ready(self) -> None:
        await asyncio.gather(*(node.ready() for node in self.nodes))


async def until(holds: Callable[[], bool]) -> None:
    while not holds():  # noqa: ASYNC110
        await asyncio.sleep(0.05)

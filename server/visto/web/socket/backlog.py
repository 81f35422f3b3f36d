"""Answers a socket's frames in order, while its reader goes on.

A form can wait long for the record that it is about. A client whose pings waited behind it would take the
line for dead, and send the form again before its error could arrive.
"""

import asyncio
from collections.abc import Awaitable, Callable

from visto.errors import Problem
from visto.protocol import Frame, Submit

MAX_FRAMES, MAX_CHARS = 20, 100_000


class Backlog:
    def __init__(
        self, tasks: asyncio.TaskGroup, answer: Callable[[Frame | Problem], Awaitable[None]]
    ) -> None:
        self._tasks, self._answer = tasks, answer
        self._waiting: list[tuple[Frame | Problem, int]] = []
        self._worker: asyncio.Task[None] | None = None

    async def add(self, frame: Frame | Problem, chars: int) -> None:
        """Returns when there is room for another."""
        if not (self._worker or isinstance(frame, Submit)):
            await self._answer(frame)
            return
        self._waiting.append((frame, chars))
        self._worker = self._worker or self._tasks.create_task(self._work())
        if len(self._waiting) > MAX_FRAMES or sum(size for _, size in self._waiting) > MAX_CHARS:
            await self.finish()

    async def finish(self) -> None:
        if self._worker:
            await self._worker

    async def _work(self) -> None:
        while self._waiting:
            await self._answer(self._waiting[0][0])
            del self._waiting[0]
        self._worker = None

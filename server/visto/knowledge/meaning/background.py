"""Gives indexes their vectors in the background, so that neither a start nor a change waits for them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import cache
from threading import Event

from threadpoolctl import ThreadpoolController

from visto.config import Config
from visto.knowledge.index import KnowledgeIndex, Subject
from visto.knowledge.meaning import loading, model_files
from visto.knowledge.meaning.encoder import Encoder
from visto.knowledge.meaning.index import MeaningIndex
from visto.knowledge.meaning.kept_vectors import KeptVectors, Stopped

log = logging.getLogger("visto")


class Encoding:
    """It outlasts a reload. Of the configuration it reads only `matching`, which `follow` renews."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._encoder: Encoder | None = None
        self._loaded_for: Config | None = None
        self._may_download = False
        self._downloading: asyncio.Task[None] | None = None
        self._latest: dict[str, KnowledgeIndex] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._loading, self._one_at_a_time, self._stop = asyncio.Lock(), asyncio.Lock(), Event()

    @asynccontextmanager
    async def running(self, *, download: bool = False) -> AsyncIterator["Encoding"]:
        self._may_download = download
        self._get_if_missing()
        try:
            yield self
        finally:
            self._stop.set()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def encoder(self) -> Encoder | None:
        return self._encoder

    def follow(self, config: Config) -> None:
        """For the indexes that are added from now on."""
        before, self._config = self._config, config
        is_same = config.server.matching == before.server.matching
        self._latest = {name: one for name, one in self._latest.items() if is_same and name in config.agents}
        if not is_same:
            self._get_if_missing()

    def _get_if_missing(self) -> None:
        if self._downloading:
            self._downloading.cancel()
        if self._may_download and loading.is_missing(self._config):
            self._downloading = self._start(self._download())
        else:
            loading.say_if_missing(self._config)

    def add_to(self, agent: str, index: KnowledgeIndex) -> None:
        """Until its own vectors are there, it has those of the agent's index before it."""
        index.meaning = self._latest[agent].meaning if agent in self._latest else None
        if index.spelling.rows:
            index.expect(self._start(self._load()), self._start(self._add_vectors(index)))
        self._latest[agent] = index

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def _load(self) -> None:
        async with self._loading:
            if self._loaded_for is not (config := self._config):
                self._encoder, self._loaded_for = await loading.load(config), config

    async def _add_vectors(self, index: KnowledgeIndex) -> None:
        if not index.spelling.rows:
            return
        await self._load()
        async with self._one_at_a_time:
            if encoder := self._encoder:
                kept = KeptVectors(encoder, model_files.cache_folder() / "vectors.sqlite", self._stop)
                with suppress(Stopped):
                    index.meaning = await asyncio.to_thread(_built, index, kept, encoder)

    async def _download(self) -> None:
        await loading.download()
        async with self._loading:
            self._loaded_for = None
        for index in [*self._latest.values()]:
            await self._add_vectors(index)
        if self._encoder:
            log.warning("The model is downloaded. Messages are now matched by meaning.")

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Knowledge could not be indexed", exc_info=error)


def _built(index: KnowledgeIndex, kept: KeptVectors, encoder: Encoder) -> MeaningIndex[Subject]:
    # On a busy machine, NumPy's threads wait for each other far longer than the work takes.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return MeaningIndex(index.spelling, kept.encode, encoder.encode)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

"""Keeps each agent's index current."""

import asyncio
from collections.abc import Mapping

from visto.actions import Catalog, NamedAction
from visto.actions.catalog import on_offer
from visto.db import SignalKind, Store, Tx
from visto.db.workers import Worker
from visto.i18n import Words
from visto.knowledge.answers import Answer, Files
from visto.knowledge.files import usable_sources
from visto.knowledge.index import KnowledgeIndex, main_topics
from visto.knowledge.meaning.background import Encoding
from visto.knowledge.meaning.encoder import Encoder
from visto.knowledge.site import stored
from visto.knowledge.teaching.merging import Taught, merged, taught


class KnowledgeIndexes(Worker):
    """An index is built again when the catalog gives new actions, as it does after any change to knowledge.

    A turn would do that itself. As a worker, it does so before a visitor has to wait for it.
    """

    woken_by = (SignalKind.ACTIONS, SignalKind.KNOWLEDGE)
    poll = 30

    def __init__(
        self, store: Store, catalog: Catalog, encoding: Encoding, files: Files | None = None
    ) -> None:
        """Without `files`, it reads them itself."""
        super().__init__(store)
        self._catalog, self._config, self._encoding = catalog, catalog.config, encoding
        self.files_read_at = store.clock()
        self.files = files or {
            name: usable_sources(self._config.folder, agent.knowledge)
            for name, agent in self._config.agents.items()
        }
        self._in_files = {
            name: [answer for source in sources for answer in source.answers]
            for name, sources in self.files.items()
        }
        self._built: dict[str, KnowledgeIndex] = {}
        self._building = {name: asyncio.Lock() for name in self._config.agents}

    async def due(self) -> list[str]:
        def outdated(tx: Tx) -> list[str]:
            return [
                one for one in self._building if not self._is_current(one, self._catalog.actions(tx, one))
            ]

        return await self.store.read(outdated)

    async def work(self, key: str) -> None:
        await self.current(key)

    async def current(self, agent: str) -> KnowledgeIndex:
        return await self.of(agent, await self.store.read(self._catalog.actions, agent))

    async def encoder(self, agent: str) -> Encoder | None:
        """None where messages are matched by spelling."""
        index = await self.current(agent)
        await index.wait_for_vectors()
        return self._encoding.encoder if index.meaning else None

    def main_topics(self, agent: str, actions: Mapping[str, NamedAction], words: Words) -> list[str]:
        answers = self._built[agent].answers if agent in self._built else self._in_files[agent]
        return main_topics(on_offer(self._config.agents[agent], actions), answers, words)

    async def of(self, agent: str, actions: Mapping[str, NamedAction]) -> KnowledgeIndex:
        if not self._is_current(agent, actions):
            async with self._building[agent]:
                if not self._is_current(agent, actions):
                    found = await self.store.read(self._stored, agent)
                    self._built[agent] = await asyncio.to_thread(self._build, agent, actions, *found)
                    self._encoding.add_to(agent, self._built[agent])
        return self._built[agent]

    def _is_current(self, agent: str, actions: Mapping[str, NamedAction]) -> bool:
        return agent in self._built and self._built[agent].actions is actions

    def _stored(self, tx: Tx, agent: str) -> tuple[Taught, list[Answer]]:
        return taught(tx, agent), stored.answers(tx, self._config.agents[agent])

    def _build(
        self, name: str, actions: Mapping[str, NamedAction], own: Taught, on_sites: list[Answer]
    ) -> KnowledgeIndex:
        agent = self._config.agents[name]
        return KnowledgeIndex(
            agent, actions, merged(own, [*self._in_files[name], *on_sites], agent.languages)
        )

"""Keeps the sites in the database fresh. A lease lets one node crawl each."""

import asyncio
import logging
from datetime import timedelta
from functools import partial
from importlib import import_module

import httpx2
from sqlmodel import col, select

from visto.config import Config
from visto.db import Store, Tx
from visto.db.leases import renewing
from visto.db.signals import SignalKind
from visto.db.tables import Site
from visto.db.workers import Worker
from visto.knowledge.site import stored
from visto.knowledge.site.stored import LEASE, Crawl, lease

KEPT_UNUSED = timedelta(days=30)
"""A site that visto.toml no longer names is kept this long, since another node's file may still name it."""

log = logging.getLogger("visto")


class Crawler(Worker):
    woken_by = (SignalKind.SITE,)
    poll = 2
    capacity = 2
    grace = timedelta(0)

    def __init__(self, store: Store, config: Config, http: httpx2.AsyncClient) -> None:
        super().__init__(store)
        self.config = config
        self._http = http
        self._is_prepared = False
        self._claimed: dict[str, Site] = {}

    async def due(self) -> list[str]:
        if not self._is_prepared:
            if await self.store.read(self._needs_preparing):
                await self.store.write(self._prepare)
            self._is_prepared = True
        return await self.store.read(self._due) if self._addresses() else []

    async def work(self, key: str) -> None:
        if not (site := await self.store.write(_claim, key)):
            return
        self._claimed[key] = site
        async with renewing(LEASE, lambda: self.store.write(_renew, site)):
            crawl = await self._crawl(site)
            rows = await asyncio.to_thread(stored.as_rows, crawl)
        await self.store.write(self._record, site, crawl, rows)
        del self._claimed[key]
        if not rows:
            log.warning("A site could not be read, and keeps its answers. %s", crawl.faults[0])

    async def close(self) -> None:
        for site in self._claimed.values():
            await self._surviving(partial(self.store.write, _release, site))

    async def _crawl(self, site: Site) -> Crawl:
        known = await self.store.read(stored.page_addresses, site.id)
        await asyncio.to_thread(import_module, "visto.knowledge.site.crawling")  # Its libraries take a while.
        from visto.knowledge.site.crawling import crawl

        try:
            return await crawl(self._http, site.id, known, site.repeats)
        except Exception as error:  # Otherwise the site would be crawled again at each end of the lease.
            log.exception("Crawling %s failed", site.id)
            return Crawl(faults=[f"{site.id}: crawling failed with {type(error).__name__}. See the log."])

    def _addresses(self) -> set[str]:
        return {url for agent in self.config.agents.values() for url in stored.addresses_of(agent)}

    def _due(self, tx: Tx) -> list[str]:
        return [url for url in self._addresses() if not (site := tx.get(Site, url)) or lease.is_due(tx, site)]

    def _needs_preparing(self, tx: Tx) -> bool:
        return tx.first(select(Site.id).limit(1)) is not None

    def _prepare(self, tx: Tx) -> None:
        """At the start, a site that has never been read is tried at once."""
        tx.delete(Site, col(Site.id).not_in(self._addresses()), col(Site.due_at) < tx.now - KEPT_UNUSED)
        for url in sorted(self._addresses()):
            if (site := tx.lock(Site, url)) and not (site.read_at or site.is_reading):
                tx.update(Site, url, due_at=tx.now)

    def _record(self, tx: Tx, claimed: Site, crawl: Crawl, rows: dict[str, str]) -> None:
        if site := _held(tx, claimed):
            agents = [name for name, agent in self.config.agents.items() if site.id in agent.knowledge]
            stored.record(tx, site, crawl, rows, agents)


class _TakenOver(Exception):
    """Another node has claimed the site."""


def _claim(tx: Tx, url: str) -> Site | None:
    if not lease.is_due(tx, site := stored.locked(tx, url)):
        return None
    lease.claim(tx, site, LEASE)
    return tx.update(Site, url, is_reading=True, is_wanted_again=False)


def _held(tx: Tx, claimed: Site) -> Site | None:
    site = tx.lock(Site, claimed.id)
    return site if site and site.is_reading and lease.is_current(claimed, site) else None


def _renew(tx: Tx, claimed: Site) -> None:
    if not (site := _held(tx, claimed)):
        raise _TakenOver
    lease.renew(tx, site, LEASE)


def _release(tx: Tx, claimed: Site) -> None:
    if _held(tx, claimed):
        tx.update(Site, claimed.id, due_at=tx.now, is_reading=False)

"""What `visto check` says about an agent's knowledge."""

import asyncio
from collections.abc import Iterator, Sequence

from visto.actions.connections import new_http_client
from visto.cli import options
from visto.clock import system_clock
from visto.config import Config
from visto.config.agents import is_site
from visto.config.values import Fault
from visto.db import Tx
from visto.db.tables import SavedAnswer, Site
from visto.knowledge.answers import Source
from visto.knowledge.files import read_sources
from visto.knowledge.site import stored
from visto.knowledge.site.stored import SiteSource
from visto.knowledge.teaching.merging import Taught, taught


def read_files(config: Config) -> tuple[dict[str, list[Source]], list[Fault]]:
    """By agent. A missing path is among the configuration's faults already."""
    files = {
        name: read_sources(
            config.folder,
            [one for one in agent.knowledge if not is_site(one) and (config.folder / one).exists()],
        )
        for name, agent in config.agents.items()
    }
    errors = ((name, source) for name, sources in files.items() for source in sources if source.is_error)
    return files, [Fault(f"agents.{name}.knowledge", source.faults[0]) for name, source in errors]


def stored_sites(config: Config) -> dict[str, list[SiteSource]]:
    def read(tx: Tx) -> dict[str, list[SiteSource]]:
        return {name: stored.sources(tx, agent) for name, agent in config.agents.items()}

    unread = {name: [*map(SiteSource, stored.addresses_of(agent))] for name, agent in config.agents.items()}
    found = options.read_database(config, Site, read, "What sites gave") if any(unread.values()) else None
    return found or unread


def saved(config: Config) -> dict[str, Taught]:
    def read(tx: Tx) -> dict[str, Taught]:
        return {name: taught(tx, name) for name in config.agents}

    found = options.read_database(config, SavedAnswer, read, "What the inbox taught")
    return found or {name: Taught([], []) for name in config.agents}


def crawled_sites(config: Config) -> tuple[dict[str, list[SiteSource]], list[Fault]]:
    """Crawls each site, and stores nothing."""
    addresses = {name: stored.addresses_of(agent) for name, agent in config.agents.items()}
    crawled = {url: asyncio.run(_crawl(url)) for url in {url for urls in addresses.values() for url in urls}}
    sites = {name: [crawled[url] for url in urls] for name, urls in addresses.items()}
    failed = ((name, site) for name in sites for site in sites[name] if not site.answers)
    return sites, [Fault(f"agents.{name}.knowledge", site.faults[0]) for name, site in failed]


async def _crawl(url: str) -> SiteSource:
    from visto.knowledge.site.crawling import crawl  # Its libraries are slow to import.

    async with new_http_client() as http:
        found = await crawl(http, url)
    count = sum(map(len, found.pages.values()))
    return SiteSource(url, count, len(found.pages), system_clock(), (*found.faults,), is_reading=False)


def count(files: Sequence[Source], sites: Sequence[SiteSource], own: Taught) -> int:
    return sum(len(file.answers) for file in files) + sum(site.answers for site in sites) + len(own.answers)


def report(files: Sequence[Source], sites: Sequence[SiteSource], own: Taught) -> Iterator[str]:
    if own.answers or own.wordings:
        yield f"saved in the inbox: answers {len(own.answers)}, wordings {len(own.wordings)}"
    for file in files:
        passages = sum(answer.is_passage for answer in file.answers)
        if file.answers:
            yield f"{file.name}: questions {len(file.answers) - passages}, passages {passages}"
        yield from (f"! {fault}" for fault in file.faults)
    for site in sites:
        if site.read_at:
            read = f"read {site.read_at:%Y-%m-%d %H:%M} UTC"
            yield f"{site.name}: pages {site.pages}, answers {site.answers}, {read}"
        else:
            yield f"{site.name}: not read yet. `visto serve` reads it, and `visto check --live` tries it."
        yield from (f"! {fault}" for fault in site.faults)

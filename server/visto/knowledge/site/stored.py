"""The sites in the database. Agents that name the same address share its row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256

from pydantic import TypeAdapter
from sqlmodel import col, select

from visto.actions.catalog import knowledge_changed
from visto.config import Agent
from visto.config.agents import is_site
from visto.db import Tx
from visto.db.leases import Lease
from visto.db.signals import SignalKind
from visto.db.tables import Site, SitePage
from visto.knowledge.answers import Answer

LEASE = timedelta(seconds=60)
REFRESH = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=1)
MOST_FAULTS = 100

lease = Lease(Site, number="claim", deadline="due_at")
_answers = TypeAdapter(list[Answer])


@dataclass
class Crawl:
    pages: dict[str, list[Answer]] = field(default_factory=dict)
    down: set[str] = field(default_factory=set)
    """Pages that could not be had, and so keep what they gave before."""
    repeats: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SiteSource:
    name: str
    """Its address, as visto.toml has it."""
    answers: int = 0
    pages: int = 0
    read_at: datetime | None = None
    """When it was last read with success."""
    faults: tuple[str, ...] = ()
    """Of the last try."""
    is_reading: bool = True
    """A crawl is under way, or due."""


def addresses_of(agent: Agent) -> list[str]:
    return [*dict.fromkeys(filter(is_site, agent.knowledge))]


def answers(tx: Tx, agent: Agent) -> list[Answer]:
    pages = (page for url in addresses_of(agent) for page in _pages(tx, url))
    return [*dict.fromkeys(answer for page in pages for answer in _answers.validate_json(page.answers))]


def sources(tx: Tx, agent: Agent) -> list[SiteSource]:
    found = {
        site.id: SiteSource(
            site.id,
            site.answers,
            site.pages,
            site.read_at,
            (*site.faults,),
            site.is_reading or lease.is_due(tx, site),
        )
        for site in _sites(tx, agent)
    }
    return [found.get(url) or SiteSource(url) for url in addresses_of(agent)]


def refresh(tx: Tx, agent: Agent) -> None:
    """Have the agent's sites read again now, or after the crawl that is under way."""
    for url in sorted(addresses_of(agent)):
        site = locked(tx, url)
        if site.is_reading:
            tx.update(Site, url, is_wanted_again=True)
        else:
            tx.update(Site, url, due_at=tx.now)
        tx.signal(SignalKind.SITE, url)


def locked(tx: Tx, url: str) -> Site:
    tx.insert_if_new(Site, id=url, due_at=tx.now, faults=[], repeats=[])
    return tx.lock(Site, url) or tx.one(Site, url)


def page_addresses(tx: Tx, url: str) -> list[str]:
    return tx.all(select(SitePage.url).where(SitePage.site_id == url))


def as_rows(crawl: Crawl) -> dict[str, str]:
    """For `record`. It takes time, so it is done outside the transaction."""
    return {
        url: _answers.dump_json(found, exclude_defaults=True).decode() for url, found in crawl.pages.items()
    }


def record(tx: Tx, site: Site, crawl: Crawl, rows: dict[str, str], agents: Iterable[str]) -> None:
    """For a locked site. `agents` are those that name it."""
    faults = crawl.faults[:MOST_FAULTS]
    if more := len(crawl.faults) - len(faults):
        faults.append(f"{site.id}: and {more:,} more.")
    version_before = site.version
    if rows:
        _replace_pages(tx, site.id, crawl, rows)
        site = _count(tx, site.id, crawl)
    failures = 0 if rows else site.failures + 1
    wait = min(REFRESH, FIRST_RETRY * 4 ** min(failures - 1, 10)) if failures else REFRESH
    due_at = tx.now if site.is_wanted_again else tx.now + wait
    tx.update(
        Site,
        site.id,
        faults=faults,
        failures=failures,
        due_at=due_at,
        is_reading=False,
        is_wanted_again=False,
    )
    tx.signal(SignalKind.SITE, site.id)
    for agent in sorted(agents) if site.version != version_before else ():
        knowledge_changed(tx, agent)


def _replace_pages(tx: Tx, id: str, crawl: Crawl, rows: dict[str, str]) -> None:
    old = dict(tx.execute(select(SitePage.url, SitePage.digest).where(SitePage.site_id == id)).all())
    new = {url: _digest(row) for url, row in rows.items()}
    outdated = [url for url in old if old[url] != new.get(url) and url not in crawl.down]
    tx.delete(SitePage, col(SitePage.site_id) == id, col(SitePage.url).in_(outdated))
    for url in (url for url in rows if old.get(url) != new[url]):
        tx.insert(
            SitePage,
            site_id=id,
            url=url,
            answers=rows[url],
            answer_count=len(crawl.pages[url]),
            digest=new[url],
        )


def _count(tx: Tx, id: str, crawl: Crawl) -> Site:
    pages = tx.execute(select(SitePage.digest, SitePage.answer_count).where(SitePage.site_id == id)).all()
    version = _digest("".join(sorted(digest for digest, _ in pages)))
    total = sum(count for _, count in pages)
    return tx.update(
        Site,
        id,
        version=version,
        answers=total,
        pages=len(pages),
        read_at=tx.now,
        repeats=sorted(crawl.repeats),
    )


def _sites(tx: Tx, agent: Agent) -> list[Site]:
    return [site for url in addresses_of(agent) if (site := tx.get(Site, url))]


def _pages(tx: Tx, url: str) -> list[SitePage]:
    return sorted(tx.all(select(SitePage).where(SitePage.site_id == url)), key=lambda page: page.url)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]

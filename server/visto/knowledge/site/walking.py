"""Visits each page of a site once."""

import asyncio
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable

from protego import Protego

from visto.knowledge.documents.blocks import Document, Unreadable
from visto.knowledge.site import reading, sitemaps
from visto.knowledge.site.fetching import AGENT, Down, Fetcher, Reply, TooLarge
from visto.knowledge.site.scope import Scope

MAX_PAGES = 2000
MAX_MEGABYTES = 20
"""Of text."""
AT_ONCE = 2
DOWN_IN_A_ROW = 20
"""After so many pages have failed, the site is left in peace."""

_NO_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|js|json|xml|zip|gz|mp[34]|woff2?)(?:\?|$)", re.I
)
NARROWER = "Give one or more addresses further down, such as that of one language"


class Refused(Exception):
    """Nothing of this crawl can be used."""


class Walk:
    def __init__(self, fetcher: Fetcher, scope: Scope, robots: Protego, faults: list[str]) -> None:
        self._fetcher, self._scope, self._robots, self._faults = fetcher, scope, robots, faults
        self.down: set[str] = set()
        self._seen: set[str] = set()
        self._queue: deque[str] = deque()
        self._queries: deque[str] = deque()
        """Addresses with a query come last, since sorting and filters can make them without end."""
        self._documents: dict[str, Document] = {}
        self._digests: Counter[str] = Counter()
        self._count = self._extra = self._size = self._down_in_a_row = self._forbidden = 0

    async def through(self, known: Collection[str]) -> dict[str, Document]:
        self._add([self._scope.start])
        async for url in sitemaps.listed(self._fetcher, self._scope, self._robots, self._faults):
            self._add([url])
        is_whole = not self._faults
        await self._drain()
        if not is_whole or self.down or 2 * len(self._documents) <= len(known):
            self._add(known)  # The links to them may be on what is down.
            await self._drain()
        if len(self._digests) == 1 and self._digests.total() >= len(known) > 1:
            raise Refused("all its pages have the same text, as they do during maintenance")
        if self._forbidden:
            self._faults.append(f"{self._scope.start}: pages that robots.txt forbids: {self._forbidden}.")
        return self._documents

    def _add(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url in self._seen:
                continue
            self._seen.add(url)
            if not self._scope.holds(url) or _NO_PAGE.search(url):
                continue
            if not self._robots.can_fetch(url, AGENT):
                self._forbidden += 1
            elif "?" not in url or url == self._scope.start:
                self._queue.append(url)
            elif len(self._queries) <= MAX_PAGES:
                self._queries.append(url)
            if self._count + len(self._queue) > MAX_PAGES:
                raise Refused(f"a site has at most {MAX_PAGES:,} pages. {NARROWER}")

    async def _drain(self) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while len(running) < AT_ONCE and (url := self._next()):
                    running.add(asyncio.create_task(self._visit(url)))
                if not running:
                    break
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    running.remove(task)
                    task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        if self._queries:
            self._queries.clear()
            self._note(self._scope.start, f"past {MAX_PAGES:,} pages, addresses with a query are left out")

    def _next(self) -> str | None:
        if self._queue:
            self._count += 1
            return self._queue.popleft()
        if self._queries and self._count + self._extra < MAX_PAGES:
            self._extra += 1
            return self._queries.popleft()
        return None

    async def _visit(self, url: str) -> None:
        try:
            reply = await self._fetcher.get(url, lambda type: reading.megabytes_for(url, type))
            if reply.location:
                self._redirect(reply, reply.location)
            elif reply.is_gone:
                self._note(url, f"it answered {reply.status}")
            elif reply.status != 200:
                raise Down(f"it answered {reply.status}")
            elif reading.megabytes_for(url, reply.type):
                self._keep(url, await asyncio.to_thread(reading.read, reply))
            else:
                self._note(url, f"it is no page or PDF, but {reply.type or 'of no stated type'}")
            self._down_in_a_row = 0
        except (Down, TooLarge, Unreadable) as error:
            self.down.add(url)
            self._note(url, str(error).rstrip("."))
            self._down_in_a_row += isinstance(error, Down)
            if self._down_in_a_row >= DOWN_IN_A_ROW:
                raise Refused(f"{DOWN_IN_A_ROW} pages in a row could not be had") from None

    def _redirect(self, reply: Reply, location: str) -> None:
        if reply.status not in (301, 308):  # It may lead to a sign-in or a maintenance page.
            self.down.add(reply.url)
        if self._scope.holds(location):
            self._add([location])
        else:
            self._note(reply.url, f'it redirects to {location}, which is outside the address in "knowledge"')

    def _keep(self, url: str, page: reading.Page) -> None:
        digest = page.digest
        self._digests[digest] += 1
        is_copy = self._digests[digest] > 1
        self._add(link for link in page.links if not (is_copy and "?" in url and "?" in link))
        if not is_copy:
            self._documents[url] = page.document
            self._size += sum(len(block.text) for block in page.document.blocks)
        if self._size > MAX_MEGABYTES * 1_000_000:
            raise Refused(f"a site holds at most {MAX_MEGABYTES} MB of text. {NARROWER}")

    def _note(self, url: str, fault: str) -> None:
        self._faults.append(f"{url}: {fault}.")

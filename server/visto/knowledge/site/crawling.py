"""One crawl of a site, from its address to its answers."""

import asyncio
from collections.abc import Collection

import httpx2

from visto.knowledge.documents.blocks import Document
from visto.knowledge.site import reading, sitemaps
from visto.knowledge.site.fetching import AGENT, Down, Fetcher
from visto.knowledge.site.scope import Scope
from visto.knowledge.site.stored import Crawl
from visto.knowledge.site.walking import NARROWER, Refused, Walk

MAX_ANSWERS = 20_000


async def crawl(
    http: httpx2.AsyncClient, address: str, known: Collection[str] = (), repeats: Collection[str] = ()
) -> Crawl:
    """`known` and `repeats` are from the last crawl. One that fails has no pages, and at least one fault."""
    fetcher, scope, result = Fetcher(http), Scope(address), Crawl()
    try:
        robots = await sitemaps.robots_of(fetcher, scope)
        fetcher.gap = max(fetcher.gap, robots.crawl_delay(AGENT) or 0)
        walk = Walk(fetcher, scope, robots, result.faults)
        documents, result.down = await walk.through(known), walk.down
        await asyncio.to_thread(_split, result, documents, repeats)
    except (Down, Refused) as error:
        return Crawl(faults=[f"{address}: {error}.", *result.faults])
    return result


def _split(result: Crawl, documents: dict[str, Document], repeats: Collection[str]) -> None:
    # Too few pages may have come to show what repeats.
    result.repeats = reading.repeated(documents.values()).union(repeats if result.down else ())
    found = reading.answers_of(dict(sorted(documents.items())), result.repeats, result.faults)
    result.pages = {url: answers for url, answers in found.items() if answers}
    if sum(map(len, found.values())) > MAX_ANSWERS:
        raise Refused(f"a site has at most {MAX_ANSWERS:,} answers. {NARROWER}")
    if not result.pages and (documents or not result.faults):
        raise Refused("its pages have no text to answer with. Text that only a script shows is not read")

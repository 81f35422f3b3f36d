"""What a site tells crawlers: its robots.txt and its sitemaps."""

import asyncio
import zlib
from collections.abc import AsyncIterator

from lxml import etree
from protego import Protego

from visto.knowledge.site.fetching import AGENT, Down, Fetcher, TooLarge
from visto.knowledge.site.scope import Scope, resolved

MAX_SITEMAPS = 50
MAX_MEGABYTES = 50


async def robots_of(fetcher: Fetcher, scope: Scope) -> Protego:
    """As RFC 9309 has it, a missing file allows everything, and one that cannot be had allows nothing."""
    try:
        reply = await fetcher.follow(resolved("/robots.txt", scope.start) or "", 1, scope.is_same_origin)
    except (Down, TooLarge) as error:
        raise Down(f"robots.txt is needed first, and {error}") from None
    if reply.location:
        raise Down(f"robots.txt redirects to {reply.location}. If the site has moved, give its new address")
    if reply.status >= 500:
        raise Down(f"robots.txt is needed first, and it answered {reply.status}")
    return await asyncio.to_thread(Protego.parse, reply.content.decode("utf-8-sig", "replace"))


async def listed(fetcher: Fetcher, scope: Scope, robots: Protego, faults: list[str]) -> AsyncIterator[str]:
    """The pages of the site that its sitemaps list."""
    named = [url for link in robots.sitemaps if (url := resolved(link, scope.start))]
    folder = scope.start.partition("?")[0].rstrip("/")
    usual = [resolved("/sitemap.xml", scope.start) or "", f"{folder}/sitemap.xml"]
    sitemaps = [*dict.fromkeys(filter(scope.is_same_origin, [*named, *usual]))]
    for count, url in enumerate(sitemaps):
        if count == MAX_SITEMAPS:
            faults.append(f"{scope.start}: only the first {MAX_SITEMAPS} sitemaps are read.")
            return
        if url not in named and not robots.can_fetch(url, AGENT):
            continue
        try:
            reply = await fetcher.follow(url, MAX_MEGABYTES, scope.is_same_origin)
            if reply.status >= 500:
                raise Down(f"it answered {reply.status}")
            pages, more = await asyncio.to_thread(_addresses, reply.content, scope)
        except (Down, TooLarge, etree.XMLSyntaxError, zlib.error) as error:
            if url in named or url not in usual or isinstance(error, Down):
                faults.append(f"{url}: this sitemap cannot be read: {error}.")
            continue
        sitemaps += [one for one in dict.fromkeys(more[:MAX_SITEMAPS]) if one not in sitemaps]
        for page in pages:
            yield page


def _addresses(content: bytes, scope: Scope) -> tuple[list[str], list[str]]:
    """The site's pages, and further sitemaps."""
    if content.startswith(b"\x1f\x8b"):
        unpacker = zlib.decompressobj(wbits=31)
        content = unpacker.decompress(content, MAX_MEGABYTES * 1_000_000)
        if unpacker.unconsumed_tail:
            raise TooLarge(f"it is larger than {MAX_MEGABYTES} MB")
    if not (content := content.strip()):
        return [], []
    if content.startswith(b"http"):
        links, is_index = content.decode(errors="replace").split(), False
    else:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        links = [place.text or "" for place in root.iterfind("*/{*}loc")]
        is_index = etree.QName(root).localname == "sitemapindex"
    urls = [url for link in links if (url := resolved(link, scope.start))]
    return ([], [*filter(scope.is_same_origin, urls)]) if is_index else ([*filter(scope.holds, urls)], [])

"""Requests to a site: spaced out, bounded in size and time, and never redirected without a check."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import httpx2

from visto.knowledge.site.scope import resolved

AGENT = "Visto"
"""Its name in robots.txt."""
GAP = 0.05
"""Seconds between the starts of two requests, unless robots.txt asks for more."""
RETRY_GAP = 1.0
MOST_SECONDS = 30
MOST_REDIRECTS = 5
LONGEST_WAIT = 60

_HEADERS = {"User-Agent": AGENT, "Accept": "text/html, application/pdf, */*;q=0.5"}
_BUSY = (429, 502, 503, 504)


class Down(Exception):
    """There is no telling what the address holds now."""


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    type: str
    charset: str | None
    content: bytes
    location: str | None

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)


class Fetcher:
    def __init__(self, http: httpx2.AsyncClient) -> None:
        self._http = http
        self.gap = GAP
        self._turn = asyncio.Lock()
        self._next_at = 0.0

    async def get(self, url: str, megabytes: Callable[[str], int]) -> Reply:
        """`megabytes` is the limit for a media type. If it is 0, the content is not fetched."""
        try:
            return await self._get(url, megabytes)
        except Down:
            self._hold_off(RETRY_GAP)
            return await self._get(url, megabytes)

    async def follow(self, url: str, megabytes: int, may_follow: Callable[[str], bool]) -> Reply:
        """The reply has a `location` if a redirect was not followed."""
        for _ in range(MOST_REDIRECTS):
            reply = await self.get(url, lambda _: megabytes)
            if not (reply.location and may_follow(reply.location)):
                return reply
            url = reply.location
        raise Down("it redirects too often")

    async def _get(self, url: str, megabytes: Callable[[str], int]) -> Reply:
        await self._wait()
        try:
            async with (
                asyncio.timeout(MOST_SECONDS),
                self._http.stream("GET", url, headers=_HEADERS, timeout=None) as response,
            ):
                return await self._read(url, response, megabytes)
        except TimeoutError:
            raise Down(f"it did not answer within {MOST_SECONDS} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Down(f"it cannot be reached ({str(error) or type(error).__name__})") from None

    async def _read(self, url: str, response: httpx2.Response, megabytes: Callable[[str], int]) -> Reply:
        status, headers = response.status_code, response.headers
        if status in _BUSY:
            wait = headers.get("Retry-After", "")
            self._hold_off(min(int(wait), LONGEST_WAIT) if wait.isdecimal() and len(wait) < 9 else 0)
            raise Down(f"it answered {status}")
        type = headers.get("Content-Type", "").partition(";")[0].strip().lower()
        content = bytearray()
        if response.is_success and (limit := megabytes(type) * 1_000_000):
            too_large = TooLarge(f"it is larger than {megabytes(type)} MB")
            if (length := headers.get("Content-Length", "")).isdecimal() and int(length) > limit:
                raise too_large
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > limit:
                    raise too_large
        location = resolved(headers["Location"], url) if response.has_redirect_location else None
        return Reply(url, status, type, response.charset_encoding, bytes(content), location)

    async def _wait(self) -> None:
        async with self._turn:
            while (left := self._next_at - asyncio.get_running_loop().time()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(left)
            self._hold_off(self.gap)

    def _hold_off(self, seconds: float) -> None:
        self._next_at = max(self._next_at, asyncio.get_running_loop().time() + seconds)

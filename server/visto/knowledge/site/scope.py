"""Which addresses belong to a site."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin

import httpx2

_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|replytocom|_pos|_sid|_ss)=")
_ESCAPES_ITS_FOLDER = re.compile(r"\\|(?:^|/)\.\.(?:[/;]|$)|%2e%2e|%2f", re.I)
_LONGEST = 2000


def resolved(link: str, base: str) -> str | None:
    """One spelling for each address, without its fragment."""
    try:
        return _spelled(urljoin(base, link.strip().partition("#")[0]))
    except ValueError:
        return None


@lru_cache(4096)  # Each page has the same menu.
def _spelled(address: str) -> str | None:
    try:
        url = httpx2.URL(address)
        query = "&".join(part for part in url.query.decode().split("&") if not _TRACKING.match(part))
        path = url.raw_path.partition(b"?")[0]
        url = url.copy_with(raw_path=path + b"?" + query.encode() if query else path)
    except (httpx2.InvalidURL, ValueError):
        return None
    return str(url) if url.scheme in ("http", "https") and len(str(url)) <= _LONGEST else None


class Scope:
    def __init__(self, address: str) -> None:
        self.start = resolved(address, address) or address
        self._url = httpx2.URL(self.start)
        self._path = self._url.path.rstrip("/")

    def is_same_origin(self, address: str) -> bool:
        url, own = httpx2.URL(address), self._url
        return (url.scheme, url.host, url.port, url.userinfo) == (own.scheme, own.host, own.port, b"")

    def holds(self, address: str) -> bool:
        """At or below its path: "/help" holds "/help/returns", and not "/helpers"."""
        url = httpx2.URL(address)
        path = unquote(url.raw_path.partition(b"?")[0].decode())
        is_below = f"{path}/".startswith(f"{self._path}/") and not _ESCAPES_ITS_FOLDER.search(path)
        return self.is_same_origin(address) and is_below

"""Points the script tag of a user's own site at the test server.

Only the script is intercepted. The chat then talks to the test server directly, since Playwright passes on
intercepted traffic only while the test is inside one of its calls.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import httpx2
from playwright.sync_api import BrowserContext, Error, Page, Route

# The loader takes the server's address from its own tag.
_MOVE = """Object.defineProperty(
  document.currentScript ?? document.querySelector("script[data-agent][src*='widget.js']"),
  "src", { value: %s, configurable: true });
"""


def reroute(where: Page | BrowserContext, production: str, server: str, allow: Callable[[str], None]) -> None:
    script = production.removesuffix("/widget.js").rstrip("/") + "/widget.js"
    source = f"{server}/widget.js"

    def answer(route: Route) -> None:
        if (site := route.request.frame.url).startswith(("http://", "https://")):
            allow(site)
        try:
            loader = httpx2.get(source, trust_env=False, verify=False).text
        except httpx2.TransportError:  # The test has stopped the server.
            route.abort("connectionrefused")
            return
        body = _MOVE % json.dumps(source) + loader
        headers = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}
        route.fulfill(body=body, content_type="text/javascript; charset=utf-8", headers=headers)

    context = where.context if isinstance(where, Page) else where
    if context.browser and context.browser.browser_type.name == "chromium":
        with suppress(Error):  # Newer ones ask before a site on the internet may reach this machine.
            context.grant_permissions(["local-network-access"])
    where.route(lambda url: _parts(url) == _parts(script), answer)


def _parts(url: str) -> tuple[str | None, int | None, str]:
    parts = urlsplit(url)
    return parts.hostname, None if parts.port in (80, 443) else parts.port, parts.path

"""A blank site on another origin, for tests that have no site of their own."""

from html import escape
from urllib.parse import urlencode

from visto.testing.api import Api
from visto.testing.http import Call, Response

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>A site</title>
<body>
<main><h1>A site</h1></main>
<script src="{visto}/widget.js" {attributes} async></script>
"""


class HostSite(Api):
    def __init__(self, visto: str) -> None:
        super().__init__()
        self._visto = visto
        self.on("GET /", self._blank)

    def page(self, agent: str, **attributes: str) -> str:
        """The address of a page whose script tag has these `data-` attributes."""
        return f"{self.url}/?{urlencode({'agent': agent, **attributes})}"

    def _blank(self, call: Call) -> Response:
        named = {name: value for name, value in call.query.items() if name.isalpha()}
        attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in named.items())
        page = _PAGE.format(visto=self._visto, attributes=attributes)
        return Response(200, page.encode(), {"Content-Type": "text/html"})

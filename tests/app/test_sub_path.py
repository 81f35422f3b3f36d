"""A proxy may strip the path of `public_url`, or pass it on."""

import re
from contextlib import ExitStack, closing

import httpx2
import pytest

from tests.app.conftest import Endpoint
from visto.app import App
from visto.testing.http import Port
from visto.testing.serving import Serving


@pytest.mark.parametrize("prefix", ["/help/chat", "/api", "/inbox", "/widget"])
@pytest.mark.parametrize("is_passed_on", [True, False])
def test_every_part_answers(visto, maya, prefix, is_passed_on):
    visto.stop()
    server = visto.config.server.model_copy(update={"public_url": f"https://example.com{prefix}"})
    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        opened.callback(Serving(App(visto.config.model_copy(update={"server": server})), port.number).stop)
        door = Endpoint(port.url + (prefix if is_passed_on else ""), opened)

        assert door.visitor().say("Hello").messages
        assert door.member(maya.token).get("/approvals").status_code == 200
        for path in ("/healthz", "/widget.js", "/widget/agents/support", "/inbox/sign-in"):
            page = httpx2.get(door.url + path)
            assert page.status_code == 200, path
        links = re.findall(r'(?:href|src|action)="(/[^"]*)', page.text)
        assert links and all(link.startswith(f"{prefix}/inbox/") for link in links)
        assert (
            httpx2.get(f"{door.url}/inbox/approvals")
            .headers["location"]
            .startswith(f"{prefix}/inbox/sign-in")
        )

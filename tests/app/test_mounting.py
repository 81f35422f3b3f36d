import re
from contextlib import ExitStack, closing
from urllib.parse import urljoin

import httpx2
import pytest
from fastapi import FastAPI
from starlette.applications import Starlette

import visto as package
from tests.app.conftest import CONFIG, Endpoint
from visto.testing.http import Port
from visto.testing.serving import Serving


@pytest.mark.parametrize("framework", [Starlette, FastAPI])
def test_a_mounted_app_works_with_its_workers(framework, installation, command, monkeypatch):
    for name in ("VISTO_DATABASE", "SHOP_URL"):
        monkeypatch.setenv(name, installation.environment[name])
    chat = package.create_app(str(CONFIG))
    host = framework(lifespan=chat.lifespan)
    host.mount("/chat", chat)

    with ExitStack() as opened:
        port = opened.enter_context(closing(Port()))
        opened.callback(Serving(host, port.number).stop)
        door = Endpoint(f"{port.url}/chat", opened)
        visitor = door.visitor()
        refund = visitor.submit("refund", order_id="48213", amount="12.50").approval
        door.member(installation.token(command)).approve(refund)

        assert visitor.outcome(refund)["approval"]["state"] == "succeeded"
        page = httpx2.get(f"{door.url}/inbox/approvals", follow_redirects=True)
        assert page.url.path == "/chat/inbox/sign-in"
        links = re.findall(r'(?:href|src)="([^"#]+)"', page.text)
        assert {httpx2.get(urljoin(door.url, link)).status_code for link in [*links, "/chat/widget.js"]} == {
            200
        }

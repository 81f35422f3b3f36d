import re
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from e2e.widget.site import ask_for_refund
from tests.cast.machine import missing
from visto.testing import wait_until

NGINX = Path("/usr/sbin/nginx")
DOCS = Path(__file__).parents[2] / "docs" / "widget.md"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def nginx(visto, tmp_path):
    """It serves Visto under /chat, with the block in docs/widget.md."""
    if not NGINX.exists():
        missing("nginx")
    location = re.search(r"```nginx\n(.+?)```", DOCS.read_text(), re.DOTALL)[1]
    with (
        socket.socket() as held
    ):  # Bound but not listening: nginx can share the port, and no other test gets it.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        folders = "".join(
            f"{name}_temp_path .;" for name in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        )
        server = f"listen 127.0.0.1:{port}; {location.replace('http://127.0.0.1:8000', visto.url)}"
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} "
            f"http {{ access_log off; {folders} server {{ {server} }} }}"
        )
        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
            try:
                wait_until(lambda: listens(port), "nginx to start")
                yield f"http://127.0.0.1:{port}/chat"
            finally:
                process.terminate()


def test_it_works_behind_nginx_under_a_path(site, nginx, maya, page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda opened: urls.append(opened.url.replace("ws:", "http:")))
    site.source = nginx
    chat = site.visit()
    ask_for_refund(chat)
    maya.approve(maya.pending())
    expect(chat.outcome).to_have_attribute("data-state", "succeeded")
    assert f"{nginx}/ws/support" in urls
    assert [url for url in urls if not url.startswith((nginx, site.url.removesuffix("shop")))] == []

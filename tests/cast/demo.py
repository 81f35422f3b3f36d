"""The sample shop as a site of its own, and its visto.toml served by the kit, whose clock can move."""

import socket
from contextlib import contextmanager
from threading import Thread

import httpx2
import uvicorn
from starlette.applications import Starlette

from visto.demo.site import shop_routes
from visto.testing import Response

ENVIRONMENT = {
    "SHOP_TOKEN": "the-shop's-token",
    "IDENTITY_SECRET": "a secret that the shop shares with Visto",
}


@contextmanager
def sample_shop(visto):
    """Yields its address. The stand-in passes calls on, and so shows a repeat that the shop absorbs."""
    routes = shop_routes(
        token=ENVIRONMENT["SHOP_TOKEN"], identity_secret=ENVIRONMENT["IDENTITY_SECRET"], visto_url=visto.url
    )
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_config=None, ws="none"))
    listening = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listening.getsockname()[1]}"
    (thread := Thread(target=server.run, args=[[listening]])).start()

    def pass_on(call):
        answer = client.request(
            call.method, call.path, params=call.query, headers=call.headers.items(), content=call.content
        )
        return Response(answer.status_code, answer.json())

    try:
        with httpx2.Client(base_url=f"{url}/shop/api", trust_env=False, verify=False, timeout=30) as client:
            visto.api("shop").on("*", pass_on)
            yield url
    finally:
        server.should_exit = True
        thread.join()

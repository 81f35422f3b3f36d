import asyncio
import re

import httpx2
from starlette.applications import Starlette
from starlette.routing import Mount

from visto.app import App


def test_every_address_honours_the_mount_prefix(visto, maya, refund):
    visto.stop()
    server = visto.config.server.model_copy(update={"public_url": None})
    app = App(visto.config.model_copy(update={"server": server}))
    transport = httpx2.ASGITransport(Starlette(routes=[Mount("/chat", app)]))

    async def visit():
        async with (
            app.lifespan(),
            httpx2.AsyncClient(
                transport=transport, base_url="https://host.test", follow_redirects=True
            ) as http,
        ):
            door = await http.get("/chat/inbox")
            form = {"email": maya.email, "password": maya.password}
            form["csrf"] = re.search(r'name="csrf" value="([^"]+)', door.text)[1]
            home = await http.post(door.url, data=form)
            assert home.url.path == "/chat/inbox/approvals"
            assert "Secure" in home.history[0].headers["set-cookie"]
            others = [await http.get(link) for link in set(re.findall(r'<a [^>]*href="(/[^"]+)', home.text))]
            for page in door, home, *others:
                assert page.status_code == 200, page.url
                addresses = re.findall(r' (?:href|src|action|data-socket|data-source)="(/[^"]*)', page.text)
                assert [address for address in addresses if not address.startswith("/chat/")] == [], page.url

            http.headers["Authorization"] = f"Bearer {maya.token}"
            invited = await http.post("/chat/api/members", json={"email": "a@example.com", "role": "viewer"})
            assert invited.json()["link"].startswith("https://host.test/chat/inbox/link/")
            assert (await http.get("/chat/api/openapi.json")).json()["servers"] == [{"url": "/chat"}]

    asyncio.run(visit())

"""The sample shop and Visto, served together."""

import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from visto.app import App
from visto.config.loading import build, read
from visto.db import Store, Tx
from visto.demo import CONFIG
from visto.demo.shop import help
from visto.demo.shop.api import Api
from visto.demo.shop.mailbox import Mail, Mailbox
from visto.demo.shop.pages import Pages
from visto.demo.shop.records import Records
from visto.team import auth_tokens, members

OWNER, COLLEAGUE = "maya@example.com", "omar@example.com"


def shop_routes(
    *, token: str, identity_secret: str, visto_url: str = "", mails: Sequence[Mail] = ()
) -> list[BaseRoute]:
    """A new shop, with orders of its own."""
    records = Records()
    return [
        *Pages(records, identity_secret, visto_url, mails).routes(),
        *help.ROUTES,
        Mount("/shop/api", routes=Api(records, token).routes()),
        Mount("/shop/static", StaticFiles(directory=Path(__file__).parent / "shop" / "static")),
    ]


class Demo:
    def __init__(self, url: str, folder: Path, model: Mapping[str, str] | None) -> None:
        """`model` becomes the agent's `model` table."""
        token, identity_secret = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        settings = read(CONFIG)
        settings["server"] = {"public_url": url, "database": f"sqlite:///{folder}/visto.db"}
        settings["agents"]["support"]["model"] = model
        self._mailbox = Mailbox()
        environment = {"SHOP_URL": url, "SHOP_TOKEN": token, "IDENTITY_SECRET": identity_secret}
        self._config = build(settings, CONFIG, environment | {"MAIL_URL": self._mailbox.url})
        self._visto = App(self._config, download=True)
        shop = shop_routes(token=token, identity_secret=identity_secret, mails=self._mailbox.newest_first)
        self.app = Starlette(routes=[*shop, Mount("", self._visto)], lifespan=self._lifespan)

    @asynccontextmanager
    async def _lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        async with self._mailbox.serving(), self._visto.lifespan():
            yield

    def invite(self, email: str, role: str) -> str:
        """Add a member, and return their one-time sign-in link."""

        def invite(tx: Tx) -> str:
            member = members.add(tx, self._config, email, role)
            return auth_tokens.issue(tx, member, auth_tokens.TokenKind.SIGN_IN_LINK)

        with Store(self._config.database_url) as store:
            return auth_tokens.link_to(self._config.public_url, store.write_now(invite))

"""The sample shop and Visto, served together."""

import secrets
from collections.abc import Mapping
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
from visto.demo.shop.pages import Pages
from visto.demo.shop.records import Records
from visto.team import auth_tokens, members

OWNER = "maya@example.com"


def shop_routes(*, token: str, identity_secret: str, visto_url: str = "") -> list[BaseRoute]:
    """A new shop, with orders of its own."""
    records = Records()
    return [
        *Pages(records, identity_secret, visto_url).routes(),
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
        environment = {"SHOP_URL": url, "SHOP_TOKEN": token, "IDENTITY_SECRET": identity_secret}
        self._config = build(settings, CONFIG, environment)
        visto = App(self._config, download=True)
        shop = shop_routes(token=token, identity_secret=identity_secret)
        self.app = Starlette(routes=[*shop, Mount("", visto)], lifespan=visto.lifespan)

    def invite_owner(self) -> str:
        """Add an owner, and return their one-time sign-in link."""

        def invite(tx: Tx) -> str:
            owner = members.add(tx, self._config, OWNER, "owner")
            return auth_tokens.issue(tx, owner, auth_tokens.TokenKind.SIGN_IN_LINK)

        with Store(self._config.database_url) as store:
            return auth_tokens.link_to(self._config.public_url, store.write_now(invite))

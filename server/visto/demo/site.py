"""The shop with Visto mounted behind it, so that one process and one port serve both."""

import secrets
from collections.abc import Mapping
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount

from visto.app import App
from visto.config.loading import build, read
from visto.demo import CONFIG
from visto.demo.shop.routes import shop_routes
from visto.store import Store, Tx
from visto.team import members, passes

OWNER = "maya@example.com"


class Demo:
    def __init__(self, url: str, folder: Path, model: Mapping[str, str] | None) -> None:
        """`model` is the agent's table of that name."""
        token, identity_secret = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        settings = read(CONFIG)
        settings["server"] = {"public_url": url, "database": f"sqlite:///{folder}/visto.db"}
        settings["agents"]["support"]["model"] = model
        environment = {"SHOP_URL": url, "SHOP_TOKEN": token, "IDENTITY_SECRET": identity_secret}
        self._config = build(settings, CONFIG, environment)
        visto = App(self._config)
        shop = shop_routes(token=token, identity_secret=identity_secret)
        self.app = Starlette(routes=[*shop, Mount("", visto)], lifespan=visto.lifespan)

    def invite_owner(self) -> str:
        """Returns their one-time sign-in link."""

        def invite(tx: Tx) -> str:
            owner = members.add(tx, self._config, OWNER, "owner")
            return passes.issue(tx, owner, passes.PassKind.SIGN_IN_LINK)

        with Store(self._config.database_url) as store:
            return passes.link_to(self._config.public_url, store.write_now(invite))

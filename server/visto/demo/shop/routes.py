"""All that the shop serves."""

from pathlib import Path

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from visto.demo.shop.api import Api
from visto.demo.shop.pages import Pages
from visto.demo.shop.records import Records


def shop_routes(*, token: str, identity_secret: str, visto_url: str = "") -> list[BaseRoute]:
    """A new shop, with orders of its own."""
    records = Records()
    return [
        *Pages(records, identity_secret, visto_url).routes(),
        Mount("/shop/api", routes=Api(records, token).routes()),
        Mount("/shop/static", StaticFiles(directory=Path(__file__).parent / "static")),
    ]

"""The shop's pages, in five languages."""

import time
import tomllib
from collections.abc import Sequence
from pathlib import Path

import jwt
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from visto import i18n
from visto.demo.shop.mailbox import Mail
from visto.demo.shop.records import PRICES, Records

LANGUAGES = {"en": "English", "es": "Español", "de": "Deutsch", "fr": "Français", "it": "Italiano"}

TEXTS: dict[str, dict[str, str]] = {
    language: tomllib.loads((Path(__file__).parent / "texts" / f"{language}.toml").read_text("utf-8"))
    for language in LANGUAGES
}

_IDENTITY_SECONDS = 7 * 86400
_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, undefined=StrictUndefined
)


class Pages:
    def __init__(self, records: Records, identity_secret: str, visto_url: str, mails: Sequence[Mail]) -> None:
        self._customer, self._orders = records.customer, records.orders_of(records.customer.email)
        self._identity_secret, self._visto_url = identity_secret, visto_url
        self._mails = mails

    def routes(self) -> list[Route]:
        return [
            Route("/", self._home),
            Route("/orders", self._account),
            Route("/orders/{id}", self._order),
            Route("/mail", self._mail),
            Route("/session", self._session, methods=["POST"]),
        ]

    async def _home(self, request: Request) -> Response:
        return self._page(request, "home.html")

    async def _account(self, request: Request) -> Response:
        if _is_guest(request):
            return RedirectResponse("/")
        return self._page(request, "account.html", orders=self._orders.values())

    async def _order(self, request: Request) -> Response:
        if _is_guest(request):
            return RedirectResponse("/")
        if order := self._orders.get(request.path_params["id"]):
            return self._page(request, "order.html", order=order)
        return self._page(request, "missing.html", status=404)

    async def _mail(self, request: Request) -> Response:
        return self._page(request, "mail.html", mails=self._mails)

    async def _session(self, request: Request) -> Response:
        """Signs the sample customer in or out. She needs no password."""
        response = RedirectResponse("/", 303)
        response.set_cookie("shop_guest", "no" if "sign_in" in request.query_params else "yes", httponly=True)
        return response

    def _page(self, request: Request, template: str, *, status: int = 200, **values: object) -> Response:
        chosen = [request.query_params.get("language", ""), request.cookies.get("shop_language", "")]
        language = i18n.negotiate([*chosen, *request.headers.get("Accept-Language", "").split(",")], [*TEXTS])
        words = i18n.words(language)
        page = _templates.get_template(template).render(
            language=language,
            languages=LANGUAGES,
            t=TEXTS[language],
            money=words.money,
            day=words.date,
            prices=PRICES,
            customer=self._customer,
            identity=None if _is_guest(request) else self._identity(),
            visto=self._visto_url,
            **values,
        )
        response = HTMLResponse(page, status, {"Cache-Control": "no-store"})
        if chosen[0]:
            response.set_cookie("shop_language", language, httponly=True)
        return response

    def _identity(self) -> str:
        """How a site vouches for its signed-in visitor."""
        customer, expiry = self._customer, int(time.time()) + _IDENTITY_SECONDS
        claims = {"sub": customer.id, "email": customer.email, "name": customer.name, "exp": expiry}
        return jwt.encode(claims, self._identity_secret, "HS256")


def _is_guest(request: Request) -> bool:
    return request.cookies.get("shop_guest") == "yes"

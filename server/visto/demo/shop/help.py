"""The shop's help pages, which its agent reads as a site."""

import tomllib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from visto.demo.shop.pages import LANGUAGES

_FOLDER = Path(__file__).parent / "help_pages"
_TEXTS = {code: tomllib.loads((_FOLDER / f"{code}.toml").read_text("utf-8")) for code in LANGUAGES}
_templates = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)


async def _page(request: Request) -> Response:
    language, name = request.path_params.get("language", "en"), request.path_params.get("name")
    if language not in _TEXTS or (name and name not in _TEXTS[language]["articles"]):
        raise HTTPException(404)
    page = _templates.get_template("page.html")
    return HTMLResponse(page.render(language=language, languages=LANGUAGES, t=_TEXTS[language], name=name))


ROUTES = [Route(path, _page) for path in ("/help/", "/help/{language}/", "/help/{language}/{name}")]

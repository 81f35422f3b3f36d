"""Renders templates, and serves the scripts, styles and pictures that they link to."""

from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from babel.dates import format_timedelta
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from visto import i18n
from visto.clock import timestamp
from visto.i18n.catalogs import translations

FOLDER = Path(__file__).parent

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@dataclass
class _Page:
    visit: Any
    now: datetime
    repeated: dict[object, Markup] = field(default_factory=dict)
    """Sentences and markup that many rows of a list share."""


_page: ContextVar[_Page] = ContextVar("page")


async def serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        return PlainTextResponse("The inbox has no such file.", 404)
    is_current = request.path_params["version"] == version()
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-cache",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(_files()[name], 200, headers, _TYPES[Path(name).suffix])


@cache
def version() -> str:
    return sha256(b"".join(_files().values())).hexdigest()[:12]


@cache
def _files() -> dict[str, bytes]:
    shared_first = sorted(FOLDER.rglob("*.css"), key=lambda path: (path.parent.name != "styles", path))
    others = sorted([*FOLDER.rglob("*.js"), *FOLDER.rglob("*.svg")])
    files = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in others}
    return files | {"inbox.css": b"\n".join(path.read_bytes() for path in shared_first)}


def render(template: str, visit: object, now: datetime, context: Mapping[str, object]) -> str:
    token = _page.set(_Page(visit, now))
    try:
        return _environment().get_template(template).render(context)
    finally:
        _page.reset(token)


def _current(find: Callable[[], object]) -> object:
    """Stands for what `find` gives during each render. Imported macros see globals, but no context."""

    class Current:
        def __getattribute__(self, name: str) -> object:
            return getattr(find(), name)

    return Current()


def _once(macro: Callable[..., Markup], *arguments: Hashable) -> Markup:
    """Calls a macro only once in a page for the same arguments."""
    repeated, key = _page.get().repeated, (macro, arguments)
    if key not in repeated:
        repeated[key] = macro(*arguments)
    return repeated[key]


def _attributes(given: Mapping[str, object]) -> Markup:
    """data_id=… is data-id, and testid is data-testid. True gives only the name; None and False nothing."""
    written = ""
    for name, value in given.items():
        if value is not None and value is not False:
            written += " data-testid" if name == "testid" else f" {escape(name.replace('_', '-'))}"
            written += "" if value is True else f'="{escape(value)}"'
    return Markup(written)


@cache
def languages() -> list[str]:
    return sorted(i18n.languages(), key=lambda language: (language != "en", language))


def _gettext(sentence: str, /, **values: object) -> Markup:
    """The sentence and its values are escaped apart, so a value may be markup that a macro made."""
    page = _page.get()
    if (translated := page.repeated.get(sentence)) is None:
        translated = page.repeated[sentence] = escape(page.visit.words.gettext(sentence))
    return translated.format(**values) if values else translated


def _ngettext(one: str, many: str, count: int, /, **values: object) -> Markup:
    words = _page.get().visit.words
    return escape(translations(words.language).ngettext(one, many, count)).format(
        count=words.number(count), **values
    )


def _relative(at: datetime) -> str:
    """Such as "5 minutes ago" or "in 3 hours". Babel has these whole, since German declines them."""
    words, span = _page.get().visit.words, at - _page.get().now
    if abs(span) < timedelta(minutes=1):
        return str(
            words.gettext("in less than a minute") if span > timedelta() else words.gettext("just now")
        )
    return format_timedelta(span, "minute", threshold=1.5, add_direction=True, locale=words.locale)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["timestamp"] = timestamp
    environment.globals |= {
        "_": _gettext,
        "ngettext": _ngettext,
        "now": lambda: _page.get().now,
        "once": _once,
        "attributes": _attributes,
        "relative": _relative,
        "visit": _current(lambda: _page.get().visit),
        "words": _current(lambda: _page.get().visit.words),
        "url": lambda *path, **query: _page.get().visit.url(*path, **query),
        "static": lambda name: _page.get().visit.url(f"/static/{version()}/{name}"),
        "languages": {
            code: (i18n.words(code).locale.display_name or code).capitalize() for code in languages()
        },
        "ui": _current(cache(lambda: environment.get_template("layout/ui.html").module)),
    }
    return environment

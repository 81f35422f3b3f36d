"""Serves the widget to any site: its loader, its chat, and what a visitor may know of an agent."""

import gzip
import json
from functools import cache, cached_property, lru_cache
from hashlib import sha256

from sqlalchemy.exc import DBAPIError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from visto import i18n
from visto.config import Config
from visto.config.agents import origin_of
from visto.web import widget_files
from visto.web.services import services_of

_PUBLIC = {
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "X-Content-Type-Options": "nosniff",
}
_BRIEFLY = "public, max-age=300"
_FOR_EVER = "public, max-age=31536000, immutable"
_IF_UNCHANGED = "no-cache"


class _File:
    def __init__(self, text: str, media_type: str) -> None:
        self.body, self.media_type = text.encode(), media_type
        self.digest = sha256(self.body).hexdigest()[:16]

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.body, mtime=0)

    def answer(self, request: Request, cache_control: str) -> Response:
        tag = f'"{self.digest}"'
        headers = _PUBLIC | {"Cache-Control": cache_control, "ETag": f"W/{tag}", "Vary": "Accept-Encoding"}
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.compressed, 200, headers | {"Content-Encoding": "gzip"}, self.media_type)
        return Response(self.body, 200, headers, self.media_type)


def widget_routes(config: Config) -> list[BaseRoute]:
    """The widget builds every address from its own script's, so no prefix or proxy needs to be known here."""
    loader = _File(widget_files.loader(), "text/javascript")
    files = {
        "chat.js": _File(widget_files.script(), "text/javascript"),
        "parts.js": _File(widget_files.parts(), "text/javascript"),
        "chat.css": _File(widget_files.styles(), "text/css"),
        "guests/prove.js": _File(widget_files.guests(), "text/javascript"),
    }
    version = sha256("".join(file.digest for file in files.values()).encode()).hexdigest()[:12]

    @lru_cache(1024)
    def settings(agent_id: str, language: str, listed: bool, topics: tuple[str, ...] | None) -> _File:
        # Until the chat is opened, a page gets only the launcher's sentences.
        sentences = [
            text
            for text in i18n.sentences("widget")
            if topics is not None or f't("{text}"'.encode() in loader.body
        ]
        sentences += (
            i18n.sentences("widget-guests") if topics is not None and config.agents[agent_id].guests else ()
        )
        given = _settings(config, agent_id, language, sentences) | {"listed": listed, "version": version}
        given |= {"topics": topics} if topics else {}
        return _File(json.dumps(given, ensure_ascii=False, separators=(",", ":")), "application/json")

    @cache
    def files_script() -> _File:
        sentences = {
            language: {text: i18n.words(language).gettext(text) for text in i18n.sentences("widget-files")}
            for language in sorted({one for agent in config.agents.values() for one in agent.languages})
        }
        return _File(widget_files.files_script(sentences), "text/javascript")

    async def serve_files_script(request: Request) -> Response:
        return files_script().answer(request, _IF_UNCHANGED)

    async def serve_loader(request: Request) -> Response:
        return loader.answer(request, _BRIEFLY)

    async def serve_file(request: Request) -> Response:
        if not (file := files.get(request.path_params["name"])):
            return _missing("The widget has no such file.")
        # A page that was open during an upgrade asks for the old version. It gets the new one, not to keep.
        return file.answer(request, _FOR_EVER if request.path_params["version"] == version else _IF_UNCHANGED)

    async def serve_settings(request: Request) -> Response:
        agent_id = request.path_params["agent"]
        if not ((agent := config.agents.get(agent_id)) and agent.chat):
            return _missing("No agent of that name has a chat. Check the script's data-agent.")
        language = i18n.negotiate(request.query_params.get("languages", "").split(",")[:50], agent.languages)
        listed = request.headers.get("origin") in (None, origin_of(config.public_url), *agent.origins)
        topics = None if "launcher" in request.query_params else await _topics(request, agent_id, language)
        response = settings(agent_id, language, listed, topics).answer(request, _IF_UNCHANGED)
        response.headers.add_vary_header("Origin")
        return response

    return [
        Route("/widget.js", serve_loader),
        Route("/widget/agents/{agent}", serve_settings),
        Route("/widget/{version}/files/index.js", serve_files_script),
        Route("/widget/{version}/{name:path}", serve_file),
    ]


async def _topics(request: Request, agent_id: str, language: str) -> tuple[str, ...]:
    services = services_of(request)
    try:
        actions = await services.store.read(services.catalog.actions, agent_id)
    except DBAPIError:  # The chat must open all the same, and say that it cannot save a message.
        return ()
    return tuple(services.indexes.main_topics(agent_id, actions, i18n.words(language)))


def _settings(config: Config, agent_id: str, language: str, sentences: list[str]) -> dict[str, object]:
    agent, words = config.agents[agent_id], i18n.words(language)
    translated = {sentence: words.gettext(sentence) for sentence in sentences}
    return {
        "name": words.pick(agent.name),
        "greeting": agent.greeting and words.pick(agent.greeting),
        "ai": agent.model is not None,
        "language": language,
        "languages": agent.languages,
        "direction": words.locale.text_direction,
        "message_chars": config.limits.message_chars,
        "sentences": {english: text for english, text in translated.items() if text != english},
    }


def _missing(cause: str) -> Response:
    return PlainTextResponse(cause, 404, _PUBLIC)

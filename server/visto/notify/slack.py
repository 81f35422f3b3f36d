"""Slack's blocks, and its incoming webhook. Only Visto's own link is mrkdwn; all else is plain text."""

import html
import re

import httpx2
from pydantic import SecretStr
from pydantic_core import to_json

from visto.config import Config
from visto.db import Tx
from visto.db.tables import Delivery
from visto.db.tables.deliveries import About, Cause, Route
from visto.notify import queue
from visto.notify.notification import Link, Notification
from visto.notify.queue import Undelivered
from visto.protocol import Json

HEADER_CHARS = 150
FIELD_CHARS = 2000
SHORT_CHARS = 400
FIELDS_PER_SECTION = 10
SECTION_CHARS = 3000

_FINAL = (400, 403, 404, 410)


def enqueue(tx: Tx, config: Config, about: About, columns: queue.Details) -> None:
    if url := url_of(config, columns["agent"]):
        queue.add(tx, Route.SLACK, queue.lane_of(url), queue.host_of(url), about, **columns)


async def send(
    http: httpx2.AsyncClient, config: Config, delivery: Delivery, notification: Notification
) -> None:
    if not (url := url_of(config, delivery.agent)):
        raise Undelivered(Cause.UNCONFIGURED, is_final=True)
    await queue.post(http, url, to_json(message(notification)), {}, _FINAL)


def message(notification: Notification) -> dict[str, Json]:
    assert notification.link
    blocks = [
        header(notification.heading),
        section("\n".join([*notification.lines, *notification.warnings])),
        *fields([f"{label}\n{value}" for label, value in notification.data], SHORT_CHARS),
        context([notification.pair(*row) for row in notification.context]),
        link(notification.link),
    ]
    return envelope(notification.heading, blocks)


def url_of(config: Config, name: str) -> SecretStr | None:
    return config.agents[name].notify.slack if name in config.agents else None


def envelope(heading: str, blocks: list[Json]) -> dict[str, Json]:
    """Slack reads `heading` as mrkdwn, so none of a visitor's words may be in it."""
    text = _escaped(heading, HEADER_CHARS)
    return {"text": text, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def header(text: str) -> Json:
    return {"type": "header", "text": plain(text, HEADER_CHARS)}


def section(text: str) -> Json:
    return {"type": "section", "text": plain(text, SECTION_CHARS)}


def fields(texts: list[str], limit: int = FIELD_CHARS) -> list[Json]:
    each, starts = [plain(text, limit) for text in texts], range(0, len(texts), FIELDS_PER_SECTION)
    return [{"type": "section", "fields": each[start : start + FIELDS_PER_SECTION]} for start in starts]


def context(texts: list[str]) -> Json:
    return {"type": "context", "elements": [plain(text, SHORT_CHARS) for text in texts]}


def link(target: Link) -> Json:
    label, url = (html.escape(part, quote=False) for part in target)
    return {"type": "section", "text": {"type": "mrkdwn", "text": f"*<{url}|{label}>*", "verbatim": True}}


def plain(text: str, limit: int) -> dict[str, Json]:
    return {"type": "plain_text", "text": _escaped(text, limit), "emoji": False}


def _escaped(text: str, limit: int) -> str:
    """The limit counts the escapes, and a cut never falls inside one."""
    text = html.escape(text, quote=False)
    return text if len(text) <= limit else re.sub(r"&\w*$", "", text[: limit - 1]) + "…"

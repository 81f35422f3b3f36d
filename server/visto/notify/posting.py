"""One POST to Slack or to a webhook."""

import asyncio
import re
from collections.abc import Container
from datetime import timedelta

import httpx2
from pydantic import SecretStr

from visto.connections.client import retry_after
from visto.notify.queue import Undelivered
from visto.store.ids import digest
from visto.store.tables.deliveries import Cause

TIMEOUT = 15
LONGEST_PAUSE = 3600


def host_of(url: SecretStr) -> str:
    """The part of a secret address that may be shown."""
    return httpx2.URL(url.get_secret_value()).netloc.decode()


def lane_of(url: SecretStr) -> str:
    return digest(url.get_secret_value())[:32]


async def post(
    http: httpx2.AsyncClient, url: SecretStr, body: bytes, headers: dict[str, str], final: Container[int]
) -> None:
    """`final` holds the statuses after which another try is pointless."""
    headers = {"Content-Type": "application/json", **headers}
    try:
        async with (
            asyncio.timeout(TIMEOUT),
            http.stream(
                "POST", url.get_secret_value(), content=body, headers=headers, timeout=None
            ) as answer,
        ):
            if not answer.is_success:
                status = answer.status_code
                detail = f"HTTP {status} {await _error_word(answer)}".strip()
                raise Undelivered(Cause.REFUSED, detail, status in final, _pause(answer))
    except TimeoutError:
        raise Undelivered(Cause.TIMED_OUT) from None
    except httpx2.HTTPError as error:
        raise Undelivered(Cause.UNREACHABLE, type(error).__name__) from None


async def _error_word(answer: httpx2.Response) -> str:
    """Slack names its reason, such as `no_service`. Any other body may repeat what was sent."""
    async for chunk in answer.aiter_raw():
        return chunk.decode() if re.fullmatch(rb"[a-z_]{1,50}", chunk) else ""
    return ""


def _pause(answer: httpx2.Response) -> timedelta:
    return timedelta(seconds=min(retry_after(answer.headers) or 0, LONGEST_PAUSE))

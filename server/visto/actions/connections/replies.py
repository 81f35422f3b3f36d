"""Reads an HTTP reply, within a limit."""

from datetime import UTC
from email.utils import parsedate_to_datetime

import httpx2
import webencodings
from pydantic_core import from_json, to_json

from visto.actions.connections.calls import Reply
from visto.protocol import Json, storable

MAX_REPLY_BYTES = 1_000_000
NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.InvalidURL)


async def read_reply(response: httpx2.Response) -> Reply:
    content = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                return Reply(response.status_code, error=f"the reply exceeds {MAX_REPLY_BYTES:,} bytes")
    finally:
        await response.aclose()
    body = parse_body(content, response.charset_encoding)
    return Reply(response.status_code, body, retry_after=retry_after(response.headers))


def retry_after(headers: httpx2.Headers) -> float | None:
    """In seconds. A date is measured against the reply's own, since the two clocks may differ."""
    if (asked := headers.get("Retry-After", "")).isdecimal():
        return float(asked)
    try:
        until, now = map(parsedate_to_datetime, (asked, headers.get("Date", "")))
        return max(0, (until.replace(tzinfo=UTC) - now.replace(tzinfo=UTC)).total_seconds())
    except (ValueError, OverflowError):
        return None


def parse_body(content: bytes | bytearray, charset: str | None = None) -> Json:
    # As browsers read it: a byte order mark wins, and an unknown charset counts as none.
    text, _ = webencodings.decode(bytes(content), webencodings.lookup(charset or "") or webencodings.UTF8)
    try:
        return from_json(to_json(from_json(text), inf_nan_mode="null"))  # 1e999 cannot be stored as JSON.
    except ValueError:
        return storable(text) or None

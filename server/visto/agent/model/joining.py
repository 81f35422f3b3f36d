"""Joins a stream's pieces of text while many replies are being written.

The model's library takes about 0.4 ms for each event, so fifty streams would leave nothing for decisions.
Only an event that is plainly text and nothing else is touched.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from time import monotonic

import httpx2
from pydantic_core import from_json, to_json

from visto.protocol import Json

EVENTS_PER_SECOND = 300
"""Of all streams together."""

_ONE_EVENT = re.compile(rb"((?:event: [\w.]+\n)?data: )(\{[^\n]*\})\n\n")


class Joiner:
    """A response hook for an HTTP client."""

    def __init__(self) -> None:
        self._open: set[_Joined] = set()

    async def __call__(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Joined(response.stream, self._open)


@dataclass
class _Text:
    head: bytes
    event: dict[str, Json]
    delta: dict[str, str]
    """The part of the event that holds the text, under `key`."""
    key: str

    @property
    def place(self) -> list[Json]:
        return [self.event.get(key) for key in ("index", "output_index", "content_index")]

    def __bytes__(self) -> bytes:
        return self.head + to_json(self.event) + b"\n\n"


class _Joined(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, among: set["_Joined"]) -> None:
        self._stream, self._among = stream, among
        among.add(self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        held, due, is_between_events = None, 0.0, True
        async for chunk in self._stream:
            text = _text_in(chunk) if is_between_events and len(self._among) > 1 else None
            is_between_events = chunk.endswith(b"\n\n")
            if held and text and held.place == text.place:
                held.delta[held.key] += text.delta[text.key]
            else:
                if held:
                    yield bytes(held)
                if not (held := text):
                    yield chunk
            if held and monotonic() >= due:
                yield bytes(held)
                held, due = None, monotonic() + len(self._among) / EVENTS_PER_SECOND
        if held:
            yield bytes(held)

    async def aclose(self) -> None:
        self._among.discard(self)
        await self._stream.aclose()


def _text_in(chunk: bytes) -> _Text | None:
    if not (found := _ONE_EVENT.fullmatch(chunk)):
        return None
    try:
        event = from_json(found[2])
    except ValueError:
        return None
    match event:
        case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": str()} as delta}:
            return _Text(found[1], event, delta, "text")
        case {"type": "response.output_text.delta", "delta": str()}:
            return _Text(found[1], event, event, "delta")
        case {"choices": [{"delta": {"content": str(), **more} as delta, **choice}]}:
            is_plain = not (any(more.values()) or choice.get("finish_reason") or event.get("error"))
            return _Text(found[1], event, delta, "content") if is_plain else None
    return None

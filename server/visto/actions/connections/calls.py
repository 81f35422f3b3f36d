"""A rendered call, and what came back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal
from urllib.parse import quote, urlencode

from pydantic import BaseModel, ConfigDict, Field

from visto.masking import HIDDEN
from visto.protocol import Json


class Call(BaseModel):
    """The stored form of a call: all that is sent, except the connection's address and credentials."""

    model_config = ConfigDict(frozen=True)

    connection: str | None = None
    method: str | None = None
    path: str | None = None
    query: dict[str, Json] = {}
    headers: dict[str, str] = {}
    body: Json = None
    encoding: Literal["json", "form"] = "json"
    handler: str | None = None
    manual: bool = False
    tool: str | None = Field(None, exclude_if=lambda tool: tool is None)
    """An MCP tool, whose arguments are the `body`. Left out of other calls, which are compared as stored."""

    @property
    def summary(self) -> str:
        return self.handler or (f"tools/call {self.tool}" if self.tool else f"{self.method} {self.target}")

    @property
    def target(self) -> str:
        """The path with its query."""
        query = urlencode([*_flatten(self.query, number_items=False)], quote_via=quote)
        path = self.path or ""
        return f"{path}{'&' if '?' in path else '?'}{query}" if query else path

    @property
    def content(self) -> bytes | None:
        if self.body is None:
            return None
        if self.encoding == "form":
            return urlencode([*_flatten(self.body, number_items=True)]).encode()
        return json.dumps(self.body, ensure_ascii=False, separators=(",", ":")).encode()

    @property
    def content_type(self) -> str:
        return "application/x-www-form-urlencoded" if self.encoding == "form" else "application/json"


class Failure(StrEnum):
    """How the call of an MCP tool went wrong, which its status does not show."""

    OF_TOOL = "the tool reported an error"
    NO_RESULT = "the server gave no result"


@dataclass(frozen=True)
class Reply:
    status: int | None = None
    """None if no whole answer came."""
    body: Json = None
    error: str | None = None
    """What went wrong, in words that hold no data and no credentials."""
    left: bool = True
    """False only if the call provably never reached the target."""
    retry_after: float | None = None
    is_masked: bool = False
    """The target echoed a credential, which reads "Hidden" in `body`."""
    failure: Failure | None = None

    def masks(self, value: Json) -> bool:
        """Whether a value taken from `body` may differ from what the target said, and so must not be sent."""
        return self.is_masked and HIDDEN in as_text(value)


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _flatten(value: Json, name: str = "", *, number_items: bool) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten(item, f"{name}[{key}]" if name else key, number_items=number_items)
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _flatten(
                item, f"{name}[{number}]" if number_items else name, number_items=number_items
            )
    elif value is not None:
        yield name, as_text(value)

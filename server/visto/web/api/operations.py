"""An operation is declared once. Its route and its part of the OpenAPI document both come from that."""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from visto.db import Page, Paging, Store
from visto.team import Access, Permission
from visto.web.services import Services

T = TypeVar("T")
Handler = Callable[..., Awaitable[Any]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Caller:
    access: Access
    services: Services
    base_url: str

    @property
    def store(self) -> Store:
        return self.services.store


class Input(BaseModel):
    """A query or a body. A misspelt filter that was ignored would widen a list, so it is refused."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


class Paged(Input):
    limit: int = Field(50, ge=1, le=200)
    cursor: str | None = Field(None, max_length=1000, description="The `next` of the page before.")

    @property
    def paging(self) -> Paging:
        return Paging(self.limit, self.cursor)


class Listing(BaseModel, Generic[T]):
    items: list[T]
    next: str | None

    @classmethod
    def of(cls, page: Page[T]) -> Self:
        return cls(items=page.items, next=page.next)


@dataclass(frozen=True)
class Made(Generic[T]):
    """Answers 201, or 200 if the same thing was there already."""

    value: T
    is_new: bool


@dataclass(frozen=True)
class Operation:
    """The handler takes a `Caller`, then by name its path's parameters, `query` and `body`."""

    method: str
    path: str
    permission: Permission | None
    """None admits every member."""
    handler: Handler
    status: int = 200
    conflicts: tuple[str, ...] = ()
    """The codes of its 409 answers."""
    media_type: str = "application/json"
    is_public: bool = False
    """It needs no token, and its handler takes the request alone."""

    @property
    def path_params(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def query(self) -> type[Input] | None:
        return self._types.get("query")

    @property
    def body(self) -> type[BaseModel] | None:
        return self._types.get("body")

    @property
    def response(self) -> type[BaseModel] | None:
        returned = get_args(self._types["return"])[0] if self._makes else self._types["return"]
        return returned if issubclass(returned, BaseModel) else None

    @property
    def statuses(self) -> tuple[int, ...]:
        if self._makes:
            return (201, 200)
        return (204,) if self._types["return"] is type(None) else (self.status,)

    @property
    def _makes(self) -> bool:
        return get_origin(self._types["return"]) is Made

    @cached_property
    def _types(self) -> dict[str, Any]:
        return get_type_hints(self.handler)


class Operations:
    """The operations of one module."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self._declared: list[Operation] = []

    def __iter__(self) -> Iterator[Operation]:
        return iter(self._declared)

    def _declare(
        self, method: str, path: str, permission: Permission | None, **options: Any
    ) -> Callable[[H], H]:
        def add(handler: H) -> H:
            self._declared.append(Operation(method, path, permission, handler, **options))
            return handler

        return add

    def get(self, path: str, permission: Permission | None, **options: Any) -> Callable[[H], H]:
        return self._declare("GET", path, permission, **options)

    def post(self, path: str, permission: Permission | None, **options: Any) -> Callable[[H], H]:
        return self._declare("POST", path, permission, **options)

    def put(self, path: str, permission: Permission | None, **options: Any) -> Callable[[H], H]:
        return self._declare("PUT", path, permission, **options)

    def patch(self, path: str, permission: Permission | None, **options: Any) -> Callable[[H], H]:
        return self._declare("PATCH", path, permission, **options)

    def delete(self, path: str, permission: Permission | None, **options: Any) -> Callable[[H], H]:
        return self._declare("DELETE", path, permission, **options)

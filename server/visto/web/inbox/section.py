"""A part of the inbox declares its pages and its place in the navigation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from starlette.responses import Response

from visto.db import SignalKind, Tx
from visto.team import Access, Permission

Handler = Callable[..., Awaitable[Response]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Nav:
    label: str
    path: str
    permission: Permission | None
    icon: str
    order: int
    count: Callable[[Tx, Access], int] | None = None
    alarms: Callable[[Tx, Access], int] | None = None
    """Counts what needs attention, shown beside the count when there is any."""
    alarms_label: str | None = None
    topic: SignalKind | None = None
    """What changes its count."""
    test_id: str | None = None

    def admits(self, access: Access) -> bool:
        return not self.permission or access.may(self.permission)


@dataclass(frozen=True)
class View:
    """The handler takes a `Visit`, or a `Guest` if it is public, then its path's parameters by name."""

    method: str
    path: str
    permission: Permission | None
    """None admits every member."""
    handler: Handler
    is_public: bool


class Section:
    def __init__(self, *nav: Nav) -> None:
        self.nav = nav
        self.views: list[View] = []

    def get(self, path: str, permission: Permission | None, *, is_public: bool = False) -> Callable[[H], H]:
        return self._declare("GET", path, permission, is_public)

    def post(self, path: str, permission: Permission | None, *, is_public: bool = False) -> Callable[[H], H]:
        return self._declare("POST", path, permission, is_public)

    def _declare(
        self, method: str, path: str, permission: Permission | None, is_public: bool
    ) -> Callable[[H], H]:
        def add(handler: H) -> H:
            self.views.append(View(method, path, permission, handler, is_public))
            return handler

        return add

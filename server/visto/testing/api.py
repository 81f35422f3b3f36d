"""Stand-ins for an outside API, which can misbehave, and for a site that embeds the widget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from html import escape
from threading import Lock
from typing import Any
from urllib.parse import urlencode

from visto.testing.http import Call, HangUp, Listener, Response
from visto.testing.routes import ANY, checked, is_graphql, params_in, route_of
from visto.testing.waiting import TIMEOUT, Stall, listing, wait_until

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>A site</title>
<body>
<main><h1>A site</h1></main>
<script src="{visto}/widget.js" {attributes} async></script>
"""


@dataclass
class _Fault:
    route: str
    strike: Callable[[], Response | None]
    after: bool
    times: int
    recorded: bool = True


class Api:
    """A route is "POST /refunds", "GET /orders/{id}", a path or a method alone, "query order", or "*"."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.unanswered: list[str] = []
        """The route of each call that failed because the test has given it no answer."""
        self._routes: list[tuple[str, Any]] = []
        self._faults: list[_Fault] = []
        self._stalls: list[Stall] = []
        self._lock = Lock()
        self._listener = Listener(self._receive)
        self.url = self._listener.url

    def on(self, route: str, answer: Any) -> None:
        """Answer with a JSON value, a `Response`, or what a function of the `Call` returns. The last wins."""
        __tracebackhide__ = True
        route = self._route(route)
        if is_graphql(route) and isinstance(answer, dict) and not answer.keys() & {"data", "errors"}:
            raise ValueError(f'Give the whole reply to "{route}", as in {{"data": {answer}}}.')
        self._routes.insert(0, (route, answer))

    def calls_to(self, route: str) -> list[Call]:
        route = self._route(route)
        return [call for call in self.calls if params_in(route, call) is not None]

    def wait_for(self, route: str = ANY, count: int = 1, timeout: float = TIMEOUT) -> Call:
        """Return the route's `count`-th call."""
        __tracebackhide__ = True
        return wait_until(
            lambda: self.calls_to(route)[count - 1 :],
            lambda: f"call {count} to {route}.{listing('Received', self.calls)}",
            timeout,
        )[0]

    def fail(
        self,
        route: str = ANY,
        status: int = 500,
        body: Any = None,
        *,
        headers: Mapping[str, str] | None = None,
        after: bool = False,
        times: int = 1,
    ) -> None:
        """With `after`, here and below, the route's function has its effect first."""
        self._faults.append(
            _Fault(self._route(route), lambda: Response(status, body, headers or {}), after, times)
        )

    def stall(self, route: str = ANY, *, after: bool = False, times: int = 1) -> Stall:
        self._stalls.append(stall := Stall())
        self._faults.append(_Fault(self._route(route), stall.hold, after, times))
        return stall

    def hang_up(self, route: str = ANY, *, after: bool = True, times: int = 1) -> None:
        """Without `after`, the call is not even recorded."""
        self._faults.append(_Fault(self._route(route), _hang_up, after, times, recorded=after))

    def down(self) -> None:
        """Refuse connections until `up`."""
        self._listener.refuse()

    def up(self) -> None:
        self._listener.open()

    def release(self) -> None:
        """End every stall."""
        for stall in self._stalls:
            stall.release()

    def close(self) -> None:
        self.release()
        self._listener.close()

    def _route(self, route: str) -> str:
        __tracebackhide__ = True
        return checked(route)

    def _receive(self, call: Call) -> Response:
        with self._lock:
            due = (f for f in self._faults if f.times and params_in(f.route, call) is not None)
            if fault := next(due, None):
                fault.times -= 1
            if not fault or fault.recorded:
                self.calls.append(call)
        if not fault:
            return self._answer(call)
        answer = self._answer(call) if fault.after else None
        return fault.strike() or answer or self._answer(call)

    def _answer(self, call: Call) -> Response:
        for route, answer in self._routes:
            if (params := params_in(route, call)) is not None:
                value = answer(replace(call, params=params)) if callable(answer) else answer
                return value if isinstance(value, Response) else Response(200, value)
        self.unanswered.append(route := route_of(call))
        return Response(404, {"error": f"The stand-in has no answer for {route}."})


def _hang_up() -> None:
    raise HangUp


class HostSite(Api):
    def __init__(self, visto: str) -> None:
        super().__init__()
        self._visto = visto
        self.on("GET /", self._blank)

    def page(self, agent: str, **attributes: str) -> str:
        """The address of a page whose script tag has these `data-` attributes."""
        return f"{self.url}/?{urlencode({'agent': agent, **attributes})}"

    def _blank(self, call: Call) -> Response:
        named = {name: value for name, value in call.query.items() if name.isalpha()}
        attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in named.items())
        page = _PAGE.format(visto=self._visto, attributes=attributes)
        return Response(200, page.encode(), {"Content-Type": "text/html"})

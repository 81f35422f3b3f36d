"""Stand-ins for Python handlers. A configuration names a handler by import path, so they are found here."""

from itertools import count
from typing import Any

from visto.testing.waiting import TIMEOUT, listing, wait_until

_numbers = count()
_living: dict[str, "Handler"] = {}


class Handler:
    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        """The params of each call."""
        self._answer: Any = {}
        self._name = f"handler_{next(_numbers)}"
        self.path = f"{__name__}:{self._name}"
        _living[self._name] = self

    def __call__(self, /, **params: Any) -> Any:
        self.calls.append(params)
        return self._answer(**params) if callable(self._answer) else self._answer

    def returns(self, answer: Any) -> None:
        """A value, or a function of the params, which may raise `visto.Refused`."""
        self._answer = answer

    def wait_for(self, count: int = 1, timeout: float = TIMEOUT) -> dict[str, Any]:
        __tracebackhide__ = True
        return wait_until(
            lambda: self.calls[count - 1 :],
            lambda: f"call {count} to the handler.{listing('Received', self.calls)}",
            timeout,
        )[0]

    def close(self) -> None:
        del _living[self._name]


def __getattr__(name: str) -> Handler:
    if name not in _living:
        raise AttributeError(name)
    return _living[name]

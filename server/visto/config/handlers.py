"""Finds the Python function that an action names as its handler."""

import inspect
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Any

from visto.config.actions import Action
from visto.config.values import Fault

CONTEXT = ("idempotency_key", "visitor", "contact", "facts")
"""What a handler is given besides the params, if its signature names it."""


def find_handler(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = resolve_name(name)
    return function


def context_for(function: Callable[..., Any]) -> list[str]:
    return [name for name in CONTEXT if name in inspect.signature(function).parameters]


def handler_faults(action: Action) -> Iterator[Fault]:
    if not action.handler:
        return
    try:
        function = find_handler(action.handler)
        signature = inspect.signature(function)
    except Exception as error:  # Importing runs the operator's code, which can raise anything.
        yield Fault("handler", f'cannot load "{action.handler}" ({error}). Write it as "module:function"')
        return
    try:
        signature.bind(**dict.fromkeys([*action.params, *context_for(function)]))
    except TypeError as error:
        yield Fault("handler", f"it must take each param as a keyword argument: {error}")

"""Any cached value may have been made from a catalog, so new catalogs empty every cache of the product."""

import sys
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_CACHE = type(cache(int))
_kept: set[object] = set()


def keep(cached: T) -> T:
    """Spare a cached function that is slow to fill and uses no catalog."""
    _kept.add(cached)
    return cached


def clear() -> None:
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("visto.")]
    values: list[Any] = [value for module in modules for value in vars(module).copy().values()]
    values += [
        inner for value in values if issubclass(type(value), type) for inner in [*vars(value).values()]
    ]
    for value in values:
        if type(value) is _CACHE and value not in _kept:
            value.cache_clear()

"""The usual ways in which an API says no with a status that says yes."""

import re

from visto.protocol import Json

_HTML = re.compile(r"<(!doctype html|html|head|body|title|meta|script|form|div|br|h1|p)[\s/>]", re.IGNORECASE)
_FAILED = ("failed", "failure", "fail", "error", "declined", "denied", "refused", "rejected")


def is_a_page(body: Json) -> bool:
    """Such as a sign-in page or a gateway's notice, which knows nothing of the call."""
    return isinstance(body, str) and body.lstrip().startswith("<") and bool(_HTML.search(body, 0, 2000))


def says_no(body: Json, *, to_a_write: bool) -> bool:
    """A read may well return a record that failed or holds an error. One with an `id` counts as such."""
    if is_a_page(body):
        return True
    if not to_a_write:
        return isinstance(body, dict) and "id" not in body and _has_error(body)
    return body is False or any(_has_error(table) or _has_failed(table) for table in _tables(body))


def is_something(value: Json) -> bool:
    """Stricter than JMESPath's truth: a count of zero is nothing, and so is a table of nulls."""
    if isinstance(value, dict | list):
        return any(map(is_something, value.values() if isinstance(value, dict) else value))
    return bool(value)


def _tables(body: Json) -> list[dict[str, Json]]:
    """The reply or its items, its `data`, and each GraphQL mutation's part of that."""
    data = body.get("data") if isinstance(body, dict) else None
    found = [
        *(body if isinstance(body, list) else [body, data]),
        *(data.values() if isinstance(data, dict) else ()),
    ]
    return [table for table in found if isinstance(table, dict)]


def _has_error(table: dict[str, Json]) -> bool:
    return any(
        (name in ("ok", "success") and value in (False, "false"))
        or ((name in ("error", "errors") or name.endswith("usererrors")) and is_something(value))
        for key, value in table.items()
        for name in [key.lower().replace("_", "")]
    )


def _has_failed(table: dict[str, Json]) -> bool:
    return any(
        name.lower() in ("status", "state", "result") and isinstance(value, str) and value.lower() in _FAILED
        for name, value in table.items()
    )
